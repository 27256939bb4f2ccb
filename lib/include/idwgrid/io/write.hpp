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
  /// How many cells, spread over those that the mask keeps, to recompute by Method::reference. One
  /// that is off by more than the engine's tolerance allows is a DeviceError. Statistics aren't
  /// checked.
  std::size_t verify = 0;
  Progress progress;
  /// A GDAL format, such as "COG". Default: the one that the path's extension shows. Those whose
  /// readers know no NaN, such as Esri's ASCII grid, have a default nodata of -9999.
  std::string format;
  /// Leaves cells as nodata unless their centre is in or on the polygons of this file, in a pixel
  /// of this raster that is neither 0 nor nodata, or, for "hull", in or on the points' convex hull.
  /// The file may be in any CRS. Points outside the mask still count.
  std::string mask;
  /// Of a mask file with several.
  std::string mask_layer;
  /// A PNG to draw a map of the first band in.
  std::filesystem::path preview;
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

/// Streams `surface` into a raster file, with each band's statistics, within half of its engine's
/// memory. The file appears whole or not at all. Throws OutputError for a value that doesn't fit
/// the type or equals nodata, and for a raster with no value at all, Model::statistics aside; and
/// InputError for a mask that can't be read or keeps no cell.
WriteReport write_raster(const std::filesystem::path& path, const Interpolator& surface,
                         const Grid& grid, const WriteOptions& options = {});

}  // namespace idwgrid
