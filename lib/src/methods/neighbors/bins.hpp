// The points in square bins on a device, with a summed-area table of the bins' counts.
#pragma once

#include "methods/shared/device_task.hpp"
#include "opencl/scan.hpp"

namespace idwgrid::neighbors {

/// The arguments that kernels/bins.cl takes as `Bins`.
struct Bins {
  /// West, south, and bins for one unit of x and of y.
  opencl::Buffer layout;
  /// Columns and rows. The first of each is empty, and the outer ones hold all points beyond them.
  std::array<std::uint32_t, 2> size{};
  /// Where each bin's points start in `points`.
  opencl::Buffer starts;
  /// The points up to each bin's north-east corner.
  opencl::Buffer table;
  opencl::Buffer points;
};

[[nodiscard]] Bins bin_points(const PointList& points, const DeviceTask& on_device,
                              opencl::Scanner& scanner);

}  // namespace idwgrid::neighbors
