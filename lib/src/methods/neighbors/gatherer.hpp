// From the quadtree, the sites that any target in a box may select.
//
// Any `depth` sites serve as anchors. A point that is farther than all of them from each corner of
// the box is farther from everywhere in it, because a bisector is a straight line or a great
// circle. With a margin for ties it bends round the anchor, which keeps that true.
#pragma once

#include <array>
#include <vector>

#include "methods/neighbors/sites.hpp"
#include "methods/neighbors/zone.hpp"

namespace idwgrid::neighbors {

/// The corners of a convex shape that holds the box, which on the sphere is under 90 degrees wide.
[[nodiscard]] std::array<Position, 4> corners_around(const Bounds& box, const Metric& metric);

/// False only where no point is within this squared distance of the box.
[[nodiscard]] bool may_have_point_near(const Sites& sites, const Bounds& box, double squared);

class Gatherer {
 public:
  Gatherer(const Sites& sites, const Selection& selection)
      : sites_(sites), selection_(selection), metric_(sites.task().metric()) {}

  /// Appends to `list` the `depth` nearest sites in each target's zone, their ties, and some
  /// others. A depth of 0 takes all within reach. False where the list would pass `longest` points.
  bool gather(const Bounds& box, const Zone& zone, std::size_t depth, std::size_t longest,
              std::vector<std::uint32_t>& list);

 private:
  struct Anchor {
    double squared;
    std::uint32_t site;

    bool operator<(const Anchor& other) const { return squared < other.squared; }
  };

  void find_anchors(const Quadtree::Node& node, const Bounds& box, const Zone& zone,
                    std::size_t depth);

  const Sites& sites_;
  const Selection& selection_;
  Metric metric_;
  /// A heap of the nearest to the box's centre.
  std::vector<Anchor> anchors_;
  std::vector<const Quadtree::Node*> nodes_;
};

}  // namespace idwgrid::neighbors
