// A device's search for each target's neighbours on its own: the host's half of kernels/search.cl.
#pragma once

#include <vector>

#include "methods/neighbors/bins.hpp"

namespace idwgrid::neighbors {

/// The targets that a device searches for.
enum class Searched {
  none,
  /// Those that their patch's list of candidates leaves in doubt.
  in_doubt,
  /// No list suits sectors or barriers.
  all
};

[[nodiscard]] Searched searched_on(const Task& task, const opencl::Traits& traits);

/// The most points that a target keeps in all its sectors.
[[nodiscard]] std::size_t places_in_sectors(const Selection& selection);

class DeviceSearch {
 public:
  /// `budget` is the points that one target may read.
  DeviceSearch(const PointList& points, const DeviceTask& on_device, std::uint32_t budget);

  /// Starts a batch of this many patches.
  void start(std::size_t patches);

  /// Queues the search for those of the range's targets whose bits are set in `open`; for all,
  /// where it is null.
  void launch(const opencl::Program& program, const opencl::Range& range,
              const opencl::Buffer& rules, const Bins& bins, const KernelWindow& padded,
              const opencl::Buffer& open, const opencl::Buffer& extents,
              const opencl::Buffer& values) const;

  /// Each patch's bits for the targets that it gave up; empty where there are none.
  [[nodiscard]] std::vector<std::uint64_t> left(std::size_t patches) const;

 private:
  const DeviceTask& on_device_;
  opencl::Buffer exact_;
  opencl::Buffer sites_;
  opencl::Buffer fence_starts_;
  opencl::Buffer fence_lists_;
  opencl::Buffer segments_;
  opencl::Buffer left_;
};

}  // namespace idwgrid::neighbors
