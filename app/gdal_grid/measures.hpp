// The output's bands: an algorithm's measure of each layer's points.
#pragma once

#include <vector>

#include "gdal_grid/algorithm.hpp"
#include "model/cell_source.hpp"

namespace idwgrid::app::gdal_grid {

/// Adds a line about each layer to `summary`.
[[nodiscard]] CellSource measured(std::vector<PointSet> layers, const Algorithm& algorithm,
                                  const Grid& grid, Engine engine, std::string& summary);

}  // namespace idwgrid::app::gdal_grid
