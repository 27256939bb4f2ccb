// Degrees as directions, which are interpolated as the two parts of a unit vector.
#pragma once

#include <cmath>
#include <numbers>

#include "geometry/plane.hpp"

namespace idwgrid {

/// The inverse of direction_at, from 0 up to 360, for a mean of unit vectors that may be off by
/// `error`. NaN where they cancel.
[[nodiscard]] inline double bearing_of(Position mean, double error = 1e-15) {
  // Well above what the default tolerance leaves of directions that cancel exactly.
  constexpr double shortest = 1e-4;
  if (!(std::hypot(mean.x, mean.y) > shortest)) return std::nan("");
  if (mean.y <= 0 && -mean.y <= error * mean.x) return 0;
  const double degrees = std::atan2(mean.y, mean.x) * (180 / std::numbers::pi);
  return degrees < 0 ? degrees + 360 : degrees;
}

}  // namespace idwgrid
