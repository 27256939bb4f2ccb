// The time of each way to grid, at more and more points.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "idwgrid/grid.hpp"

namespace idwgrid::bench {

inline constexpr GridSize scaling_grid{1024, 1024};

struct Timing {
  std::size_t points = 0;
  double seconds = 0;
  /// Not run, but read off the line through the two timings before it.
  bool scaled = false;
};

struct Series {
  /// A --method, or "gdal_grid".
  std::string method;
  /// A --device, or empty for none.
  std::string device;
  /// For a method whose time is linear in the points: a run that would take longer is scaled.
  double longest_run = std::numeric_limits<double>::infinity();
  std::vector<Timing> timings;

  [[nodiscard]] bool is_peer() const { return method == "gdal_grid"; }
  [[nodiscard]] bool is_forced() const { return !device.empty(); }
  [[nodiscard]] std::string label() const { return is_forced() ? method + ", " + device : method; }
};

/// With no timings yet: auto, each forced way, and gdal_grid where it is installed.
[[nodiscard]] std::vector<Series> every_series();

struct Findings {
  /// What auto ran, in the form of a label.
  std::string choice;
  /// The worst sampled error in idwgrid's outputs, as a share of the values' range.
  double error = 0;
};

/// Adds a timing to each series.
[[nodiscard]] Findings extend(std::vector<Series>& all, std::size_t points);

}  // namespace idwgrid::bench
