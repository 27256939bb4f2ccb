#include "estimators/lines/view.hpp"

#include <algorithm>
#include <cmath>

namespace idwgrid::lines {

std::size_t View::bin_of(Position offset) {
  // Skewed, so that no boundary runs along a row, a column or a diagonal, as lines often do.
  offset = {offset.x + 0.0137 * offset.y, offset.y - 0.0213 * offset.x};
  // Rises from 0 to 4 round the circle, as the angle does.
  const double size = std::abs(offset.x) + std::abs(offset.y);
  const double cosine = size > 0 ? offset.x / size : 1;
  const double angle = offset.y >= 0 ? 1 - cosine : 3 + cosine;
  return std::min(static_cast<std::size_t>(angle * (bins / 4.0)), bins - 1);
}

View::Bins View::bins_between(std::size_t start, std::size_t end, const Piece& piece) {
  if (piece.across < 0) std::swap(start, end);
  return {start, (end + bins - start) % bins + 1};
}

bool View::is_past_horizon(const Piece& piece, Bins own) const {
  const double nearest = piece.nearest();
  for (std::size_t i = 0; i < own.count; ++i) {
    if (nearest <= horizon_[(own.first + i) % bins]) return false;
  }
  return true;
}

void View::look_at(std::span<const Piece> walls) {
  all_walls_ = walls;
  if (walls.empty()) return;
  horizon_.fill(HUGE_VAL);
  bins_of_walls_.clear();
  // A line that comes into a bin on one side and leaves on the other closes it. `entered` is the
  // way that the line turned as it came in, and `farthest` how far it has been since.
  double entered = 0;
  double farthest = 0;
  std::size_t end = 0;
  for (std::size_t i = 0; i < walls.size(); ++i) {
    const Piece& wall = walls[i];
    const bool goes_on = i > 0 && wall.start == walls[i - 1].end;
    const std::size_t start = goes_on ? end : bin_of(wall.start);
    end = bin_of(wall.end);
    const Bins own = bins_of_walls_.emplace_back(bins_between(start, end, wall));
    // Rounding can put the ends of a wall that is seen edge on in the wrong order.
    const bool is_edge_on = std::abs(wall.across) <= rounding_ || own.count > 3 * bins / 4;
    if (is_edge_on) bins_of_walls_.back().count = 0;
    if (!goes_on || is_edge_on) entered = 0;
    const double own_farthest = wall.farthest() * (1 + 1e-6);
    farthest = std::max(farthest, own_farthest);
    if (own.count == 1 || is_edge_on) continue;
    if (entered * wall.across > 0) horizon_[start] = std::min(horizon_[start], farthest);
    for (std::size_t step = 1; step + 1 < own.count; ++step) {
      double& horizon = horizon_[(own.first + step) % bins];
      horizon = std::min(horizon, own_farthest);
    }
    entered = wall.across;
    farthest = own_farthest;
  }

  for (auto& bin : walls_) bin.clear();
  for (std::size_t i = 0; i < walls.size(); ++i) {
    const double nearest = walls[i].nearest();
    for (std::size_t step = 0; step < bins_of_walls_[i].count; ++step) {
      const std::size_t bin = (bins_of_walls_[i].first + step) % bins;
      if (nearest <= horizon_[bin]) walls_[bin].push_back(&walls[i]);
    }
  }
}

void View::hide_behind(const Piece& wall, std::size_t first, std::vector<Part>& parts) const {
  // The shadow is where three measures, each linear along the piece, are all above 0.
  const Piece& piece = *parts[first].piece;
  double from = 0;
  double to = 1;
  const auto keep = [&](double at_start, double at_end) {
    if (at_start <= 0 && at_end <= 0) return false;
    if (at_start < 0) from = std::max(from, at_start / (at_start - at_end));
    if (at_end < 0) to = std::min(to, at_start / (at_start - at_end));
    return from < to;
  };
  const Position right = wall.across > 0 ? wall.start : wall.end;
  const Position left = wall.across > 0 ? wall.end : wall.start;
  const auto behind = [&](Position at) {
    return cross(offset_between(right, at), offset_between(right, left)) - rounding_ * wall.length;
  };
  // What grazes a wall's end, to within rounding, is hidden.
  const auto keep_beside = [&](Position ray, double way) {
    const double slack = rounding_ * std::sqrt(squared_distance({}, ray));
    return keep(way * cross(ray, piece.start) + slack, way * cross(ray, piece.end) + slack);
  };
  if (!keep(behind(piece.start), behind(piece.end)) || !keep_beside(right, 1) ||
      !keep_beside(left, -1)) {
    return;
  }
  const double least = sliver_roundings * rounding_ / piece.length;
  for (std::size_t i = parts.size(); i-- > first;) {
    const Part part = parts[i];
    if (to <= part.from || from >= part.to) continue;
    parts[i] = parts.back();
    parts.pop_back();
    if (from - part.from > least) parts.push_back({&piece, part.from, from});
    if (part.to - to > least) parts.push_back({&piece, to, part.to});
  }
}

void View::add_visible(const Part& whole, Bins own, std::vector<Part>& parts) const {
  const std::size_t first = parts.size();
  parts.push_back(whole);
  for (std::size_t step = 0; step < own.count; ++step) {
    for (const Piece* wall : walls_[(own.first + step) % bins]) {
      if (wall != whole.piece) hide_behind(*wall, first, parts);
      if (parts.size() == first) return;
    }
  }
}

void View::find_visible(std::span<const Piece> pieces, double reach,
                        std::vector<Part>& parts) const {
  parts.clear();
  const bool are_walls = pieces.data() == all_walls_.data();
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    Bins own = {};
    if (!all_walls_.empty()) {
      own = are_walls && bins_of_walls_[i].count > 0
                ? bins_of_walls_[i]
                : bins_between(bin_of(piece.start), bin_of(piece.end), piece);
      if (is_past_horizon(piece, own)) continue;
    }
    const Part whole = part_within(piece, reach);
    if (whole.from < whole.to) add_visible(whole, own, parts);
  }
}

double View::clearance(Position point, std::span<const Part> parts) const {
  const double squared = squared_distance({}, point);
  const double distance = std::sqrt(squared);
  const double rounding = rounding_ + 1e-13 * distance;
  const auto is_on = [&](const Piece& piece) {
    return std::abs(cross(offset_between(piece.start, piece.end),
                          offset_between(piece.start, point))) <= rounding * piece.length;
  };
  if (distance <= rounding) return 1;
  for (const Piece* wall : walls_[bin_of(point)]) {
    const double behind =
        cross(offset_between(wall->start, point), offset_between(wall->start, wall->end));
    if (behind * wall->across > 0 && !is_on(*wall) &&
        cross(point, wall->start) * cross(point, wall->end) <= 0) {
      return 0;
    }
  }

  // With the line of sight from (0, 0) to (squared, 0), the least slope is at an end of a part, or
  // where it passes the middle.
  double least = fading_slope;
  const auto turned = [&](Position at) {
    return Position{point.x * at.x + point.y * at.y, cross(point, at)};
  };
  const auto offer = [&](Position at) {
    const double along = std::min(at.x, squared - at.x);
    if (std::abs(at.y) < least * along && along > rounding * distance)
      least = std::abs(at.y) / along;
  };
  for (const Part& part : parts) {
    const Position start = turned(part.piece->at(part.from));
    const Position end = turned(part.piece->at(part.to));
    offer(start);
    offer(end);
    if ((start.x < squared / 2) == (end.x < squared / 2)) continue;
    offer({squared / 2, start.y + (squared / 2 - start.x) / (end.x - start.x) * (end.y - start.y)});
  }
  const double share = least / fading_slope;
  return share * share * (3 - 2 * share);
}

}  // namespace idwgrid::lines
