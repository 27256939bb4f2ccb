// gdal_grid's command line.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gdal_grid/algorithm.hpp"
#include "idwgrid/io.hpp"

namespace idwgrid::app::gdal_grid {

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

}  // namespace idwgrid::app::gdal_grid
