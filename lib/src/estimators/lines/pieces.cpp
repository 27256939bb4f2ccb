#include "estimators/lines/pieces.hpp"

#include <algorithm>
#include <utility>

#include "estimators/lines/root.hpp"

namespace idwgrid::lines {

bool Gatherer::gather(const EdgeIndex& index, const LocalMap& map, double reach,
                      std::size_t left_out, std::vector<Piece>& pieces) {
  const double inner = reach / line_reach_ratio;
  bool has_all = index.find(map, reach, runs_);
  for (const std::span<const Edge> run : runs_) {
    for (const Edge& edge : run) {
      const double turn = map.turn((edge.start.x + edge.end.x) / 2);
      const Position start = map.offset(edge.start, turn);
      const Position end = map.offset(edge.end, turn);
      const Position along = offset_between(start, end);
      const double length = std::sqrt(squared_distance({}, along));
      if (length == 0 || edge.needs(left_out)) continue;
      const double per_length = 1 / length;
      const Piece piece = {&edge,
                           start,
                           end,
                           length,
                           cross(start, along) * per_length,
                           (start.x * along.x + start.y * along.y) * per_length};
      if (piece.nearest() < reach * reach) pieces.push_back(piece);
      has_all = has_all && piece.farthest() < inner * inner;
    }
  }
  return has_all;
}

double Gatherer::gather_length(const EdgeIndex& index, const LocalMap& map, double length,
                               double limit, double error, std::size_t left_out,
                               std::vector<Piece>& pieces) {
  // The length within a distance, less that wanted. The search for its root closes in from both
  // sides, so it can settle the pieces that lie outside its bounds.
  double settled = 0;
  const auto excess = [&](double distance) {
    double total = settled;
    for (const Piece* piece : undecided_) {
      if (piece->nearest() >= distance * distance) continue;
      const Part part = part_within(*piece, distance);
      total += (part.to - part.from) * piece->length;
    }
    std::erase_if(undecided_, [&](const Piece* piece) {
      if (total >= length) return piece->nearest() >= distance * distance;
      const bool is_within = piece->farthest() <= distance * distance;
      if (is_within) settled += piece->length;
      return is_within;
    });
    return total - length;
  };

  double high = last_distance_ > 0 ? 1.05 * last_distance_ : length / 4;
  for (double growth = 1.25;; high *= std::exchange(growth, 2)) {
    const double reach = std::min(line_reach_ratio * high, limit);
    high = reach / line_reach_ratio;
    pieces.clear();
    const bool has_all = gather(index, map, reach, left_out, pieces);
    settled = 0;
    undecided_.clear();
    for (const Piece& piece : pieces) undecided_.push_back(&piece);
    const double at_high = excess(high);
    if (at_high > 0) {
      const double near = 0.9 * high;
      const double at_near = excess(near);
      last_distance_ = at_near < 0 ? root_of(excess, near, at_near, high, at_high, error * near)
                                   : root_of(excess, 0, -length, near, at_near, error * near);
      // The precision asked for was that of a far greater distance.
      if (last_distance_ > high / 4) return line_reach_ratio * last_distance_;
      high = last_distance_ + error * near;
    } else if (reach == limit || has_all) {
      last_distance_ = high / 1.05;
      return limit;
    }
  }
}

}  // namespace idwgrid::lines
