// The grid and the CRS of an existing raster.
#pragma once

#include <gdal.h>

#include <array>
#include <optional>
#include <string>

#include "idwgrid/grid.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid {

struct RasterGrid {
  Grid grid;
  Crs crs;
};

/// For messages, as the option "extent" takes them.
[[nodiscard]] std::string edges_of(const Bounds& bounds);

/// Nothing where `transform` is rotated or flipped.
[[nodiscard]] std::optional<Grid> north_up_grid(GDALDatasetH raster,
                                                const std::array<double, 6>& transform);

/// Throws InputError unless `file` is a north-up raster.
[[nodiscard]] RasterGrid grid_of_raster(const std::string& file);

}  // namespace idwgrid
