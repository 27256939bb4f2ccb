// The host's pass over many targets, which selects their neighbours and weighs them in one go.
//
// A block of 64 by 64 cells gathers its candidates from the quadtree (gatherer.hpp), and each
// quarter of it sifts those of the whole (vectors/sieve.hpp). A few cells at a time then lie across
// the lanes of a vector, select among the rest (vectors/selector.hpp), and weigh what they selected
// (vectors/fitter.hpp). A lane whose choice or value rounding could change is left in doubt. Single
// precision goes first where the tolerance allows, and then double precision. What both leave in
// doubt goes to a NeighborQuery and an Estimate.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "search/neighbor_query.hpp"

namespace idwgrid::neighbors {

/// What a pass stores for each target. The indices count all of the caller's bands.
struct Sweep {
  const Selection& selection;
  /// Whether it stores the values of the task's bands, under the task's model.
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
  /// Otherwise queries take all the targets.
  bool may_use_vectors = true;
};

/// `slots` is as for_each_neighborhood takes it.
void sweep(const Sites& sites, const Sweep& wanted, const Patches& patches,
           std::span<const std::uint64_t> slots, const Output& output);

/// The sites of the neighbors method's evaluator on the host; nothing for any other evaluator.
[[nodiscard]] const Sites* sites_on_host(const Evaluator& evaluator);

/// Whether single precision may give some of the task's values. Places always take double.
[[nodiscard]] bool starts_in_single(const Task& task);

/// Some targets of one patch.
struct OpenPatch {
  std::size_t patch;
  Bounds box;
  /// A bit for each target that is still to settle.
  std::uint64_t slots;
};

/// Clears the slots that vectors settle, in patches that lie together, and reorders the patches.
/// A list holds `deeper` times the usual number of spare points for barriers to hide.
using SweepBlock = std::function<void(std::span<OpenPatch> block, std::size_t deeper)>;

/// For one thread.
[[nodiscard]] SweepBlock block_sweeper(const Sites& sites, const Sweep& wanted,
                                       const Patches& patches, const Output& output,
                                       bool double_precision);

/// The neighbours of a window's targets, found once and kept.
class NeighborTable {
 public:
  /// The memory for one target that selects up to this many sites.
  [[nodiscard]] static std::size_t bytes_for(std::size_t sites) {
    return 48 + sites * sizeof(Neighbor);
  }

  /// The sites outlive it. `error` is the share by which a distance may be off.
  /// Nothing is stored in `output`, but cancelling that ends the search.
  NeighborTable(const Sites& sites, const Selection& selection, const Window& window,
                double error = 0, const Output& output = {{}, {}, {}});

  /// Targets are counted row after row in the window.
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Target target(std::size_t index) const {
    return sites_.target(window_.column + index % window_.columns,
                         window_.row + index / window_.columns);
  }
  /// A target's neighbours, nearest first.
  [[nodiscard]] std::span<const Neighbor> operator[](std::size_t index) const {
    return rows_[index];
  }

 private:
  const Sites& sites_;
  Window window_;
  std::vector<std::vector<Neighbor>> rows_;
};

}  // namespace idwgrid::neighbors
