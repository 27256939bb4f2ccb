#include "idwgrid/points.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "geometry/plane.hpp"
#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {

Bounds PointSet::bounds() const {
  if (x.empty() || y.empty()) throw InputError("there are no points");
  const auto around = [&](std::size_t count, const auto& counts) {
    Bounds box = no_box;
    for (std::size_t i = 0; i < std::min({x.size(), y.size(), count}); ++i) {
      if (counts(i)) box = joined(box, box_at({x[i], y[i]}));
    }
    return box;
  };
  const Bounds weighted =
      around(weights.size(), [&](std::size_t i) { return has_weight(*this, i); });
  return weighted.west <= weighted.east ? weighted
                                        : around(size(), [](std::size_t) { return true; });
}

bool has_any_value(const PointSet& points, const Band& band) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (takes_part(points, band, i)) return true;
  }
  return false;
}

bool has_any_value(const PointSet& points) {
  return std::ranges::any_of(points.bands,
                             [&](const Band& band) { return has_any_value(points, band); });
}

void check(const PointSet& points, unsigned threads) {
  if (points.size() > max_points) {
    throw InputError(message(points.size(), " points are past the limit of ", max_points));
  }
  if (points.y.size() != points.size()) {
    throw InputError(message("the points have ", points.size(), " x and ", points.y.size(), " y"));
  }
  const auto is_astray = [&](std::size_t i) {
    return !(std::abs(points.x[i]) <= largest_coordinate &&
             std::abs(points.y[i]) <= largest_coordinate);
  };
  if (const std::size_t i = parallel_find(points.size(), threads, is_astray); i < points.size()) {
    throw InputError(message("point ", i + 1, " lies at (", points.x[i], ", ", points.y[i],
                             "), and a coordinate must be within ", largest_coordinate, " of 0"));
  }
  if (!points.weights.empty() && points.weights.size() != points.size()) {
    throw InputError(
        message("there are ", points.weights.size(), " weights for ", points.size(), " points"));
  }
  if (!points.lines.empty() && points.lines.size() != points.size()) {
    throw InputError(
        message("there are ", points.lines.size(), " line parts for ", points.size(), " points"));
  }
  for (std::size_t i = 0; i < points.weights.size(); ++i) {
    const double weight = points.weights[i];
    if (is_weight(weight)) continue;
    throw InputError(message("point ", i + 1, " has the weight ", weight,
                             ", and a weight must be 0 or from 1e-50 to 1e50"));
  }
  for (const Band& band : points.bands) {
    if (band.values.size() != points.size()) {
      throw InputError(message("band \"", band.name, "\" has ", band.values.size(), " values for ",
                               points.size(), " points"));
    }
    const auto is_infinite = [&](std::size_t i) { return std::isinf(band.values[i]); };
    if (parallel_find(points.size(), threads, is_infinite) < points.size()) {
      throw InputError(message("band \"", band.name, "\" holds an infinite value"));
    }
  }
  if (!has_any_value(points))
    throw InputError(message("there is no point with a value",
                             points.weights.empty() ? "" : " and a weight above 0"));
}

}  // namespace idwgrid
