#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bench/inputs.hpp"
#include "idwgrid/model.hpp"

namespace idwgrid::bench {

/// Each part that isn't 0 applies.
struct Target {
  /// At most this long.
  double seconds = 0;
  /// At least this many times as fast as gdal_grid.
  double speedup = 0;
  /// At least this many times as fast as the nanoflann loop.
  double loop_speedup = 0;
  /// At most this long to read the points.
  double read_seconds = 0;
  /// At most `times` as long as the earlier case `baseline`.
  double times = 0;
  std::string baseline;
  /// At most this many bytes resident.
  std::size_t peak_memory = 0;
};

struct Case {
  std::string name;
  Input input;
  GridSize size;
  /// Times `idwgrid validate`, which has no `size`, instead of `idwgrid grid`.
  bool validates = false;
  /// Beyond the input, the grid and the barriers.
  std::vector<std::string> options;
  /// What those options ask for, and the barriers. Errors are measured against it, at the power
  /// that the command reports.
  Model model;
  /// gdal_grid's algorithm, or empty to leave it out.
  std::string peer;
  /// Where gdal_grid would take minutes, it computes only so many rows. 0 means all.
  std::size_t peer_rows = 0;
  /// Whether to time the nanoflann loop, which knows only `model.neighbors` at power 2.
  bool loop = false;
  Target target;
};

[[nodiscard]] std::vector<Case> cases();

}  // namespace idwgrid::bench
