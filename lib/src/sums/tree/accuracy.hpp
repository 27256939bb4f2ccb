// How far from a box a point must lie for its weight to be interpolated over that box.
// docs/contributing/methods.md has the argument.
#pragma once

#include <optional>

#include "geometry/chebyshev.hpp"
#include "geometry/metric.hpp"

namespace idwgrid::tree {

/// Gaps are in lengths of the box's longer side.
struct Separation {
  double target_gap = 0;
  double source_gap = 0;
  /// How much interpolating at both ends magnifies rounding errors in the weights.
  double magnification = 1;
};

/// The least gaps that keep every weight within a relative `error`; nothing where they would be too
/// wide to be of use.
[[nodiscard]] std::optional<Separation> separation_for(const Chebyshev& rule, double power,
                                                       double error);

/// The least order that keeps the error along one side of a box at this gap; 0 where none does.
[[nodiscard]] std::size_t order_for(double power, double gap, double error);

/// The gap that `ratio` asks of this box; infinite where it is too large a part of the sphere.
[[nodiscard]] inline double clearance(const Metric& metric, const Bounds& box, double ratio) {
  const Position sides = metric.sides(box);
  if (!metric.is_sphere()) return ratio * std::max(sides.x, sides.y);
  if (longer_side(box) > 30) return HUGE_VAL;
  // Along a parallel, what counts is the gap on Mercator's map, which near a pole grows only as the
  // logarithm of that on the ground. A tenth more covers the sphere's curvature.
  const double turn = 1.1 * ratio * (box.east - box.west) * std::numbers::pi / 180;
  return 1.1 * ratio * std::max(sides.x * (turn > 0 ? std::expm1(turn) / turn : 1), sides.y);
}

}  // namespace idwgrid::tree
