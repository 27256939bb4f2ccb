// Points from files, and rasters to files. Link idwgrid::io.
//
//   const auto points = idwgrid::read_points("survey.csv", {.values = {"depth"}});
//   const auto grid = idwgrid::Grid::covering(points.bounds(), 0.5);
//   idwgrid::write_raster("depth.tif", idwgrid::Interpolator(points), grid);
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

enum class DecimalMark {
  /// What the table's numbers show. One that could be read both ways, like 1,234, is an error.
  automatic,
  /// 1,234.5
  point,
  /// 1.234,5
  comma,
};

/// A column is given by its name, in any case, or by its number from 1.
struct ReadOptions {
  /// Default: the column with a usual name, such as x, easting or lon; or the first of three
  /// unnamed ones.
  std::string x;
  std::string y;
  /// A band for each. Default: the one column that makes sense, and an error if there are several.
  std::vector<std::string> values;
  /// What the coordinates are in: "EPSG:28992", WKT, a PROJ string or the path of a .prj file.
  std::string crs;
  DecimalMark decimal = DecimalMark::automatic;
  /// The most threads to parse with; 0 means all. The result is the same for any number.
  unsigned threads = 0;
  /// As merge_duplicates takes it.
  Duplicates duplicates = Duplicates::keep;
};

struct ReadReport {
  /// The columns that the coordinates came from.
  std::string x;
  std::string y;
  /// Rows without a location, or without a value in any band.
  std::size_t skipped = 0;
  /// Titles, units and comments.
  std::size_t other_lines = 0;
  std::vector<std::string> warnings;
  /// Points that were merged into an earlier one at their location.
  std::size_t merged = 0;
};

/// Reads a text table, in the order of its rows. An empty, NA, NaN or spreadsheet error cell is a
/// missing value. Throws InputError, with the line and column, for anything else that isn't a
/// number, and where no point is left.
[[nodiscard]] PointSet read_points(const std::filesystem::path& path,
                                   const ReadOptions& options = {}, ReadReport* report = nullptr);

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
};

/// Streams `surface` into a tiled GeoTIFF, within half of its engine's memory. The file appears
/// whole or not at all. Throws OutputError for a value that doesn't fit the type or equals nodata,
/// and for a raster with no value at all, statistics aside.
WriteReport write_raster(const std::filesystem::path& path, const Interpolator& surface,
                         const Grid& grid, const WriteOptions& options = {});

}  // namespace idwgrid
