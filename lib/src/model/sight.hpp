// What a barrier hides. Every method's choice is defined by this arithmetic.
#pragma once

#include <cmath>
#include <vector>

#include "model/targets.hpp"

namespace idwgrid {

/// Above 0 where `to` is counter-clockwise of `from`.
inline double cross(Position from, Position to) {
  return from.x * to.y - from.y * to.x;
}

/// A piece of a barrier, in the targets' frame.
struct Segment {
  Position start;
  Position end;
  /// The rounding of the coordinates, times the segment's length.
  double slack = 0;

  /// 1 or -1; 0 for a position on its line.
  [[nodiscard]] int side_of(Position position) const {
    const double side = cross(offset_between(start, end), offset_between(start, position));
    return static_cast<int>(side > slack) - static_cast<int>(side < -slack);
  }

  /// Segments that share a vertex compute the same side for it, so nothing slips between them.
  [[nodiscard]] bool blocks(Position target, Position point) const {
    if (side_of(target) * side_of(point) >= 0) return false;
    const Position sight = offset_between(target, point);
    const double first = cross(sight, offset_between(target, start));
    const double second = cross(sight, offset_between(target, end));
    return std::min(first, second) <= 0 && std::max(first, second) >= 0;
  }

  [[nodiscard]] double squared_gap(Position position) const {
    const Position along = offset_between(start, end);
    const Position offset = offset_between(start, position);
    const double share = std::clamp(
        (along.x * offset.x + along.y * offset.y) / squared_distance({}, along), 0.0, 1.0);
    return squared_distance({along.x * share, along.y * share}, offset);
  }

  [[nodiscard]] Bounds box() const { return joined(box_at(start), box_at(end)); }
};

[[nodiscard]] std::vector<Segment> segments_of(const std::vector<Line>& lines,
                                               const Targets& targets);

}  // namespace idwgrid
