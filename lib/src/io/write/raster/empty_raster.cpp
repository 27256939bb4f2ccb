#include "io/write/raster/empty_raster.hpp"

#include "model/checks.hpp"

namespace idwgrid {
namespace {

bool meet(const Bounds& a, const Bounds& b) {
  return a.west <= b.east && b.west <= a.east && a.south <= b.north && b.south <= a.north;
}

/// The changes to the options in force that would let more cells have a value.
std::string looser(const Model& model) {
  std::string changes;
  const auto add = [&](const char* change) {
    changes += message(changes.empty() ? "" : " or ", change);
  };
  if (model.radius) add("a larger --radius");
  if (model.ellipse) add("a larger --ellipse");
  if (model.min_points > 1) add("a smaller --min-points");
  if (model.max_gap) add("a larger --max-gap");
  return changes;
}

}  // namespace

std::string edges_of(const Bounds& bounds) {
  return message(bounds.west, ",", bounds.south, ",", bounds.east, ",", bounds.north);
}

std::string why_empty(const Interpolator& surface, const Grid& grid, bool masked) {
  const PointSet& points = surface.points();
  const Model& model = surface.model();
  const Bounds bounds = points.bounds();
  const std::string fact =
      message("no cell ", masked ? "within the mask " : "", "has a value: the grid covers ",
              edges_of(grid.extent()), " and the points ", edges_of(bounds));
  if (model.min_points > points.size()) {
    return message(fact, "\nLower --min-points: it is ", model.min_points,
                   ", and the number of points is ", points.size(), ".");
  }
  const std::string changes = looser(model);
  if (changes.empty()) return fact;
  if (!meet(grid.extent(), bounds)) {
    return message(fact, "\nThey don't overlap. Check the extent and the order of x and y, or try ",
                   changes, ".");
  }
  return message(fact, "\nTry ", changes, ". Lengths are in the units of the coordinates.");
}

}  // namespace idwgrid
