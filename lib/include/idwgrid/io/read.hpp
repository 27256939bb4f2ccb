// Points from files. Link idwgrid::io.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/errors.hpp"
#include "idwgrid/points.hpp"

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
  /// Default: what the file says, or EPSG:4326 for columns named as longitude and latitude.
  std::string crs;
  DecimalMark decimal = DecimalMark::automatic;
  /// The most threads to parse with; 0 means all. The result is the same for any number.
  unsigned threads = 0;
  /// As merge_duplicates takes it.
  Duplicates duplicates = Duplicates::keep;
  /// What a text table's columns hold, a letter each: x or e, y or n, z, p for an id, d for a
  /// description, s to skip.
  std::string columns;
  /// A band for each distinct entry of this column, from a table with a row for each reading.
  std::string band_by;
  /// Keeps the rows for which this OGR SQL condition holds, such as "code = 'GS' AND z > 0".
  std::string where;
  /// Values that stand for a missing one, such as -9999.
  std::vector<double> missing;
  /// Values outside this range, whose ends belong to it, are missing.
  std::optional<std::array<double, 2>> value_range;
  /// Each value becomes value * scale + offset, after the two options above.
  double value_scale = 1;
  double value_offset = 0;
  /// Counts rows that can't be read as skipped, instead of failing.
  bool skip_bad_rows = false;
  /// Of a vector file with several.
  std::string layer;
  /// The LAS classes to keep. Default: all but noise.
  std::vector<int> classes;
  /// Reprojects the points. Default: they stay in the input's CRS.
  std::string to_crs;
  /// The column for PointSet::weights, which is then no default for the value. A row with a missing
  /// weight is skipped, and one with a negative weight can't be read.
  std::string weight;
};

struct ReadReport {
  /// The columns that the coordinates came from.
  std::string x;
  std::string y;
  /// Rows without a location, a weight, or a value in any band.
  std::size_t skipped = 0;
  /// Titles, units and comments.
  std::size_t other_lines = 0;
  std::vector<std::string> warnings;
  /// Points that were merged into an earlier one at their location.
  std::size_t merged = 0;
  /// What else was decided or left out, a line each.
  std::vector<std::string> notes;
  /// The coordinates' columns are named as longitude and latitude.
  bool named_as_degrees = false;
  /// The column that the weights came from, if any.
  std::string weight;
};

/// Reads a text table, a spreadsheet, a vector file, LAS or LAZ, in the file's order. A null, and
/// an empty, NA, NaN or spreadsheet error cell, is a missing value. Throws InputError, with the
/// line or feature and the column, for anything else that isn't a number, and where no point is
/// left.
[[nodiscard]] PointSet read_points(const std::filesystem::path& path,
                                   const ReadOptions& options = {}, ReadReport* report = nullptr);

}  // namespace idwgrid
