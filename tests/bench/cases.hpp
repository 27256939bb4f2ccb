#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bench/inputs.hpp"

namespace idwgrid::bench {

/// Each part that isn't 0 applies.
struct Target {
  /// At most this long.
  double seconds = 0;
  /// At least this many times as fast as gdal_grid.
  double speedup = 0;
  /// At least this many times as fast as the nanoflann loop.
  double loop_speedup = 0;
  /// At least this many times as fast as the release, which takes no --device.
  double release_speedup = 0;
  /// With empty kernel caches, at most this many times as long.
  double cold_times = 0;
  /// At most this long to read the points.
  double read_seconds = 0;
  /// At most `times` as long as the earlier case `baseline`, plus `seconds`.
  double times = 0;
  std::string baseline;
  /// At most this many bytes resident.
  std::size_t peak_memory = 0;
  /// `seconds` and `times` are for the run with empty kernel caches.
  bool is_cold = false;
};

struct Case {
  std::string name;
  Input input;
  GridSize size;
  /// Beyond the input and the grid. --barriers takes "lines" or "polygons", which are then made.
  std::vector<std::string> options;
  Target target;
  /// gdal_grid's algorithm, or empty to leave it out.
  std::string peer;
  /// Where gdal_grid would take minutes, it computes only so many rows. 0 means all.
  std::size_t peer_rows = 0;
  /// Whether to time the nanoflann loop, which knows only --neighbors at power 2.
  bool loop = false;
  /// Times `idwgrid validate`, which has no `size`, instead of `idwgrid grid`.
  bool validates = false;
};

[[nodiscard]] std::vector<Case> cases();

}  // namespace idwgrid::bench
