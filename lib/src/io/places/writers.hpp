// What write_places shares with the writer of vector layers.
#pragma once

#include <gdal.h>

#include <filesystem>

#include "io/gdal/container.hpp"
#include "io/gdal/place_table.hpp"

namespace idwgrid {

struct PlacesToWrite {
  const PlaceTable& table;
  const std::vector<AddedColumn>& added;
  /// For a format without geometry: the places' coordinates, where no field holds them.
  std::vector<AddedColumn> coordinates;
  /// Of the table's columns, or of its id and fields.
  std::vector<std::string> own_names;
  std::filesystem::path path;
  /// What messages call the file.
  std::string name;
  const Progress& progress;

  /// Throws Cancelled.
  void for_each_row(const std::function<void(std::size_t)>& write) const;
};

/// `name`, with underscores added until none of `taken` equals it in any case.
[[nodiscard]] std::string unused_name(std::string name, const std::vector<std::string>& taken);

/// The warning for `count` texts that were given a leading apostrophe; none for none.
[[nodiscard]] std::vector<std::string> formulas_guarded(const std::string& file, std::size_t count);

/// By the extension, or throws UsageError. Null for CSV, which is written without GDAL.
[[nodiscard]] GDALDriverH vector_driver_for(const std::filesystem::path& path);

/// The format and the layer that a vector file at `path` gets.
[[nodiscard]] OutputContent layer_content(const std::filesystem::path& path);

/// What would describe a shapefile at `path`.
[[nodiscard]] std::vector<std::filesystem::path> shapefile_side_files(std::filesystem::path path);

/// Returns warnings, and throws OutputError.
[[nodiscard]] std::vector<std::string> write_places_layer(const PlacesToWrite& places,
                                                          GDALDriverH driver);

}  // namespace idwgrid
