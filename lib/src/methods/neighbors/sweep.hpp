// The host's pass over the targets. Vectors settle nearly all of them: in single precision where
// the promise allows, then in double precision. What both leave in doubt goes to a NeighborQuery.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "methods/neighbors/finder.hpp"

namespace idwgrid::neighbors {

/// What a pass stores for each target. The indices count all of the caller's bands.
struct Sweep {
  const Selection& selection;
  /// Those of the task's bands, under its model.
  bool values = false;
  /// Where the number of selected points goes, and the distance to the nearest of them.
  std::vector<std::size_t> counts;
  std::vector<std::size_t> distances;
  /// Where it is set, each thread calls it for visits, which are shown the selected points in any
  /// order.
  std::function<Visit()> make_visit;
  /// A target that selects no point within this squared distance ends up blank in these bands.
  double squared_gap = HUGE_VAL;
  std::vector<std::size_t> blanked;
};

/// `slots` is as for_each_neighborhood takes it.
void sweep(const Sites& sites, const Sweep& wanted, const Patches& patches,
           std::span<const std::uint64_t> slots, const Output& output);

/// Whether single precision may give some of the task's values. Places always take double.
[[nodiscard]] bool starts_in_single(const Task& task);

/// Some targets of one patch.
struct OpenPatch {
  std::size_t patch;
  Bounds box;
  /// Those that are still to settle.
  std::uint64_t slots;
};

/// Clears the slots that vectors settle, in patches that lie together, and reorders the patches.
/// A list holds `deeper` times the usual number of spare points for barriers to hide.
using SweepBlock = std::function<void(std::span<OpenPatch> block, std::size_t deeper)>;

/// For one thread.
[[nodiscard]] SweepBlock block_sweeper(const Sites& sites, const Sweep& wanted,
                                       const Patches& patches, const Output& output,
                                       bool double_precision);

}  // namespace idwgrid::neighbors
