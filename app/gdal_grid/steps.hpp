// The steps of gdal-grid: its words become a Request, whose layers are read and then measured.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/numbers.hpp"
#include "idwgrid/io.hpp"
#include "model/cell_source.hpp"
#include "model/checks.hpp"

namespace idwgrid::app::gdal_grid {

// gdal_grid reads "12abc" as 12 and "abc" as 0. These two throw UsageError.

[[nodiscard]] inline double number_for(std::string_view name, std::string_view word) {
  double value = 0;
  if (text::Notation{}.parse(word, value)) return value;
  throw UsageError(message(name, " takes a number, not \"", word, '"'));
}

[[nodiscard]] inline std::size_t count_for(std::string_view name, std::string_view word) {
  const double value = number_for(name, word);
  if (value >= 0 && value <= std::numeric_limits<int>::max() && value == std::floor(value)) {
    return static_cast<std::size_t>(value);
  }
  throw UsageError(message(name, " takes a whole number from 0 to 2147483647, not \"", word, '"'));
}

/// What a cell holds, of the points that the model selects.
enum class Measure { weighted_mean, mean, statistic, range, spacing, linear };

struct Algorithm {
  std::string name;
  Measure measure = Measure::weighted_mean;
  /// Has the statistics that the measure needs: one, or the minimum and the maximum for a range.
  Model model;
  /// For the linear measure, which point a cell outside the hull takes, if any.
  std::optional<Model> outside;
  /// A cell with no point near has a count of 0, not nodata.
  bool counts_none = false;
  /// False where only the points' locations matter.
  bool uses_values = true;
  /// Unset where it wasn't given: empty cells are then 0, and the raster has no tag.
  std::optional<double> nodata;
  /// About parameters that have no effect, in gdal_grid as here.
  std::vector<std::string> warnings;
};

/// Depends on `text` alone. Throws UsageError, which names whatever is wrong or unsupported.
[[nodiscard]] Algorithm parse_algorithm(std::string_view text);

/// -clipsrc and its kin.
struct Clip {
  std::optional<Bounds> box;
  /// WKT or a file.
  std::string source;
  std::string sql;
  std::string layer;
  std::string where;
};

struct Request {
  std::string source;
  std::vector<std::string> open_options;
  std::vector<std::string> input_formats;
  std::vector<std::string> layers;
  std::string sql;
  std::string where;
  std::optional<Bounds> spat;
  Clip clip;

  std::string z_field;
  /// From IDWGRID_MISSING: numbers that stand for no value. Without it they are looked for.
  std::optional<std::vector<double>> missing;
  double z_increase = 0;
  double z_multiply = 1;
  Algorithm algorithm = parse_algorithm("invdist");

  /// The lower end first.
  std::optional<std::array<double, 2>> x_extent;
  std::optional<std::array<double, 2>> y_extent;
  /// From -outsize or -tr.
  GridSize size{256, 256};

  std::string output;
  /// Its format, type and creation options.
  WriteOptions writing;
  std::string crs;
  std::vector<std::pair<std::string, std::string>> configuration;
  bool quiet = false;
};

/// Nothing where the user asked for help. Touches no file. Throws UsageError, which names the
/// option.
[[nodiscard]] std::optional<Request> parse_request(const std::vector<std::string>& words);

struct Layers {
  /// One for each band: that of -sql, then those of -l.
  std::vector<PointSet> points;
  /// The first layer's, as gdal_grid finds it. Set only where -txe or -tye is missing.
  Bounds extent;
  /// Of the first layer that has one.
  std::string crs;
  /// Points without a location or a value.
  std::size_t skipped = 0;
  std::vector<std::string> warnings;
};

/// Throws InputError where a layer has no usable point, or a value that isn't a number.
[[nodiscard]] Layers read_layers(const Request& request, unsigned threads);

/// A band for each layer. Adds a line about each layer to `summary`.
[[nodiscard]] CellSource measured(std::vector<PointSet> layers, const Algorithm& algorithm,
                                  const Grid& grid, const Engine& engine, std::string& summary);

}  // namespace idwgrid::app::gdal_grid
