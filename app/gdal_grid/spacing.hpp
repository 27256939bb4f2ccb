// average_distance_pts: the mean distance between the points in each cell's ellipse.
#pragma once

#include <vector>

#include "idwgrid/model.hpp"
#include "model/cell_source.hpp"

namespace idwgrid::app::gdal_grid {

/// A band for each layer. As in gdal_grid, `min_points` counts a cell's pairs of points.
[[nodiscard]] CellSource mean_spacing(std::vector<PointSet> layers, const Model& model,
                                      const Grid& grid, unsigned threads);

}  // namespace idwgrid::app::gdal_grid
