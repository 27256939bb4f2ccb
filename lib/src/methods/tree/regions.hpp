// A window's targets as nested boxes: squares of cells, or the quadtree of some places.
#pragma once

#include <optional>
#include <vector>

#include "methods/shared/method.hpp"
#include "model/quadtree.hpp"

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

}  // namespace idwgrid::tree
