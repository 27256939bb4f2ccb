#include "analysis/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/verifier.hpp"
#include "methods/neighbors/finder.hpp"

namespace idwgrid {
namespace {

/// With the location itself, four on each side: the next line must be over four steps away.
constexpr std::size_t row_length = 9;
/// The most that a row spreads across, for its spread along.
constexpr double row_width = 0.25;

bool is_row(const std::vector<Position>& offsets) {
  const auto count = static_cast<double>(offsets.size());
  Position mean;
  for (const Position& offset : offsets)
    mean = {mean.x + offset.x / count, mean.y + offset.y / count};
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const Position& offset : offsets) {
    const Position centred = offset_between(mean, offset);
    xx += centred.x * centred.x;
    xy += centred.x * centred.y;
    yy += centred.y * centred.y;
  }
  // The covariance's eigenvalues are half the sum and half the difference of these two.
  const double trace = xx + yy;
  const double split = std::hypot(xx - yy, 2 * xy);
  return trace - split < row_width * row_width * (trace + split);
}

}  // namespace

double share_in_rows(const Interpolator& locations) {
  const PointSet& points = locations.points();
  if (points.size() < 2 * row_length) return 0;
  std::vector<double> x;
  std::vector<double> y;
  for (const std::size_t i : spread_sample(points.size(), 2000)) {
    x.push_back(points.x[i]);
    y.push_back(points.y[i]);
  }
  const Interpolator nearest = locations.with(
      {.neighbors = row_length, .distance = locations.model().distance}, locations.engine());
  const Targets targets({x, y}, Metric(nearest.model(), points));
  const std::vector<Task> tasks = tasks_for(nearest, targets);
  const neighbors::Sites sites(tasks.front());
  std::vector<char> in_row(x.size());
  const auto judge = [&](const neighbors::Target& target,
                         std::span<const neighbors::Neighbor> found) {
    std::vector<Position> offsets;
    for (const neighbors::Neighbor& neighbor : found)
      offsets.push_back(targets.metric().heading(target.at, sites.at(neighbor.site)));
    in_row[target.column] = is_row(offsets) ? 1 : 0;
  };
  for_each_neighborhood(sites, tasks.front().selection, {tasks.front(), targets.whole()}, {},
                        [&] { return judge; });
  return static_cast<double>(std::ranges::count(in_row, 1)) / static_cast<double>(x.size());
}

}  // namespace idwgrid
