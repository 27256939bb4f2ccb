// Points and places from a text table. Only the functions that take a path need GDAL.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "idwgrid/io.hpp"
#include "io/gdal/place_table.hpp"
#include "io/read/input.hpp"
#include "io/table/blocks.hpp"

namespace idwgrid::text {

/// A file, one in an archive, or standard input for "-". A raster or a document is refused.
[[nodiscard]] LineBlocks open_text(const std::filesystem::path& path,
                                   const std::string& encoding = "");

/// All of its text. Throws InputError.
[[nodiscard]] std::string whole_text(const std::filesystem::path& path);

/// The CRS that a table names, if any. Throws InputError for an unknown one, unless it `is_stated`.
[[nodiscard]] Crs crs_of_table(const std::string& name, bool is_stated, const std::string& file);

/// Applies `where` and `band_by`, and leaves the values as they are written.
[[nodiscard]] Input read_table(const std::filesystem::path& path, const ReadOptions& options,
                               const WantedExtras& wanted = {}, Spill* spill = nullptr);

/// The same for one that is open. `bytes` is its size, or 0 where that is unknown.
[[nodiscard]] Input input_from(LineBlocks blocks, std::uintmax_t bytes, const ReadOptions& options,
                               const WantedExtras& wanted, Spill* spill);

/// The same for a table in memory, which messages call `name`.
[[nodiscard]] Input read_rows(std::string_view rows, const std::string& name,
                              const ReadOptions& options, const WantedExtras& wanted = {});

/// As read_places.
[[nodiscard]] PlaceTable places_in_table(LineBlocks blocks, const ReadOptions& options);

}  // namespace idwgrid::text
