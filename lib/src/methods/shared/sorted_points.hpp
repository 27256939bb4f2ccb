// The points in the order of their quadtree, so that those near each other lie together.
#pragma once

#include <vector>

#include "methods/shared/packing.hpp"
#include "model/quadtree.hpp"

namespace idwgrid {

class SortedPoints : public PointList {
 public:
  SortedPoints(const Task& task, Indexes::Kind kind);

  [[nodiscard]] const Quadtree& tree() const { return *tree_; }
  [[nodiscard]] double weight(std::size_t point) const {
    return weights_.empty() ? 1 : weights_[point];
  }
  [[nodiscard]] double value(std::size_t point, std::size_t band) const {
    return values_[point * bands_ + band];
  }

  [[nodiscard]] std::size_t left_out(std::size_t column) const final;
  [[nodiscard]] std::array<Position, 2> position(std::size_t point) const override;
  void channels(std::size_t point, double* channels) const override;

 private:
  std::shared_ptr<const Quadtree> tree_;
  std::size_t bands_;
  BigVector<double> values_;
  BigVector<double> weights_;
  /// Each source's place in the tree, where targets leave points out.
  BigVector<std::uint32_t> ranks_;
};

}  // namespace idwgrid
