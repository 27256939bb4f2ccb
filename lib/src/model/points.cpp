#include "idwgrid/points.hpp"

#include <algorithm>
#include <cmath>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {

Bounds PointSet::bounds() const {
  if (x.empty() || y.empty()) throw InputError("there are no points");
  const auto [west, east] = std::ranges::minmax(x);
  const auto [south, north] = std::ranges::minmax(y);
  return {west, south, east, north};
}

void check(const PointSet& points) {
  if (points.size() > most_points) {
    throw InputError(message(points.size(), " points are past the limit of ", most_points));
  }
  if (points.y.size() != points.size()) {
    throw InputError(message("the points have ", points.size(), " x and ", points.y.size(), " y"));
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::abs(points.x[i]) <= largest_coordinate &&
        std::abs(points.y[i]) <= largest_coordinate) {
      continue;
    }
    throw InputError(message("point ", i + 1, " lies at (", points.x[i], ", ", points.y[i],
                             "), and a coordinate must be within ", largest_coordinate, " of 0"));
  }
  bool any_value = false;
  for (const Band& band : points.bands) {
    if (band.values.size() != points.size()) {
      throw InputError(message("band \"", band.name, "\" has ", band.values.size(), " values for ",
                               points.size(), " points"));
    }
    if (std::ranges::any_of(band.values, [](double z) { return std::isinf(z); })) {
      throw InputError(message("band \"", band.name, "\" holds an infinite value"));
    }
    any_value |= std::ranges::any_of(band.values, [](double z) { return !std::isnan(z); });
  }
  if (!any_value) throw InputError("there is no point with a value");
}

}  // namespace idwgrid
