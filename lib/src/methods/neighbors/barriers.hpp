// An index of the barriers' segments.
#pragma once

#include <optional>
#include <vector>

#include "model/quadtree.hpp"
#include "model/sight.hpp"

namespace idwgrid::neighbors {

class Barriers {
 public:
  Barriers(const std::vector<Line>& lines, const Targets& targets, unsigned threads);

  /// Replaces `found` with the segments that may meet the box; false where there are over `most`.
  bool find_in(const Bounds& box, std::size_t most, std::vector<Segment>& found) const;

  [[nodiscard]] bool hides(Position target, Position point) const;

  /// True only where the segments together hide everything in the box. It lets a search in an
  /// enclosure end without trying every point outside.
  [[nodiscard]] bool hides(Position target, const Bounds& box) const;

 private:
  /// Shows `visit` the segments of the leaves whose boxes, like those above them, pass
  /// `may_matter`.
  template <typename Test, typename Visit>
  void for_segments(const Test& may_matter, const Visit& visit) const;

  /// Of their midpoints; nothing where there are none.
  std::optional<Quadtree> tree_;
  /// In the tree's order.
  std::vector<Segment> segments_;
  /// Around each node's segments.
  std::vector<Bounds> boxes_;
};

}  // namespace idwgrid::neighbors
