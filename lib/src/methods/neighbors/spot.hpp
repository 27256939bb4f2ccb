// Positions in space, where a chord of the sphere is a plain distance.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "model/metric.hpp"

namespace idwgrid::neighbors {

/// On a sphere whose diameter is 1, or else in the plane.
using Spot = std::array<double, 3>;

/// Keeps its sine and cosine for as long as it stays the same.
struct Angle {
  const Angle& set(double next) {
    const double radians = next * (std::numbers::pi / 180);
    if (next != degrees) *this = {next, std::cos(radians), std::sin(radians)};
    return *this;
  }

  double degrees = 0;
  double cosine = 1;
  double sine = 0;
};

[[nodiscard]] inline Spot spot_of(const Angle& longitude, const Angle& latitude) {
  return {latitude.cosine * longitude.cosine / 2, latitude.cosine * longitude.sine / 2,
          latitude.sine / 2};
}

[[nodiscard]] inline Spot spot_of(Position position, const Metric& metric) {
  if (!metric.is_sphere()) return {position.x, position.y, 0};
  return spot_of(Angle().set(position.x), Angle().set(metric.north() + position.y));
}

}  // namespace idwgrid::neighbors
