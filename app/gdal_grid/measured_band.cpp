#include "gdal_grid/measured_band.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/checks.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

double slack_of(const PointSet& points) {
  const auto [lowest, highest] = std::ranges::minmax(points.bands[0].values);
  return finest_tolerance * (highest - lowest);
}

Engine engine_for(const Algorithm& algorithm, Engine engine) {
  if (algorithm.measure == Measure::mean) engine.tolerance = finest_tolerance;
  return engine;
}

}  // namespace

MeasuredBand::MeasuredBand(PointSet points, const Algorithm& algorithm, const Grid& grid,
                           Engine engine)
    : algorithm_(algorithm),
      slack_(slack_of(points)),
      raster_(
          Interpolator(std::move(points), algorithm.model, engine_for(algorithm, std::move(engine)))
              .on(grid)) {}

std::span<double> MeasuredBand::read(const Window& window, const Progress& progress) {
  const std::size_t count = window.cells();
  cells_.resize(count * raster_.band_names().size());
  raster_.read(window, std::span(cells_), progress);
  const std::span values(cells_.data(), count);
  if (algorithm_.measure == Measure::mean) {
    // Means of whole numbers often end in exactly a half, which decides how they round.
    for (double& value : values) {
      const double half = std::round(2 * value) / 2;
      if (std::abs(value - half) <= slack_) value = half;
    }
  } else if (algorithm_.measure != Measure::weighted_mean) {
    // The value is NaN where there are too few points, but the statistics are not.
    for (std::size_t i = 0; i < count; ++i) {
      if (std::isnan(values[i]) && !algorithm_.counts_none) continue;
      const double first = cells_[count + i];
      values[i] = algorithm_.measure == Measure::range ? cells_[2 * count + i] - first : first;
    }
  }
  return values;
}

}  // namespace idwgrid::app::gdal_grid
