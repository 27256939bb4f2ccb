// One band of the output: an algorithm's measure of one layer's points.
#pragma once

#include <span>
#include <vector>

#include "gdal_grid/algorithm.hpp"
#include "idwgrid/interpolator.hpp"

namespace idwgrid::app::gdal_grid {

class MeasuredBand {
 public:
  MeasuredBand(PointSet points, const Algorithm& algorithm, const Grid& grid, Engine engine);

  [[nodiscard]] const Raster& raster() const { return raster_; }

  /// Row after row, with NaN for a cell without a value. They last until the next call.
  [[nodiscard]] std::span<double> read(const Window& window, const Progress& progress);

 private:
  const Algorithm& algorithm_;
  /// How far a plain mean may be from the exact one.
  double slack_;
  Raster raster_;
  std::vector<double> cells_;
};

}  // namespace idwgrid::app::gdal_grid
