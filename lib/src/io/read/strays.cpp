#include "io/read/strays.hpp"

#include <algorithm>
#include <cmath>

#include "io/gdal/raster_grid.hpp"
#include "model/checks.hpp"
#include "model/longitudes.hpp"
#include "model/plane.hpp"

namespace idwgrid {
namespace {

struct Strays {
  std::size_t count = 0;
  /// How many there are, and where.
  std::string text;
  /// Of the other points.
  Bounds rest;
};

constexpr Bounds nowhere{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

void widen(Bounds& box, double x, double y) {
  box = {std::min(box.west, x), std::min(box.south, y), std::max(box.east, x),
         std::max(box.north, y)};
}

/// A stray lies far outside the box of the points nearest to the median: nine tenths of many, or
/// two thirds of a few.
Strays strays_among(const PointSet& points) {
  std::vector<std::size_t> sample = spread_indices(points.size(), 1000);
  std::erase_if(sample, [&](std::size_t i) { return !has_weight(points, i); });
  if (sample.size() < 4) return {};
  const auto median = [&](const std::vector<double>& axis) {
    std::ranges::sort(sample, {}, [&](std::size_t i) { return axis[i]; });
    return axis[sample[sample.size() / 2]];
  };
  const double x = median(points.x);
  const double y = median(points.y);
  const auto x_of = [&](std::size_t i) {
    return points.geographic && std::abs(points.x[i] - x) > 180 ? turned_towards(points.x[i], x)
                                                                : points.x[i];
  };
  const auto distance = [&](std::size_t i) {
    return std::max(std::abs(x_of(i) - x), std::abs(points.y[i] - y));
  };
  std::ranges::sort(sample, {}, distance);
  const bool are_few = sample.size() < 20;
  sample.resize(sample.size() - sample.size() / (are_few ? 3 : 10));
  Bounds core = nowhere;
  for (const std::size_t i : sample) widen(core, x_of(i), points.y[i]);
  const double reach = (are_few ? 10 : 20) * longer_side(core);
  if (reach == 0) return {};

  Strays strays{.rest = nowhere};
  std::size_t first = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (distance(i) > reach && has_weight(points, i) && strays.count++ == 0) first = i;
  }
  if (strays.count == 0) return {};
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (distance(i) <= reach && has_weight(points, i)) widen(strays.rest, x_of(i), points.y[i]);
  }
  const bool is_one = strays.count == 1;
  strays.text = message(strays.count, is_one ? " point lies" : " points lie",
                        " far from the rest, ", is_one ? "at (" : "such as (", points.x[first],
                        ", ", points.y[first], "), while most are near (", x, ", ", y, ")");
  return strays;
}

/// With a margin, so that points along a line have an area too.
Prose extent_around(const Bounds& box) {
  const double step = std::pow(10, std::floor(std::log10(longer_side(box))) - 1);
  const auto edge = [&](double at, double outwards) {
    return (std::round(at / step) + outwards) * step;
  };
  return prose(
      "extent"_option, '=',
      edges_of({edge(box.west, -1), edge(box.south, -1), edge(box.east, 1), edge(box.north, 1)}));
}

}  // namespace

std::vector<std::size_t> spread_indices(std::size_t size, std::size_t count) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < std::min(size, count); ++i) {
    const double share = std::fmod(static_cast<double>(i) * 0.6180339887498949, 1.0);
    indices.push_back(size <= count ? i
                                    : static_cast<std::size_t>(share * static_cast<double>(size)));
  }
  return indices;
}

void warn_of_strays(const PointSet& points, std::vector<Prose>& warnings) {
  const Strays strays = strays_among(points);
  if (strays.count == 0) return;
  warnings.push_back(
      prose(strays.text, "\nThe default extent covers them all. Leave strays out with ",
            "where"_option, ", or map the rest with ", extent_around(strays.rest), "."));
}

void refuse_grid_of_strays(const PointSet& points, const Grid& grid) {
  // 400 MB in single precision.
  constexpr std::size_t huge = 100'000'000;
  if (grid.whole().cells() < huge) return;
  const Strays strays = strays_among(points);
  if (strays.count == 0 || strays.count > std::max<std::size_t>(6, points.size() / 100)) return;
  throw InputError(prose(strays.text, ", so the raster would have ", grid.columns(), " x ",
                         grid.rows(), " cells\nLeave strays out with ", "where"_option,
                         ", or map the rest with ", extent_around(strays.rest),
                         ". To map them all, pass ", "extent"_option, '=', edges_of(grid.extent()),
                         "."));
}

}  // namespace idwgrid
