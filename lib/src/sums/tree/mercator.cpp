// For an arc a and its chord c, on a sphere of radius 1:
//     1 / a^2 = 1 / c^2 - 1 / 12 - c^2 / 240 - c^4 / 1951 - ...
// The last of those terms is stood in for by a slightly steeper third one, which leaves a ninth of
// it at worst.
#include "sums/tree/mercator.hpp"

#include <cmath>
#include <numbers>

#include "base/parallel.hpp"

namespace idwgrid::tree {
namespace {

constexpr double degree = std::numbers::pi / 180;

Bounds bounds_of_all(const Task& task) {
  return joined(task.sources.bounds(), task.targets.bounds());
}

/// No arc between two points or cells is longer, in radians.
double longest_arc(const Task& task) {
  const Bounds all = bounds_of_all(task);
  return std::sqrt(task.metric().squared_span(all, all)) / Metric::earth_radius;
}

/// The unit vector from the sphere's centre, after a 1.
std::array<double, 4> direction_of(const Metric& metric, Position at) {
  const double latitude = (metric.north() + at.y) * degree;
  const double radius = std::cos(latitude);
  return {1, radius * std::cos(at.x * degree), radius * std::sin(at.x * degree),
          std::sin(latitude)};
}

double mercator_y(double sine) {
  return std::log((1 + sine) / (1 - sine)) / (2 * degree);
}

}  // namespace

double on_map(const Metric& metric, double y) {
  return metric.is_sphere() ? mercator_y(std::sin((metric.north() + y) * degree)) : y;
}

double off_map(const Metric& metric, double y) {
  return metric.is_sphere() ? std::atan(std::sinh(y * degree)) / degree - metric.north() : y;
}

std::optional<double> mercator_error(const Task& task, double leaf_side) {
  const Metric& metric = task.metric();
  const Bounds all = bounds_of_all(task);
  const double edge = task.targets.grid()->cell().height / 2;
  // On a larger map, boxes would reach round the sphere.
  if (task.model.power != 2 || task.model.smoothing > 0 ||
      std::max(metric.north() + all.north + edge, -metric.north() - all.south) > 80 ||
      std::max(all.east - all.west, on_map(metric, all.north) - on_map(metric, all.south)) > 60) {
    return std::nullopt;
  }
  const double arc = longest_arc(task);
  const double side = leaf_side * degree;
  if (arc > 0.7) return std::nullopt;
  // What is left of the series; the difference's being taken at a leaf's middle; and its counting
  // the near points too, whose weights are already those of arcs.
  return std::pow(arc, 6) / 9000 + side * std::pow(arc, 3) / 120 + 8 * side * side / 12;
}

MercatorPoints::MercatorPoints(const PointList& points, double unit)
    : PointList(points.task()),
      points_(&points),
      scale_(std::pow(unit / Metric::earth_radius, 2)),
      slope_(1.0 / 240 + 0.9 * std::pow(longest_arc(task()), 2) / 1951),
      mapped_(points.size()) {
  const auto of_run = [&](std::size_t first, std::size_t last) {
    std::vector<double> moments(4 * task().channels());
    std::array<double, Sources::max_bands + 1> own{};
    for (std::size_t i = first; i < last; ++i) {
      const Position at = points.position(i)[0];
      const std::array<double, 4> direction = direction_of(task().metric(), at);
      mapped_[i] = {{at.x, mercator_y(direction[3])}, std::sqrt(1 - direction[3] * direction[3])};
      points.channels(i, own.data());
      for (std::size_t k = 0; k < moments.size(); ++k) moments[k] += own[k / 4] * direction[k % 4];
    }
    return moments;
  };
  moments_ = parallel_reduce(points.size(), task().engine.threads, of_run,
                             [](std::vector<double>& all, const std::vector<double>& next) {
                               for (std::size_t k = 0; k < all.size(); ++k) all[k] += next[k];
                             });
}

void MercatorPoints::channels(std::size_t point, double* channels) const {
  points_->channels(point, channels);
  for (std::size_t c = 0; c < task().channels(); ++c) channels[c] /= mapped_[point].radius;
}

double MercatorPoints::arcs_less_chords(Position target, std::size_t channel) const {
  const std::array<double, 4> direction = direction_of(task().metric(), target);
  const double* sums = &moments_[4 * channel];
  const double squared_chords =
      2 * (sums[0] - sums[1] * direction[1] - sums[2] * direction[2] - sums[3] * direction[3]);
  return -scale_ * (sums[0] / 12 + slope_ * squared_chords);
}

}  // namespace idwgrid::tree
