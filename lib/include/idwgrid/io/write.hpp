// Rasters to files. Link idwgrid::io.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

struct WriteOptions {
  /// A real GDAL type. Integers are rounded, halves away from zero.
  std::string type = "Float32";
  /// Default: NaN; for integers the signed minimum or the unsigned maximum.
  std::optional<double> nodata;
  /// GDAL's, such as "COMPRESS=DEFLATE".
  std::vector<std::string> creation_options;
  bool overwrite = false;
  /// How many cells, spread over the grid, to recompute by Method::reference. One that is off by
  /// more than the engine's tolerance allows is a DeviceError. Statistics aren't checked.
  std::size_t verify = 0;
  Progress progress;
};

struct WriteReport {
  Plan plan;
  /// Computing and writing overlap, so together they may exceed the time taken.
  double compute_seconds = 0;
  double write_seconds = 0;
  std::size_t verified = 0;
  /// Over the verified cells, as a share of the band's range, rounding to Float32 included.
  double worst_error = 0;
  std::vector<std::string> warnings;
  /// What else was decided or written, a line each.
  std::vector<std::string> notes;
};

/// Streams `surface` into a tiled GeoTIFF, within half of its engine's memory. The file appears
/// whole or not at all. Throws OutputError for a value that doesn't fit the type or equals nodata,
/// and for a raster with no value at all, statistics aside.
WriteReport write_raster(const std::filesystem::path& path, const Interpolator& surface,
                         const Grid& grid, const WriteOptions& options = {});

}  // namespace idwgrid
