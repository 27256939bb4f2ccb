// From the quadtree, the sites that any target in a box may select.
//
// Any `depth` sites serve as anchors. A point that is farther than all of them from each corner of
// the box is farther from everywhere in it, because a bisector is a straight line or a great
// circle. With a margin for ties it bends round the anchor, which keeps that true.
//
// Far from dense points, the anchors of a large box rule out few of them. But a point that is among
// a target's nearest is also among those of each place on the way to it, and that way crosses the
// rim of an empty box. So it is enough to gather for short pieces of the rim.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "search/sites.hpp"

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

/// The part of a target's surroundings whose points compete for one limit: a sector, cut to the
/// ellipse if there is one. Without sectors it goes all the way round. The sphere has only that
/// kind.
struct Sector {
  struct Side {
    /// The distance from the sector's boundary, inwards.
    Form inwards;
    bool owns_boundary;
  };

  /// For every target in a box, or for any.
  enum class For { every = -1, any = 1 };

  [[nodiscard]] static std::vector<Sector> all_of(const Selection& selection);

  [[nodiscard]] bool is_everywhere() const { return sides.empty() && axes.empty(); }

  /// False only where nothing in `points` is in the sector of those targets. For one point and
  /// every target, it is true only where the point is.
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

/// The corners of a convex shape that holds the box, which on the sphere is under 90 degrees wide.
[[nodiscard]] std::array<Position, 4> corners_around(const Bounds& box, const Metric& metric);

/// False only where no point is within this squared distance of the box.
[[nodiscard]] bool may_have_point_near(const Sites& sites, const Bounds& box, double squared);

class Gatherer {
 public:
  Gatherer(const Sites& sites, const Selection& selection)
      : sites_(sites), selection_(selection), metric_(sites.task().metric()) {}

  /// Appends to `list` the `depth` nearest sites in each target's sector, their ties, and some
  /// others. A depth of 0 takes all within reach. False where the list would pass `longest` points.
  /// Far from the points it may be several times as long, since queries are slow there, but it
  /// never passes `most`.
  bool gather(const Bounds& box, std::size_t targets, const Sector& sector, std::size_t depth,
              std::size_t longest, std::size_t most, std::vector<std::uint32_t>& list);

 private:
  struct Anchor {
    double squared;
    std::uint32_t site;

    bool operator<(const Anchor& other) const { return squared < other.squared; }
  };

  /// By the anchors in hand. For a piece of a rim, it tries each site in the area `beyond` that.
  bool gather_near(const Bounds& box, const Sector& sector, std::size_t depth, std::size_t longest,
                   std::size_t most, std::vector<std::uint32_t>& list,
                   const Bounds* beyond = nullptr);
  /// Quicker than a search: they become the nearest of the last piece's list, where it has enough.
  void move_anchors(Position centre, std::span<const std::uint32_t> listed);
  void find_anchors(const Quadtree::Node& node, const Bounds& box, const Sector& sector,
                    std::size_t depth);

  const Sites& sites_;
  const Selection& selection_;
  Metric metric_;
  /// A heap of the nearest to the box's centre.
  std::vector<Anchor> anchors_;
  std::vector<const Quadtree::Node*> nodes_;
};

}  // namespace idwgrid::neighbors
