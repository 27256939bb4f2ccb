// Times one case, as whole commands, and checks what they wrote.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bench/cases.hpp"

namespace idwgrid::bench {

struct Measured {
  /// The median, with warm caches.
  double seconds = 0;
  /// The worst of the sampled cells against the reference, as a share of the values' range.
  double error = 0;
};

struct Result {
  Measured own;
  /// Nothing where the case has no peer, or gdal_grid isn't installed.
  std::optional<Measured> peer;
  /// The nanoflann loop, without reading or writing, where the case has it and it was built.
  std::optional<Measured> loop;
  /// With empty kernel caches.
  double cold_seconds = 0;
  double read_seconds = 0;
  std::size_t peak_memory = 0;
  /// The method and the device.
  std::string plan;
  /// The one that the command used.
  double power = 0;
};

/// Each command runs at least `runs` times, and short ones more often. `options` go to idwgrid.
[[nodiscard]] Result measure(const Case& job, std::size_t runs,
                             const std::vector<std::string>& options);

}  // namespace idwgrid::bench
