// Positions and rectangles in the targets' frame.
#pragma once

#include <algorithm>
#include <limits>

#include "idwgrid/points.hpp"

namespace idwgrid {

/// A position in the frame of the targets.
struct Position {
  double x = 0;
  double y = 0;

  friend bool operator==(const Position&, const Position&) = default;
  /// By x, then y: the order in which equal distances rank.
  friend bool operator<(const Position& a, const Position& b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
  }
};

inline Position offset_between(Position from, Position to) {
  return {to.x - from.x, to.y - from.y};
}

/// In the plane, every selection of points is defined on exactly this arithmetic.
inline double squared_distance(Position from, Position to) {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  return dx * dx + dy * dy;
}

/// The unit vector at this many degrees from east. Exact at right angles.
[[nodiscard]] Position direction_at(double degrees);

/// Holds nothing, so joining it to a box gives that box.
inline constexpr Bounds no_box = {
    std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity(),
    -std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};

inline Bounds box_at(Position position) {
  return {position.x, position.y, position.x, position.y};
}

inline Bounds joined(const Bounds& a, const Bounds& b) {
  return {std::min(a.west, b.west), std::min(a.south, b.south), std::max(a.east, b.east),
          std::max(a.north, b.north)};
}

inline Bounds moved_east(const Bounds& box, double length) {
  return {box.west + length, box.south, box.east + length, box.north};
}

inline double longer_side(const Bounds& box) {
  return std::max(box.east - box.west, box.north - box.south);
}

inline Position centre_of(const Bounds& box) {
  return {(box.west + box.east) / 2, (box.south + box.north) / 2};
}

/// Rounding is monotonic, so no squared_distance between the boxes is below this.
inline double squared_gap(const Bounds& a, const Bounds& b) {
  const double dx = std::max(std::max(a.west - b.east, b.west - a.east), 0.0);
  const double dy = std::max(std::max(a.south - b.north, b.south - a.north), 0.0);
  return dx * dx + dy * dy;
}

/// The greatest squared gap between `box` and any one position in `other`.
inline double squared_widest_gap(const Bounds& box, const Bounds& other) {
  return squared_gap(box, {other.east, other.north, other.west, other.south});
}

}  // namespace idwgrid
