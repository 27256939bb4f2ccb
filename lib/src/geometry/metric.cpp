#include "geometry/metric.hpp"

#include <array>
#include <numbers>

#include "base/message.hpp"
#include "idwgrid/errors.hpp"

namespace idwgrid {
namespace {

constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double metres_per_degree = Metric::earth_radius * radians_per_degree;
/// Covers the rounding in a bound and in the distances that it bounds.
constexpr double bound_slack = 1e-12;

/// A polynomial's coefficients, from 1 on, where each is `ratio(k)` times the one before.
template <std::size_t Terms, typename Ratio>
constexpr std::array<double, Terms> series_of(Ratio ratio) {
  std::array<double, Terms> terms = {1};
  for (std::size_t k = 1; k < Terms; ++k) terms[k] = terms[k - 1] * ratio(static_cast<double>(k));
  return terms;
}

template <std::size_t Terms>
double sum_series(const std::array<double, Terms>& terms, double x) {
  double sum = terms[Terms - 1];
  for (std::size_t k = Terms - 1; k-- > 0;) sum = sum * x + terms[k];
  return sum;
}

/// Up to 90 degrees either way. Several times as fast as std::sin.
double sine(double degrees) {
  constexpr auto terms = series_of<11>([](double k) { return -1 / (2 * k * (2 * k + 1)); });
  const double x = degrees * radians_per_degree;
  return x * sum_series(terms, x * x);
}

/// By the haversine formula, from the differences in degrees and the product of the parallels.
double squared_arc(double east, double north, double parallels) {
  const double across = sine(east / 2);
  const double down = sine(north / 2);
  const double h = std::clamp(down * down + parallels * (across * across), 0.0, 1.0);
  constexpr auto terms = series_of<8>([](double k) { return 2 * k * k / ((k + 1) * (2 * k + 1)); });
  const double half = h < 0.01 ? h * sum_series(terms, h) : std::pow(std::asin(std::sqrt(h)), 2);
  return 4 * Metric::earth_radius * Metric::earth_radius * half;
}

/// Every offset from a position in `a` to one in `b`.
Bounds offsets_between(const Bounds& a, const Bounds& b) {
  return {b.west - a.east, b.south - a.north, b.east - a.west, b.north - a.south};
}

}  // namespace

Metric::Metric(const Model& model, const PointSet& points) {
  if (model.distance == Distance::sphere ||
      (model.distance == Distance::automatic && points.geographic)) {
    kind_ = Kind::sphere;
    if (model.anisotropy) {
      throw UsageError(prose("anisotropy"_option,
                             " needs planar distances\nProject the points with ", "to-crs"_option,
                             "."));
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (std::abs(points.y[i]) <= 90 || (!points.weights.empty() && points.weights[i] == 0))
        continue;
      throw InputError(message("point ", i + 1, " has the latitude ", points.y[i],
                               "\nDistances on the sphere need x as longitude and y as latitude."));
    }
  } else if (model.anisotropy && model.anisotropy->ratio != 1) {
    kind_ = Kind::stretched;
    axis_ = direction_at(model.anisotropy->angle);
    per_ratio_ = 1 / model.anisotropy->ratio;
    const double x = std::hypot(axis_.x * per_ratio_, axis_.y);
    stretch_ = {x, axis_.x * axis_.y * (per_ratio_ * per_ratio_ - 1) / x, per_ratio_ / x};
  }
}

Metric Metric::from_latitude(double north) const {
  Metric moved = *this;
  moved.north_ = north;
  return moved;
}

double Metric::parallel(double y) const {
  return sine(90 - std::abs(north_ + y));
}

double Metric::least_parallel(const Bounds& box) const {
  return std::max(0.0, parallel(north_ + centre_of(box).y > 0 ? box.north : box.south));
}

double Metric::greatest_parallel(const Bounds& box) const {
  return std::max(0.0, parallel(std::clamp(-north_, box.south, box.north)));
}

double Metric::squared(Position offset, double from_y, double to_y) const {
  if (is_sphere()) {
    constexpr double half_way = 180 * metres_per_degree;
    const double east = offset.x + turn(0, offset.x);
    const double parallels = parallel(from_y) * parallel(to_y);
    const double arc = squared_arc(east, offset.y, parallels);
    if (arc < half_way * half_way / 2) return arc;
    // The haversine loses half its digits at the antipode, so measure from there.
    const double rest =
        squared_arc(180 - std::abs(east), (north_ + from_y) + (north_ + to_y), parallels);
    return std::pow(half_way - std::sqrt(rest), 2);
  }
  const double along = (axis_.x * offset.x + axis_.y * offset.y) * per_ratio_;
  const double across = axis_.x * offset.y - axis_.y * offset.x;
  return along * along + across * across;
}

Position Metric::heading(Position from, Position to) const {
  const Position offset = offset_between(from, to);
  if (!is_sphere()) return offset;
  const Position flat = {(offset.x + turn(0, offset.x)) * std::max(0.0, parallel(from.y)),
                         offset.y};
  const double length = squared_distance({}, flat);
  const double scale = length > 0 ? std::sqrt(squared(from, to) / length) : 0;
  return {flat.x * scale, flat.y * scale};
}

Position Metric::offset(Position from, Position to, double squared) const {
  const Position plain = offset_between(from, to);
  if (!is_sphere()) return {stretch_.x * plain.x + stretch_.shear * plain.y, stretch_.y * plain.y};
  // In the direction in which the great circle sets out, which holds at the poles too.
  const double half_east = (plain.x + turn(from.x, to.x)) / 2;
  const double across = 2 * parallel(to.y) * sine(half_east);
  const Position flat = {across * sine(90 - std::abs(half_east)),
                         2 * sine(plain.y / 2) * sine(90 - std::abs(plain.y / 2)) +
                             across * sine(half_east) * sine(north_ + from.y)};
  const double length = squared_distance({}, flat);
  const double scale = length > 0 ? std::sqrt(squared / length) : 0;
  return {flat.x * scale, flat.y * scale};
}

Bounds Metric::headings(Position from, const Bounds& box) const {
  Bounds offsets = offsets_between(box_at(from), box);
  if (!is_sphere()) return offsets;
  const double radius = std::max(0.0, parallel(from.y));
  const auto wrapped = [&](double east) { return east + turn(0, east); };
  const bool is_cut =
      offsets.east - offsets.west >= 180 || wrapped(offsets.west) > wrapped(offsets.east);
  const double slack = bound_slack * std::sqrt(idwgrid::squared_gap({}, offsets));
  return {(is_cut ? -180 - degree_rounding : wrapped(offsets.west)) * radius - slack,
          offsets.south - slack, (is_cut ? 180 : wrapped(offsets.east)) * radius + slack,
          offsets.north + slack};
}

double Metric::other_gap(const Bounds& a, const Bounds& b) const {
  const Bounds offsets = offsets_between(a, b);
  const Position nearest = {std::clamp(0.0, offsets.west, offsets.east),
                            std::clamp(0.0, offsets.south, offsets.north)};
  if (is_sphere()) {
    const auto to_turn = [&](double turn) {
      return std::abs(std::clamp(turn, offsets.west, offsets.east) - turn);
    };
    const double east = std::min({to_turn(-360), to_turn(0), to_turn(360), 180.0});
    // Near the antipode, rounding in the haversine is magnified.
    return squared_arc(east, nearest.y, least_parallel(a) * least_parallel(b)) * (1 - 1e-7);
  }
  // The least lies on one of the two sides that face 0, where the quadratic along it is lowest.
  const Stretch map = stretch();
  const double x = -map.shear * nearest.y / map.x;
  const double y = -map.x * map.shear * nearest.x / (map.shear * map.shear + map.y * map.y);
  return (1 - bound_slack) *
         std::min(squared({nearest.x, std::clamp(y, offsets.south, offsets.north)}, 0, 0),
                  squared({std::clamp(x, offsets.west, offsets.east), nearest.y}, 0, 0));
}

double Metric::squared_span(const Bounds& a, const Bounds& b) const {
  const auto [west, south, east, north] = offsets_between(a, b);
  if (is_sphere()) {
    return (1 + 1e-7) * squared_arc(std::min(std::max(-west, east), 180.0),
                                    std::min(std::max(-south, north), 180.0),
                                    greatest_parallel(a) * greatest_parallel(b));
  }
  return (1 + bound_slack) * std::max({squared({west, south}, 0, 0), squared({west, north}, 0, 0),
                                       squared({east, south}, 0, 0), squared({east, north}, 0, 0)});
}

double Metric::frame_radius(const Bounds& box, double distance) const {
  if (!is_sphere()) return distance / least_stretch();
  const double degrees = distance / metres_per_degree;
  const double narrowest =
      degrees < 90 ? least_parallel({0, box.south - degrees, 0, box.north + degrees}) : 0;
  return narrowest > 0 ? degrees / narrowest : HUGE_VAL;
}

Position Metric::sides(const Bounds& box) const {
  const Position size = {box.east - box.west, box.north - box.south};
  if (is_planar()) return size;
  if (is_sphere())
    return {size.x * greatest_parallel(box) * metres_per_degree, size.y * metres_per_degree};
  return {std::sqrt(squared({size.x, 0}, 0, 0)), std::sqrt(squared({0, size.y}, 0, 0))};
}

}  // namespace idwgrid
