// Equal boxes over a grid, doubling from level to level, and the points sorted into them.
#pragma once

#include <vector>

#include "base/big_vector.hpp"
#include "geometry/chebyshev.hpp"
#include "task/packing.hpp"

namespace idwgrid::tree {

/// Boxes come in families of 2 x 2. Each level has the families that cover the targets, and a
/// margin of one family all round, so box 2 is the first with targets. Family i is box i + 1 of the
/// next level. The last level holds all the points, and its targets are one family.
class Lattice {
 public:
  /// `leaf` counts the cells of a box of level 0. On the sphere, boxes are squares of that width on
  /// Mercator's map, so their rows of cells vary.
  Lattice(const Task& task, GridSize leaf);

  [[nodiscard]] GridSize leaf() const { return leaf_; }
  [[nodiscard]] std::size_t levels() const { return families_.size(); }
  /// How many a level has, counting its margin.
  [[nodiscard]] GridSize families(std::size_t level) const { return families_[level]; }
  /// The grid's first row in this row of leaves, of which 0 is the first with targets.
  [[nodiscard]] std::size_t first_row(std::size_t leaves) const;
  /// A box on the map of mercator.hpp. Its y runs down, as the rows do.
  [[nodiscard]] NodeBox box(std::size_t level, std::size_t column, std::size_t row) const;

  /// Numbers the boxes of all levels, row after row.
  [[nodiscard]] std::size_t index(std::size_t level, std::size_t column, std::size_t row) const {
    return firsts_[level] + row * 2 * families_[level].columns + column;
  }
  [[nodiscard]] std::size_t boxes() const { return firsts_.back(); }
  /// The index of the smallest box that holds the position.
  [[nodiscard]] std::size_t index_at(Position position) const;

 private:
  /// In boxes of level 0, from the first with targets.
  [[nodiscard]] Position in_leaves(Position position) const;

  const Targets* targets_;
  GridSize leaf_;
  Position corner_;
  Position size_;
  std::vector<GridSize> families_;
  std::vector<std::size_t> firsts_ = {0};
};

/// Each point belongs to the smallest box that holds it.
class LatticePoints : public PointList {
 public:
  LatticePoints(const Task& task, const Lattice& lattice);

  /// The points of `count` boxes from this Lattice::index on.
  [[nodiscard]] Run run(std::size_t index, std::size_t count) const {
    return {starts_[index], starts_[index + count]};
  }

  [[nodiscard]] std::array<Position, 2> position(std::size_t point) const override {
    task().sources.prefetch_position(source_ahead(point));
    return PointList::position(sources_[point]);
  }
  void channels(std::size_t point, double* channels) const override {
    task().sources.prefetch_value(source_ahead(point));
    PointList::channels(sources_[point], channels);
  }

 private:
  [[nodiscard]] std::size_t source_ahead(std::size_t point) const {
    return sources_[std::min(point + 24, sources_.size() - 1)];
  }

  std::vector<std::uint32_t> starts_;
  BigVector<std::uint32_t> sources_;
};

}  // namespace idwgrid::tree
