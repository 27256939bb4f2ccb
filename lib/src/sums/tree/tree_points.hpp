// The sorted points, followed by proxies: for each crowded box, weighted
// points at its Chebyshev nodes, whose sums far away are those of the points inside it.
#pragma once

#include <vector>

#include "sums/tree/design.hpp"
#include "sums/tree/products.hpp"
#include "task/packing.hpp"

namespace idwgrid::tree {

class TreePoints : public SortedPoints {
 public:
  TreePoints(const Task& task, const Design& design);

  [[nodiscard]] const Chebyshev& rule() const { return rule_; }

  [[nodiscard]] bool has_proxies(const Quadtree::Node& node) const {
    return node.size() > max_without_proxies_;
  }
  [[nodiscard]] Run proxies(std::uint32_t node) const {
    const auto first = static_cast<std::uint32_t>(points_ + set_of_node_[node] * set_size_);
    return {first, first + static_cast<std::uint32_t>(set_size_)};
  }

  /// The box over which a node's proxies lie.
  [[nodiscard]] const NodeBox& proxy_box(std::uint32_t node) const {
    return sets_[set_of_node_[node]].box;
  }

  [[nodiscard]] std::size_t size() const override { return points_ + sets_.size() * set_size_; }
  [[nodiscard]] std::array<Position, 2> position(std::size_t point) const override;
  void channels(std::size_t point, double* channels) const override;

 private:
  struct ProxySet {
    std::uint32_t node;
    NodeBox box;
  };

  void add_proxies();
  /// The matrices are working memory.
  template <std::size_t Order>
  void fill_set(std::size_t set, Matrix& left, Matrix& right);

  Chebyshev rule_;
  std::size_t points_;
  std::size_t set_size_;
  std::size_t max_without_proxies_;
  /// Set only for nodes that have proxies.
  BigVector<std::uint32_t> set_of_node_;
  std::vector<ProxySet> sets_;
  /// For each set, channel after channel.
  BigVector<double> proxy_channels_;
};

}  // namespace idwgrid::tree
