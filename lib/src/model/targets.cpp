#include "model/targets.hpp"

#include <algorithm>
#include <cmath>

#include "model/checks.hpp"

namespace idwgrid {
namespace {

double coordinate_rounding(const Bounds& bounds) {
  return 1e-15 * std::max({std::abs(bounds.west), std::abs(bounds.east), std::abs(bounds.south),
                           std::abs(bounds.north)});
}

}  // namespace

Targets::Targets(const Grid& grid) : grid_(grid) {
  const Bounds extent = grid.extent();
  origin_ = {extent.west, extent.north};
  const Position first = position(0, 0);
  const Position last = position(grid.columns() - 1, grid.rows() - 1);
  bounds_ = {first.x, last.y, last.x, first.y};
  contact_radius_ = coordinate_rounding(extent);
  const double cell = std::min(grid.cell().width, grid.cell().height);
  if (cell <= 4 * contact_radius_) {
    throw UsageError(
        message("cells of ", cell, " are finer than the rounding of their coordinates"));
  }
}

Targets::Targets(const Places& places) : places_(places) {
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
  const auto [west, east] = std::ranges::minmax(places.x);
  const auto [south, north] = std::ranges::minmax(places.y);
  bounds_ = {west, south, east, north};
  contact_radius_ = coordinate_rounding(bounds_);
}

Window Targets::whole() const {
  return grid_ ? grid_->whole() : Window{0, 0, places_.x.size(), 1};
}

}  // namespace idwgrid
