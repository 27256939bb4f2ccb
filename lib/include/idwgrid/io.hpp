// Points from files, and rasters to files. Link idwgrid::io.
//
//   const auto points = idwgrid::read_points("survey.csv", {.values = {"depth"}});
//   const auto grid = idwgrid::Grid::covering(points.bounds(), 0.5);
//   idwgrid::write_raster("depth.tif", idwgrid::Interpolator(points), grid);
#pragma once

#include "idwgrid/io/read.hpp"
#include "idwgrid/io/write.hpp"
