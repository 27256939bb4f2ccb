// Which points each box of a tile sums. Every point reaches every target once: directly, or through
// the nodes of one of the boxes around that target.
#pragma once

#include <limits>
#include <vector>

#include "methods/tree/regions.hpp"
#include "methods/tree/tree_points.hpp"

namespace idwgrid::tree {

inline constexpr std::uint32_t no_parent = std::numeric_limits<std::uint32_t>::max();

struct Interactions {
  /// A range of the tile's runs.
  std::uint32_t first_run = 0;
  std::uint32_t run_count = 0;
  /// The box whose nodes hold the sums over all farther points.
  std::uint32_t parent = no_parent;
};

struct TileLists {
  /// Sums far points onto its nodes.
  struct Box {
    Interactions interactions;
    NodeBox nodes;
    /// How many parents it has above it.
    std::uint32_t generation = 0;
  };

  /// Sums near points onto its targets.
  struct Leaf {
    Interactions interactions;
    Window targets;
  };

  /// Parents come before their children.
  std::vector<Box> boxes;
  std::vector<Leaf> leaves;
  std::vector<Run> runs;

  [[nodiscard]] std::span<const Run> runs_of(const Interactions& interactions) const {
    return std::span(runs).subspan(interactions.first_run, interactions.run_count);
  }
};

/// Replaces `lists`, whose memory it reuses.
void list_tile(const TreePoints& points, const Design& design, const Regions& regions,
               const Region& tile, TileLists& lists);

}  // namespace idwgrid::tree
