// LAZ, through LASzip. In a build without it, these throw an error that says how to get it.
#pragma once

#include <functional>
#include <ostream>
#include <span>
#include <string>

#include "io/las/records.hpp"

namespace idwgrid::las {

/// As record_reader.
[[nodiscard]] RecordReader decompressing_reader(const Header& header, std::span<const Field> only);

/// Decompresses every point, and throws InputError unless that uses up exactly the bytes of each
/// chunk. It is for a file that has Header::chunks_end.
void check_chunk_ends(const Header& header);

/// Whole records, in their order. It is called last with none, to end the file's points.
using RecordWriter = std::function<void(std::span<const char> records)>;

/// The variable-length record that says how compressing_writer compresses such points.
[[nodiscard]] std::string compression_record(const Header& header, const std::string& output);

/// Writes at the stream's place. `header` and `stream` must outlive it.
[[nodiscard]] RecordWriter compressing_writer(const Header& header, std::ostream& stream);

}  // namespace idwgrid::las
