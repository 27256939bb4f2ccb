// What a barrier hides. The reference decides the same by code of its own.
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
  /// Of the coordinates, and the same times the segment's length.
  double rounding = 0;
  double slack = 0;

  /// 1 or -1; 0 for a position on its line.
  [[nodiscard]] int side_of(Position position) const {
    const double side = cross(offset_between(start, end), offset_between(start, position));
    return static_cast<int>(side > slack) - static_cast<int>(side < -slack);
  }

  /// `point` is Metric::short_way from the target. Segments that share a vertex compute the same
  /// side for it, so nothing slips between them.
  [[nodiscard]] bool blocks(Position target, Position point) const {
    if (side_of(target) * side_of(point) >= 0) return false;
    const Position sight = offset_between(target, point);
    const double first = cross(sight, offset_between(target, start));
    const double second = cross(sight, offset_between(target, end));
    const double miss = std::max({std::min(first, second), -std::max(first, second), 0.0});
    return miss * miss <= rounding * rounding * squared_distance({}, sight);
  }

  [[nodiscard]] double squared_gap(Position position) const {
    const Position along = offset_between(start, end);
    const Position offset = offset_between(start, position);
    const double share = std::clamp(
        (along.x * offset.x + along.y * offset.y) / squared_distance({}, along), 0.0, 1.0);
    return squared_distance({along.x * share, along.y * share}, offset);
  }

  /// Meets every line of sight that the segment blocks.
  [[nodiscard]] Bounds box() const {
    const Bounds tight = joined(box_at(start), box_at(end));
    const double margin = 2 * rounding;
    return {tight.west - margin, tight.south - margin, tight.east + margin, tight.north + margin};
  }
};

/// On the sphere, each comes again in every turn where a target may see it.
[[nodiscard]] std::vector<Segment> segments_of(const std::vector<Line>& lines,
                                               const Targets& targets);

}  // namespace idwgrid
