#include "model/longitudes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {

void check_degrees(const PointSet& points, const std::string& file, const Prose& remedy) {
  const auto fit = [](double longitude, double latitude) {
    return std::abs(longitude) <= 720 && std::abs(latitude) <= 90;
  };
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (fit(points.x[i], points.y[i])) continue;
    const Prose fault =
        prose(Location{file}, "the point (", points.x[i], ", ", points.y[i], ") has ",
              std::abs(points.y[i]) > 90 ? "a latitude beyond 90" : "a longitude beyond 720");
    if (std::ranges::equal(points.y, points.x, fit)) {
      throw InputError(prose(fault,
                             "\nLongitude and latitude seem swapped: x must be the longitude. ",
                             "Name the columns with ", "x"_option, " and ", "y"_option, "."));
    }
    if (std::ranges::equal(points.x, points.y, std::not_fn(fit))) {
      throw InputError(prose(fault, "\nThe coordinates seem projected, not degrees. ", remedy));
    }
    throw InputError(prose(fault, "\nOther points are in range, so this one may be mistyped. ",
                           "Correct it, or leave it out with ", "where"_option, "."));
  }
}

Bounds bounds_of_all(const std::vector<const PointSet*>& sets, bool on_sphere) {
  Bounds written{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const PointSet* points : sets) {
    const Bounds own = points->bounds();
    written = {std::min(written.west, own.west), std::min(written.south, own.south),
               std::max(written.east, own.east), std::max(written.north, own.north)};
  }
  if (!on_sphere || written.east - written.west <= 180) return written;

  // The westernmost and easternmost longitude in each whole degree from -180 on.
  std::array<std::optional<std::array<double, 2>>, 361> degrees;
  for (const PointSet* points : sets) {
    for (std::size_t i = 0; i < points->size(); ++i) {
      if (!has_weight(*points, i)) continue;
      const double longitude = std::remainder(points->x[i], 360);
      auto& ends = degrees[static_cast<std::size_t>(longitude + 180)];
      if (!ends) ends = {longitude, longitude};
      ends = {std::min((*ends)[0], longitude), std::max((*ends)[1], longitude)};
    }
  }
  std::vector<std::array<double, 2>> runs;
  for (const auto& ends : degrees) {
    if (ends) runs.push_back(*ends);
  }
  if (runs.empty()) return written;
  Bounds shortest{runs.front()[0], written.south, runs.back()[1], written.north};
  for (std::size_t i = 1; i < runs.size(); ++i) {
    if (runs[i - 1][1] + 360 - runs[i][0] >= shortest.east - shortest.west) continue;
    shortest.west = runs[i][0];
    shortest.east = runs[i - 1][1] + 360;
  }
  // Points all round the world keep the map that they were written for.
  constexpr double wide_gap = 60;
  const double span = shortest.east - shortest.west;
  const double written_span = written.east - written.west;
  const bool is_better =
      span < written_span - 1e-9 && (span <= 360 - wide_gap || written_span > 360);
  return is_better ? shortest : written;
}

}  // namespace idwgrid
