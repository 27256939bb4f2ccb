#include "methods/neighbors/zone.hpp"

#include <algorithm>

namespace idwgrid::neighbors {

std::vector<Zone> Zone::all_of(const Selection& selection) {
  const std::size_t count = selection.sectors();
  const auto ray = [&](std::size_t i) {
    return direction_at(360 * static_cast<double>(i % count) / static_cast<double>(count));
  };
  const auto belongs_to_next = [](Position along) {
    return along.y < 0 || (along.y == 0 && along.x > 0);
  };
  std::vector<Zone> zones(count);
  for (std::size_t i = 0; i < count; ++i) {
    zones[i].margin = 2 * static_cast<double>(count) * selection.rounding_at(0);
    if (count > 1) {
      const Position start = ray(i);
      const Position end = ray(i + 1);
      zones[i].sides = {{{-start.y, start.x}, belongs_to_next(start)},
                        {{end.y, -end.x}, !belongs_to_next(end)}};
    }
    if (const std::optional<Ellipse>& area = selection.ellipse()) {
      const Position axis = direction_at(area->angle);
      zones[i].axes = {{axis.x / area->along, axis.y / area->along},
                       {-axis.y / area->across, axis.x / area->across}};
    }
  }
  return zones;
}

bool Zone::may_hold(const Bounds& points, For which, const Bounds& targets) const {
  if (is_everywhere()) return true;
  const Position offset = offset_between(centre_of(targets), centre_of(points));
  const Position own = half_sides(points);
  const double slack = margin + 1e-13 * (std::abs(offset.x) + std::abs(offset.y) + own.x + own.y);
  const Position half = {half_sides(targets).x + slack, half_sides(targets).y + slack};
  const auto leeway = [&](const Form& form) { return static_cast<int>(which) * form.swing(half); };
  for (const Side& side : sides) {
    if (side.inwards.of(offset) + side.inwards.swing(own) + leeway(side.inwards) < 0) return false;
  }
  double squared = 0;
  for (const Form& axis : axes) {
    const double least = std::max(std::abs(axis.of(offset)) - axis.swing(own), 0.0);
    squared += std::pow(std::max(least - leeway(axis), 0.0), 2);
  }
  return squared <= 1;
}

}  // namespace idwgrid::neighbors
