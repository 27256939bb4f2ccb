// Point records as an uncompressed file holds them.
#pragma once

#include <functional>

#include "io/read/las/header.hpp"

namespace idwgrid::las {

/// Fills `records` with `count` of them from number `first` on, or throws InputError. It serves
/// one thread.
using RecordReader = std::function<void(std::uint64_t first, std::size_t count, char* records)>;

/// Of a LAZ file. Waveform packets are left unset. In a build without LASzip it throws InputError,
/// which says how to get it.
[[nodiscard]] RecordReader decompressing_reader(const Header& header);

}  // namespace idwgrid::las
