// Gauss's rules, for weights that fall as a power of the distance from a target.
#pragma once

#include <array>
#include <vector>

#include "estimators/lines/pieces.hpp"

namespace idwgrid::lines {

class Quadrature {
 public:
  /// For a relative `error` in integrals of the distance to the power of `-steepness`, and of that
  /// times values within a `range`.
  Quadrature(double steepness, double error, double range);

  /// Calls `add(share, length)` for places on the part, and the length that each stands for. No
  /// distance counts as less than the root of `squared_floor`. `is_at_edge` says that the taper
  /// shapes the whole integral, so that it needs a high order however short the part.
  template <typename Add>
  void integrate(const Part& part, double squared_floor, bool is_at_edge, const Add& add) const {
    const Piece& piece = *part.piece;
    const double middle = (part.from + part.to) / 2;
    const double half = (part.to - part.from) / 2;
    const double along = piece.first + middle * piece.length;
    const double squared = piece.across * piece.across + along * along + squared_floor;
    const double half_length = half * piece.length;
    const double rise = half * (piece.edge->values[1] - piece.edge->values[0]) / range_;
    const std::size_t kind = rise * rise * squared > half_length * half_length ? 1 : 0;
    for (std::size_t i = is_at_edge ? rules_.size() - 1 : 0; i < rules_.size(); ++i) {
      if (half_length * half_length > rules_[i].squared_ratios[kind] * squared && half > 1e-15)
        continue;
      for (const auto& [place, weight] : rules_[i].nodes)
        add(middle + half * place, half_length * weight);
      return;
    }
    integrate({&piece, part.from, middle}, squared_floor, is_at_edge, add);
    integrate({&piece, middle, part.to}, squared_floor, is_at_edge, add);
  }

 private:
  struct Rule {
    /// It serves where half the length, over the distance, is at most the root of the first. The
    /// second is for values that change faster than the distance, which costs an order.
    std::array<double, 2> squared_ratios = {};
    /// Places from -1 to 1, and their weights.
    std::vector<std::array<double, 2>> nodes;
  };

  double range_;
  /// Of 1 node, 2 nodes and so on.
  std::array<Rule, 8> rules_;
};

}  // namespace idwgrid::lines
