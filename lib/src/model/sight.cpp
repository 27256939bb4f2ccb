#include "model/sight.hpp"

namespace idwgrid {

std::vector<Segment> segments_of(const std::vector<Line>& lines, const Targets& targets) {
  const bool is_sphere = targets.metric().is_sphere();
  // Never under the coincidence radius, so that a target sees the points on it.
  const double least = is_sphere ? Metric::degree_rounding : targets.coincidence_radius();
  // Targets may span two turns, and a segment may reach half a turn out of the frame.
  const int turns = is_sphere ? 2 : 0;
  std::vector<Segment> segments;
  for (const Line& line : lines) {
    for (std::size_t i = 1; i < line.x.size(); ++i) {
      const Position start = targets.in_frame(line.x[i - 1], line.y[i - 1]);
      const Position end = targets.in_frame(line.x[i], line.y[i]);
      const double largest = std::max({std::abs(line.x[i - 1]), std::abs(line.y[i - 1]),
                                       std::abs(line.x[i]), std::abs(line.y[i])});
      const double rounding = std::max(least, 1e-15 * largest);
      // The short way, or as written where the ends are half a turn apart.
      const double written = line.x[i] - line.x[i - 1];
      const double east =
          std::abs(written) <= 180 + rounding ? written : std::remainder(written, 360);
      const double end_turn = is_sphere ? std::round((start.x + east - end.x) / 360) : 0;
      for (int turn = -turns; turn <= turns; ++turn) {
        Segment segment = {
            {start.x + 360 * turn, start.y}, {end.x + 360 * (turn + end_turn), end.y}, rounding};
        segment.slack = rounding * std::sqrt(squared_distance(segment.start, segment.end));
        if (segment.slack > 0 && targets.may_see(segment.box())) segments.push_back(segment);
      }
    }
  }
  return segments;
}

}  // namespace idwgrid
