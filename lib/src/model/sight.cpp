#include "model/sight.hpp"

namespace idwgrid {

std::vector<Segment> segments_of(const std::vector<Line>& lines, const Targets& targets) {
  const bool is_sphere = targets.metric().is_sphere();
  // Never under the coincidence radius, so that a target sees the points on it.
  const double least = is_sphere ? 1e-10 : targets.coincidence_radius();
  std::vector<Segment> segments;
  for (const Line& line : lines) {
    for (std::size_t i = 1; i < line.x.size(); ++i) {
      const Position start = targets.in_frame(line.x[i - 1], line.y[i - 1]);
      Position end = targets.in_frame(line.x[i], line.y[i]);
      if (is_sphere) end.x -= 360 * std::round((end.x - start.x) / 360);
      const double largest = std::max({std::abs(line.x[i - 1]), std::abs(line.y[i - 1]),
                                       std::abs(line.x[i]), std::abs(line.y[i])});
      const double length = std::sqrt(squared_distance(start, end));
      if (length > 0) segments.push_back({start, end, std::max(least, 1e-15 * largest) * length});
    }
  }
  return segments;
}

}  // namespace idwgrid
