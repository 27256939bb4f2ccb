// How well a model predicts points that it hasn't seen.
//
//   const std::vector<idwgrid::Model> models = {{.power = 1}, {.power = 2}};
//   const auto predicted = idwgrid::cross_validate(surface, models);
//   const double rmse = idwgrid::score(surface.points().bands[0].values, predicted[1]).rmse;
//
// Results have a vector for each model, laid out as Interpolator::at's, with no statistics. The
// surface gives the points and the engine. Models that differ only in their powers, smoothing,
// `neighbors` and `min_points` share one search for neighbours.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

[[nodiscard]] std::vector<std::vector<double>> predict(const Interpolator& surface,
                                                       std::span<const Model> models,
                                                       const Places& places,
                                                       const Progress& progress = {});

/// What is left out together with a point. A neighbour at its location, or beside it on its line,
/// would predict it far better than any cell of a map is predicted.
enum class LeaveOut {
  /// As `locations`, and also its whole track, where the points lie in rows.
  tracks,
  /// The other points at its location, and its whole line where PointSet::lines has one.
  locations,
  /// Nothing: plain leave-one-out.
  points,
};

struct Folds {
  /// The points are dealt at random into this many groups, and each is predicted from the others.
  /// 0 leaves out one point, location, line or track at a time.
  std::size_t count = 0;
  std::uint64_t seed = 1;
  LeaveOut leave_out = LeaveOut::tracks;
};

/// Each point's value as predicted without it, and without the points that go with it.
[[nodiscard]] std::vector<std::vector<double>> cross_validate(const Interpolator& surface,
                                                              std::span<const Model> models,
                                                              const Folds& folds = {},
                                                              const Progress& progress = {});

/// Over the pairs that have both values; NaN where there are none. An error, or residual, is the
/// observed value less the predicted one, and the bias is their mean.
struct Score {
  std::size_t count = 0;
  double rmse = 0;
  double mae = 0;
  double bias = 0;
};

[[nodiscard]] Score score(std::span<const double> observed, std::span<const double> predicted);

/// For each band, the power from 0 to 16, in hundredths, with the least RMSE in cross_validate
/// under the rest of the surface's model; for Model::band_powers. Every point that takes part
/// counts equally. A band whose error is the same at any power, or that has none, gets 2.
[[nodiscard]] std::vector<double> best_powers(const Interpolator& surface,
                                              const Progress& progress = {});

}  // namespace idwgrid
