// Segments as one target sees them.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "estimators/lines/edges.hpp"
#include "model/sight.hpp"

namespace idwgrid::lines {

/// An edge on the target's LocalMap.
struct Piece {
  const Edge* edge;
  Position start;
  Position end;
  double length;
  /// From the target to the piece's line; above 0 where it runs counter-clockwise.
  double across;
  /// Along that line, from the foot of the perpendicular to the start.
  double first;

  /// The least squared distance from the target, between these shares of the length.
  [[nodiscard]] double nearest(double from = 0, double to = 1) const {
    const double along = std::max(first + from * length, std::min(first + to * length, 0.0));
    return across * across + along * along;
  }
  [[nodiscard]] double farthest() const {
    return std::max(squared_distance({}, start), squared_distance({}, end));
  }
  [[nodiscard]] Position at(double share) const {
    return {start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)};
  }
  [[nodiscard]] double value_at(double share) const {
    return edge->values[0] + share * (edge->values[1] - edge->values[0]);
  }
};

/// Of a piece, between two shares of its length.
struct Part {
  const Piece* piece;
  double from;
  double to;
};

/// What lies within `reach`; it ends before it starts where nothing does.
[[nodiscard]] inline Part part_within(const Piece& piece, double reach) {
  if (piece.farthest() <= reach * reach) return {&piece, 0, 1};
  const double half = std::sqrt(std::max(reach * reach - piece.across * piece.across, 0.0));
  return {&piece, std::max((-half - piece.first) / piece.length, 0.0),
          std::min((half - piece.first) / piece.length, 1.0)};
}

/// Gathers the pieces around one target after another.
class Gatherer {
 public:
  /// Appends those that come within `reach`. Returns true only where the index has no others,
  /// and these lie wholly within the reach over line_reach_ratio.
  bool gather(const EdgeIndex& index, const LocalMap& map, double reach, std::size_t left_out,
              std::vector<Piece>& pieces);

  /// Returns line_reach_ratio times the distance that holds `length` of line, or `limit` if that is
  /// less, to within a relative `error`. Replaces `pieces` with at least those in that reach.
  double gather_length(const EdgeIndex& index, const LocalMap& map, double length, double limit,
                       double error, std::size_t left_out, std::vector<Piece>& pieces);

 private:
  std::vector<std::span<const Edge>> runs_;
  std::vector<const Piece*> undecided_;
  /// The last target's, which saves time and changes no result.
  double last_distance_ = 0;
};

}  // namespace idwgrid::lines
