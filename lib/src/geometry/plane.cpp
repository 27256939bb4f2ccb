#include "geometry/plane.hpp"

#include <cmath>
#include <numbers>

namespace idwgrid {

Position direction_at(double degrees) {
  const double rest = std::remainder(degrees, 90);
  const double radians = rest * std::numbers::pi / 180;
  Position direction = {std::cos(radians), std::sin(radians)};
  // A diagonal's two parts are equal, so that a lattice's diagonal lies exactly on it.
  if (std::abs(rest) == 45) direction.y = std::copysign(direction.x, rest);
  const auto quarters = std::lround(std::fmod(degrees - rest, 360) / 90 + 4) % 4;
  for (long turn = 0; turn < quarters; ++turn) direction = {-direction.y, direction.x};
  return direction;
}

}  // namespace idwgrid
