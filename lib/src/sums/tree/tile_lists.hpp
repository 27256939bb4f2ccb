// Which points each box of a tile sums. Every point reaches every target once: directly, or through
// the nodes of one of the boxes around that target.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "sums/tree/tree_points.hpp"

namespace idwgrid::tree {

struct Region {
  /// Cells, in whole leaves that may overhang the window; or a range of Regions::place.
  Window targets;
  Bounds box;
  /// The box, grown to hold the points that its targets leave out.
  Bounds guard;
  /// For places, in their quadtree.
  std::uint32_t node = 0;
};

/// A window's targets as nested boxes: squares of cells, or the quadtree of some places.
class Regions {
 public:
  /// A leaf is a square of `leaf_side` cells, or has at most as many places; likewise a tile.
  Regions(const Task& task, const Window& window, std::size_t leaf_side, std::size_t tile_side);

  [[nodiscard]] const std::vector<Region>& tiles() const { return tiles_; }

  /// Returns how many children it wrote: none for a leaf.
  std::size_t split(const Region& region, std::array<Region, 4>& children) const;

  /// The column of the place that has this rank.
  [[nodiscard]] std::size_t place(std::size_t rank) const {
    return window_.column + places_->entries()[rank].index;
  }

 private:
  [[nodiscard]] Region of_cells(const Window& cells) const;
  [[nodiscard]] Region of_places(std::uint32_t node) const;
  void find_guards();
  void add_tiles(std::uint32_t node, std::size_t most);

  const Task& task_;
  Window window_;
  std::size_t leaf_side_;
  std::optional<Quadtree> places_;
  std::vector<Bounds> guards_;
  std::vector<Region> tiles_;
};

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
