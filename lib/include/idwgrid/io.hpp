// Points from files, and rasters to files. Link idwgrid::io.
//
//   const auto points = idwgrid::read_points("survey.csv", {.values = {"depth"}});
//   const auto grid = idwgrid::Grid::covering(points.bounds(), 0.5);
//   idwgrid::write_raster("depth.tif", idwgrid::Interpolator(points), grid);
//
// Messages name an option as the command does: --to-crs for ReadOptions::to_crs.
#pragma once

#include <array>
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

/// What a result below a detection limit becomes, such as <0.5 or ND(0.5).
enum class BelowLimit { refuse, half, zero, limit, missing };

/// How a table writes longitudes and latitudes as plain digits.
enum class AngleForm {
  /// What the cells show. Digits that could be read in several ways are an error.
  automatic,
  /// 3.505, with no minutes in the next column.
  degrees,
  /// 330.3 for 3 degrees and 30.3 minutes, as a GPS receiver writes it.
  ddmm,
  /// 33018 for 3 degrees, 30 minutes and 18 seconds.
  ddmmss,
  /// 3.3018 for the same.
  dd_mmss,
};

/// What becomes of the rows under another header in a table's file.
enum class OtherTables {
  /// They are left out, unless they may be points too, which is an error.
  automatic,
  skip,
  /// They are points, in the same columns.
  join,
};

/// In the order in which they apply: columns, rows, values, locations. A column is given by its
/// name, in any case, or by its number from 1. Where a number is also a name, write "name:4" or
/// "column:4".
struct ReadOptions {
  /// Of a vector file with several.
  std::string layer;
  /// Default: the geometry; the column with a usual name, such as x, easting or lon; or the first
  /// of three unnamed ones. In a table, "4+5" joins degrees with their minutes or hemisphere.
  std::string x;
  std::string y;
  /// A band for each. Ranges ("4..368") and globs ("rain_*") stand for several. Default: the one
  /// column that makes sense, and an error if there are several.
  std::vector<std::string> values;
  /// The column for PointSet::weights. A row with a missing weight is skipped, and one with a
  /// negative weight can't be read.
  std::string weight;
  /// A band for each distinct entry of this column, from a table with a row for each reading.
  std::string band_by;
  /// What a text table's columns hold, a letter each, such as "pnezd": x or e, y or n, z, p for an
  /// id, d for a description, s to skip.
  std::string columns;
  DecimalMark decimal = DecimalMark::automatic;

  /// The LAS classes to keep. Default: all but noise.
  std::vector<int> classes;
  /// Keeps the rows for which this OGR SQL condition holds, such as "code = 'GS' AND z > 0".
  std::string where;
  /// Counts rows that can't be read as skipped, instead of failing. A value that can't be read is
  /// missing from its own band only.
  bool skip_bad_rows = false;

  /// Values that stand for a missing one, such as -9999.
  std::vector<double> missing;
  /// Values outside this range, whose ends belong to it, are missing.
  std::optional<std::array<double, 2>> value_range;
  /// Each value then becomes value * scale + offset.
  double value_scale = 1;
  double value_offset = 0;

  /// What the coordinates are in: "EPSG:28992", WKT, a PROJ string or the path of a .prj file.
  /// Default: what the file says, or EPSG:4326 for columns named as longitude and latitude.
  std::string crs;
  /// Reprojects the points. Default: they stay in the input's CRS.
  std::string to_crs;
  /// As merge_duplicates takes it.
  Duplicates duplicates = Duplicates::keep;

  /// The most threads to read with; 0 means all. The result is the same for any number.
  unsigned threads = 0;

  /// Of a text table, a Shapefile or a DXF file, such as "CP1252" or "UTF-16". Default: UTF-8, or
  /// what a vector file says.
  std::string encoding;
  /// The lines to pass over at the start of a table or a sheet.
  std::size_t skip_lines = 0;
  /// Text that stands for a missing value, in any case, such as "--".
  std::vector<std::string> missing_text;
  BelowLimit below_limit = BelowLimit::refuse;
  /// Fills PointSet::lines where a vector file has lines or polygons. Not with `band_by`.
  bool lines = false;
  /// Leaves out numbers that plainly stand for a missing one, such as -9999 among depths or a
  /// position of 0,0, and stops at those that may. False takes every number as it is, like
  /// --missing none.
  bool finds_missing = true;
  /// Says that many readings share their locations on purpose, as any --duplicates does.
  bool expects_repeats = false;

  /// What parts a text table's fields; a space stands for any run of blanks. Default: what suits
  /// the first rows.
  char delimiter = 0;
  /// The characters in each column of a table of fixed widths.
  std::vector<std::size_t> widths;
  /// The line that names a table's columns, counted from 1, or 0 where none does.
  std::optional<std::size_t> header;
  /// What starts a comment in a table; empty where nothing does. Default: # and //, with an error
  /// for a line that may be a point whose id starts with #.
  std::optional<std::string> comment;
  OtherTables other_tables = OtherTables::automatic;
  AngleForm angles = AngleForm::automatic;
  /// A table's words for north, south, east and west, in that order. Default: N, S, E and W.
  std::vector<std::string> hemispheres;
};

struct ReadReport {
  /// The columns that the coordinates and any weights came from.
  std::string x;
  std::string y;
  std::string weight;
  /// Rows without a location, a weight, or a value in any band.
  std::size_t skipped = 0;
  /// Lines of a table that are no rows: titles, units and comments.
  std::size_t other_lines = 0;
  /// Points that were merged into an earlier one at their location.
  std::size_t merged = 0;
  /// What is likely to be a mistake, such as a value of -9999 or a point far from the rest.
  std::vector<std::string> warnings;
  /// What else was decided or left out, a line each.
  std::vector<std::string> notes;
};

/// Reads a text table, a spreadsheet, a vector file, LAS or LAZ, in the file's order. A null, and
/// an empty, NA, NaN or spreadsheet error cell, is a missing value. Throws InputError, with the
/// line or feature and the column, for anything else that isn't a number, and where no point is
/// left.
[[nodiscard]] PointSet read_points(const std::filesystem::path& path,
                                   const ReadOptions& options = {}, ReadReport* report = nullptr);

struct WriteOptions {
  /// A GDAL format, such as "COG". Default: the one that the path's extension shows.
  std::string format;
  /// A real GDAL type. Integers are rounded, halves away from zero.
  std::string type = "Float32";
  /// Default: NaN, or -9999 in a format whose readers know no NaN, such as Esri's ASCII grid; for
  /// integers the signed minimum or the unsigned maximum.
  std::optional<double> nodata;
  /// GDAL's, such as "COMPRESS=DEFLATE".
  std::vector<std::string> creation_options;
  bool overwrite = false;

  /// Leaves cells as nodata unless their centre is in or on the polygons of this file, in a pixel
  /// of this raster that is neither 0 nor nodata, or, for "hull", in or on the points' convex hull.
  /// The file may be in any CRS. Points outside the mask still count.
  std::string mask;
  /// Of a mask file with several.
  std::string mask_layer;
  /// A PNG to draw a map of the first band in.
  std::filesystem::path preview;
  /// How many cells, spread over those that the mask keeps, to recompute by Method::reference. One
  /// that is off by more than the engine's tolerance allows is a DeviceError. Statistics aren't
  /// checked.
  std::size_t verify = 0;
  Progress progress;
};

struct WriteReport {
  Plan plan;
  std::size_t verified = 0;
  /// Over the verified cells, as a share of the band's range, rounding to Float32 included.
  double worst_error = 0;
  /// What is likely to be a mistake, such as a format that doesn't keep the CRS.
  std::vector<std::string> warnings;
  /// What else was decided or written, a line each.
  std::vector<std::string> notes;
};

/// Streams `surface` into a raster file, with each band's statistics, within half of its engine's
/// memory. The file appears whole or not at all. Throws OutputError for a value that doesn't fit
/// the type or equals nodata, for a raster with no value at all, Model::statistics aside, and for
/// one that can't fit the disk; and InputError for a mask that can't be read or keeps no cell.
WriteReport write_raster(const std::filesystem::path& path, const Interpolator& surface,
                         const Grid& grid, const WriteOptions& options = {});

}  // namespace idwgrid
