// A surface with steps around the engine. The points are thinned, then transformed, and then lose
// the covariate's part; the values that come out gain it again and are transformed back.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "idwgrid/validation.hpp"
#include "model/cell_source.hpp"
#include "model/steps.hpp"

namespace idwgrid {

/// "Heights" are the covariate's values, whatever it measures. They are empty where there is none.
struct Readings {
  /// The points as they were measured.
  Interpolator surface;
  /// Finite, for each point.
  std::vector<double> heights;
};

/// For a window's cells, row after row, with NaN where there is none.
using CellHeights = std::function<void(const Window&, std::span<double>)>;

[[nodiscard]] CellSource cells_of(const Raster& raster);

class SteppedSurface {
 public:
  /// Fits the gradients that `steps` lack. Throws as check(Steps) and check_values do.
  SteppedSurface(const Readings& readings, Steps steps, const Progress& progress = {});

  [[nodiscard]] const Interpolator& readings() const { return readings_; }
  /// With a gradient for each band, where there is a covariate.
  [[nodiscard]] const Steps& steps() const { return steps_; }
  /// What the engine is given, and what its bounds hold for.
  [[nodiscard]] const Interpolator& interpolated() const { return interpolated_; }

  /// The values and statistics of the readings, from the cells of interpolated().
  [[nodiscard]] CellSource restored_cells(const CellSource& cells,
                                          const CellHeights& heights) const;

  /// As Interpolator::at, for places that leave nothing out. Sets `plan`, where there are any.
  [[nodiscard]] std::vector<double> at(const Places& places, std::span<const double> heights,
                                       Plan& plan, const Progress& progress) const;

  /// As idwgrid::predict. A place leaves out one of the readings, before they are thinned; the
  /// gradients stay as they are. `readings` are those that this was made from.
  [[nodiscard]] std::vector<std::vector<double>> predict(const Readings& readings,
                                                         std::span<const Model> models,
                                                         const Places& places,
                                                         std::span<const double> heights,
                                                         const Progress& progress) const;

 private:
  /// Fills the value bands at the start of `values`, for `count` targets.
  template <typename Cell>
  void restore(std::span<const double> parts, std::span<const double> heights, std::size_t count,
               std::span<Cell> values) const;

  Interpolator readings_;
  Steps steps_;
  Interpolator interpolated_;
  /// The thinned readings, where the statistics can't come from interpolated_.
  std::optional<Interpolator> counted_;
  /// For each band, what a logarithm's rounding must not take a value beyond.
  std::vector<std::array<double, 2>> ranges_;
};

/// The readings' surface with, for each band, the power that gives the least cross-validated RMSE
/// among the thinned points, in the readings' unit. A gradient is fitted for each power. With
/// `pooled`, the model has one power, with the least RMSE over all the bands' readings.
[[nodiscard]] Interpolator with_best_powers(const Readings& readings, const Steps& steps,
                                            bool pooled, const Progress& progress,
                                            LeaveOut leave_out = LeaveOut::tracks);

}  // namespace idwgrid
