#include "jobs/empty_raster.hpp"

#include "io/gdal/raster_grid.hpp"

namespace idwgrid {
namespace {

bool meet(const Bounds& a, const Bounds& b) {
  return a.west <= b.east && b.west <= a.east && a.south <= b.north && b.south <= a.north;
}

/// The changes to the options in force that would let more cells have a value.
Prose looser(const Model& model) {
  Prose changes;
  const auto add = [&](const char* change, const OptionName& option) {
    changes.add(prose(changes.empty() ? "" : " or ", change, option));
  };
  if (model.radius) add("a larger ", "radius"_option);
  if (model.ellipse) add("a larger ", "ellipse"_option);
  if (model.min_points > 1) add("a smaller ", "min-points"_option);
  if (model.max_gap) add("a larger ", "max-gap"_option);
  return changes;
}

}  // namespace

Prose why_empty(const Interpolator& surface, const Grid& grid, bool masked) {
  const PointSet& points = surface.points();
  const Model& model = surface.model();
  const Bounds bounds = points.bounds();
  const std::string fact =
      message("no cell ", masked ? "within the mask " : "", "has a value: the grid covers ",
              edges_of(grid.extent()), " and the points ", edges_of(bounds));
  if (model.min_points > points.size()) {
    return prose(fact, "\nLower ", "min-points"_option, ": it is ", model.min_points,
                 ", and the number of points is ", points.size(), ".");
  }
  const Prose changes = looser(model);
  if (changes.empty()) return prose(fact);
  if (!meet(grid.extent(), bounds)) {
    return prose(fact, "\nThey don't overlap. Check the extent and the order of x and y, or try ",
                 changes, ".");
  }
  return prose(fact, "\nTry ", changes, ". Lengths are in the units of the coordinates.");
}

}  // namespace idwgrid
