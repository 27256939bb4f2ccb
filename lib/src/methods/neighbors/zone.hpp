// Where the points lie that compete for one limit: a sector, within the ellipse. Not on the sphere.
#pragma once

#include <cmath>
#include <vector>

#include "model/selection.hpp"

namespace idwgrid::neighbors {

/// A linear function of a point's offset from a target.
struct Form {
  double x;
  double y;

  [[nodiscard]] double of(Position offset) const { return x * offset.x + y * offset.y; }
  /// The most that it changes within these distances along x and y.
  [[nodiscard]] double swing(Position half) const {
    return std::abs(x) * half.x + std::abs(y) * half.y;
  }
};

struct Zone {
  struct Side {
    /// The distance from the sector's boundary, inwards.
    Form inwards;
    bool owns_boundary;
  };

  /// For every target in a box, or for any.
  enum class For { every = -1, any = 1 };

  /// One for each sector.
  [[nodiscard]] static std::vector<Zone> all_of(const Selection& selection);

  [[nodiscard]] bool is_everywhere() const { return sides.empty() && axes.empty(); }

  /// False only where nothing in `points` is in the zone of those targets. For one point and every
  /// target, it is true only where the point is.
  [[nodiscard]] bool may_hold(const Bounds& points, For which, const Bounds& targets) const;

  /// None, or two.
  std::vector<Side> sides;
  /// None, or two whose squares sum to 1 on the ellipse.
  std::vector<Form> axes;
  /// A point farther than this from a boundary is clear of the rules for rounding.
  double margin = 0;
};

[[nodiscard]] inline Position half_sides(const Bounds& box) {
  return {(box.east - box.west) / 2, (box.north - box.south) / 2};
}

}  // namespace idwgrid::neighbors
