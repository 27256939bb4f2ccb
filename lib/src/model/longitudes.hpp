// Points in degrees.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/points.hpp"

namespace idwgrid {

/// `longitude`, written in the turn nearest to `other`.
[[nodiscard]] inline double turned_towards(double longitude, double other) {
  return longitude + 360 * std::round((other - longitude) / 360);
}

/// Throws InputError for a point that is no longitude and latitude, with `file`, the likely cause,
/// and `remedy` where that is a wrong CRS.
void check_degrees(const PointSet& points, const std::string& file, const Prose& remedy);

/// The bounds of all the sets together, without points of weight 0. On the sphere they go the short
/// way round where the longitudes as written enclose a wide gap: 179 and -179 give 179 to 181, and
/// 1 and 359 give -1 to 1.
[[nodiscard]] Bounds bounds_of_all(const std::vector<const PointSet*>& sets, bool on_sphere);

}  // namespace idwgrid
