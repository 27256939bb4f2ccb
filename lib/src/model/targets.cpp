#include "model/targets.hpp"

#include <algorithm>
#include <cmath>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

double coincidence_radius_for(const Bounds& bounds, const Metric& metric) {
  if (metric.is_sphere()) return 1e-6;
  return 1e-15 * std::max({std::abs(bounds.west), std::abs(bounds.east), std::abs(bounds.south),
                           std::abs(bounds.north)});
}

void check_on_sphere(double south, double north, double width) {
  if (std::max(-south, north) > 90 + 1e-9 || width > 720) {
    throw UsageError(
        message("the locations, from latitude ", south, " to ", north, " and ", width,
                " degrees wide, don't fit the sphere\nGive them as longitude and latitude."));
  }
}

}  // namespace

Targets::Targets(const Grid& grid, const Window& part, const Metric& metric)
    : metric_(metric.from_latitude(grid.extent().north)), grid_(grid), whole_(part) {
  const Bounds extent = grid.extent();
  origin_ = {extent.west, extent.north};
  const Position first = position(part.column, part.row);
  const Position last = position(part.column + part.columns - 1, part.row + part.rows - 1);
  bounds_ = {first.x, last.y, last.x, first.y};
  middle_longitude_ = centre_of(bounds_).x;
  if (metric.is_sphere()) check_on_sphere(extent.north + last.y, extent.north + first.y, last.x);
  coincidence_radius_ = coincidence_radius_for(extent, metric);
  const double cell = std::min(grid.cell().width, grid.cell().height);
  if (cell <= (metric.is_sphere() ? 1e-10 : 4 * coincidence_radius_)) {
    throw UsageError(
        message("cells of ", cell, " are finer than the rounding of their coordinates"));
  }
}

Targets::Targets(const Places& places, const Metric& metric)
    : metric_(metric), places_(places), whole_{0, 0, places.x.size(), 1} {
  const std::size_t count = places.x.size();
  if (places.y.size() != count || (leave_out() && places.leave_out.size() != count)) {
    throw InputError("the places' arrays differ in length");
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (std::abs(places.x[i]) <= largest_coordinate &&
        std::abs(places.y[i]) <= largest_coordinate) {
      continue;
    }
    throw InputError(message("place ", i + 1, " lies at (", places.x[i], ", ", places.y[i],
                             "), and a coordinate must be within ", largest_coordinate, " of 0"));
  }
  if (count == 0) return;
  middle_longitude_ = std::remainder(places.x[0], 360);
  bounds_ = no_box;
  for (std::size_t i = 0; i < count; ++i) bounds_ = joined(bounds_, box_at(position(i, 0)));
  if (metric.is_sphere())
    check_on_sphere(bounds_.south, bounds_.north, bounds_.east - bounds_.west);
  coincidence_radius_ = coincidence_radius_for(bounds_, metric);
}

double Targets::in_turn(double longitude) const {
  const double from_middle = longitude - middle_longitude_;
  if (from_middle >= -180 && from_middle < 180) return longitude;
  const double turned = std::remainder(longitude, 360);
  return turned - 360 * std::floor((turned - middle_longitude_ + 180) / 360);
}

}  // namespace idwgrid
