// The grid and the CRS of an existing raster.
#pragma once

#include <string>

#include "idwgrid/grid.hpp"
#include "io/crs.hpp"

namespace idwgrid {

struct RasterGrid {
  Grid grid;
  Crs crs;
};

/// Throws InputError unless `file` is a north-up raster.
[[nodiscard]] RasterGrid grid_of_raster(const std::string& file);

}  // namespace idwgrid
