// Polynomial interpolation on [-1, 1], through the roots of a Chebyshev polynomial.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "geometry/plane.hpp"

namespace idwgrid::tree {

class Chebyshev {
 public:
  static constexpr std::size_t max_nodes = 16;
  using Values = std::array<double, max_nodes>;

  explicit Chebyshev(std::size_t order) : order_(order) {
    for (std::size_t i = 0; i < order; ++i) {
      nodes_[i] =
          -std::cos(std::numbers::pi * (static_cast<double>(i) + 0.5) / static_cast<double>(order));
    }
    for (std::size_t i = 0; i < order; ++i) {
      double product = 1;
      for (std::size_t j = 0; j < order; ++j) product *= i == j ? 1 : nodes_[i] - nodes_[j];
      scales_[i] = 1 / product;
    }
  }

  [[nodiscard]] std::size_t order() const { return order_; }
  [[nodiscard]] const Values& nodes() const { return nodes_; }
  [[nodiscard]] const Values& scales() const { return scales_; }

  /// Each node's share in the value at `u`: its scale, times the distances to the other nodes.
  /// `Order` is order(), where the caller knows it at compile time.
  template <std::size_t Order = 0>
  void shares_at(double u, Values& shares) const {
    const std::size_t order = Order > 0 ? Order : order_;
    double product = 1;
    for (std::size_t i = 0; i < order; ++i) {
      shares[i] = scales_[i] * product;
      product *= u - nodes_[i];
    }
    product = 1;
    for (std::size_t i = order; i-- > 0;) {
      shares[i] *= product;
      product *= u - nodes_[i];
    }
  }

 private:
  std::size_t order_;
  Values nodes_{};
  Values scales_{};
};

/// The map from [-1, 1] squared onto a box. A side may have no length.
struct NodeBox {
  Position centre;
  Position half;

  static NodeBox around(const Bounds& box) {
    const Position centre = centre_of(box);
    return {centre,
            {std::max(box.east - centre.x, centre.x - box.west),
             std::max(box.north - centre.y, centre.y - box.south)}};
  }

  /// Where `from + offset` lies in [-1, 1] squared.
  [[nodiscard]] Position within(Position from, Position offset = {}) const {
    return {half.x > 0 ? ((from.x - centre.x) + offset.x) / half.x : 0,
            half.y > 0 ? ((from.y - centre.y) + offset.y) / half.y : 0};
  }

  /// Where a node lies from the centre. Nodes are numbered row after row.
  [[nodiscard]] Position node_offset(const Chebyshev& rule, std::size_t node) const {
    return {half.x * rule.nodes()[node % rule.order()], half.y * rule.nodes()[node / rule.order()]};
  }
};

}  // namespace idwgrid::tree
