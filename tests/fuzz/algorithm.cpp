#include "fuzz/readers.hpp"
#include "fuzz/targets.hpp"
#include "gdal_grid/steps.hpp"

void idwgrid::fuzz::algorithm(std::string_view bytes) {
  const Model model = app::gdal_grid::parse_algorithm(bytes).model;
  require(std::isfinite(model.power) && model.power >= 0, "the power is usable");
  require(!model.radius || *model.radius > 0, "a radius has a length");
  require(model.min_points > 0, "a value needs a point");
  require(model.neighbors == 0 || model.min_points <= model.neighbors, "a cell can have a value");
}
