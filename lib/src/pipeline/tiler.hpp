// Plans a TileJob from a sample of its points: blocks that hold about as many points each, and
// tiles that each need few enough.
//
// The sample's points are real, so the distance to a place's k-th nearest among them bounds that to
// its k-th nearest among all, however wide a void is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimators/tin/halo.hpp"
#include "pipeline/tile_job.hpp"

namespace idwgrid {

/// A node of the k-d tree whose leaves are the blocks. The root comes first.
struct BlockCut {
  double at = 0;
  /// 0 for x and 1 for y.
  std::uint32_t axis = 0;
  /// The nodes below `at` and from it on; 0 in a leaf.
  std::array<std::uint32_t, 2> sides{};
  std::uint32_t block = 0;
};

/// `position` is as TileJob::placed gives it.
[[nodiscard]] std::uint32_t block_holding(std::span<const BlockCut> cuts, Position position);

class Tiler {
 public:
  /// A weight in the `sample` is the number of points that one stands for; without weights, they
  /// stand for equal shares. A tile needs about `tile_points` at most, and a block holds half as
  /// many.
  Tiler(TileJob job, PointSet sample, std::size_t tile_points);

  [[nodiscard]] const std::vector<BlockCut>& cuts() const { return cuts_; }
  [[nodiscard]] std::size_t blocks() const { return boxes_.size(); }

  /// They cover the window. A tile needs more than `tile_points` only where its parts would too.
  [[nodiscard]] std::vector<RasterTile> tiles(const Window& window);
  /// About the most points that any tile so far will hold.
  [[nodiscard]] double most_points() const { return most_points_; }
  /// They hold every point that the window's cells select.
  [[nodiscard]] std::vector<Disc> discs_over(const Window& window) const;

 private:
  std::uint32_t add_blocks(std::span<Quadtree::Entry> entries, const Bounds& box);
  /// Adds discs that hold the far corners of the TIN's triangles over the region.
  void add_halo(const Bounds& region, std::vector<Disc>& discs) const;
  /// How far the cells within `slack` of the place may look.
  [[nodiscard]] double reach(Position place, double slack) const;
  /// The `reach_for(distance, value)` of that rank among the sample's points; infinite where it has
  /// too few. It must not fall with distance, and be least for an infinite value.
  template <typename ReachFor>
  [[nodiscard]] double ranked(std::size_t rank, Position place, const ReachFor& reach_for) const;
  /// About how many points the tile holds, proxies aside. Sets its discs.
  [[nodiscard]] double points_for(RasterTile& tile) const;
  [[nodiscard]] double most_of_some_cells(const Window& window) const;
  /// Halving is in vain where each quarter needs much the same points, as around a tight cluster.
  [[nodiscard]] bool is_helped_by_halving(const Window& window, double needed) const;
  [[nodiscard]] double points_after_pruning(const RasterTile& tile) const;
  [[nodiscard]] bool serves(const Bounds& block, const RasterTile& tile) const;

  TileJob job_;
  PointSet sample_;
  double tile_points_;
  double most_points_ = 0;
  Quadtree index_;
  /// Only for a TIN.
  std::optional<tin::Halo> halo_;
  std::vector<BlockCut> cuts_;
  std::vector<Bounds> boxes_;
};

}  // namespace idwgrid
