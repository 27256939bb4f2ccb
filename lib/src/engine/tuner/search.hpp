// Finds the quickest shape that gives the right answer: first the patch, then the group.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "opencl/device.hpp"

namespace idwgrid::tuner {

/// The seconds that a shape takes; nothing where it fails or gives a wrong answer.
using Measure = std::function<std::optional<double>(const opencl::Shape&)>;

struct Finding {
  /// All 0 where nothing beat the default by more than timings vary.
  opencl::Shape best;
  double default_seconds = 0;
  double best_seconds = 0;
  std::size_t tried = 0;
  std::size_t rejected = 0;
};

/// Groups go from the preferred multiple up, by doubling. Throws DeviceError where the default
/// shape itself fails.
[[nodiscard]] Finding search(const std::vector<opencl::Shape>& patches, opencl::GroupLimits limits,
                             const Measure& measure);

}  // namespace idwgrid::tuner
