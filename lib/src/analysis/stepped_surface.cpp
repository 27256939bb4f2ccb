#include "analysis/stepped_surface.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/pooled_score.hpp"
#include "analysis/predictor.hpp"
#include "analysis/stand_ins.hpp"
#include "analysis/thinning.hpp"
#include "analysis/value_steps.hpp"
#include "base/parallel.hpp"
#include "engine/computation.hpp"
#include "idwgrid/validation.hpp"
#include "model/lines.hpp"

namespace idwgrid {
namespace {

Thinning thinning_of(const PointSet& points, const Interpolator& readings, const Steps& steps) {
  return {points, steps, is_on_sphere(readings.model().distance, points.geographic),
          readings.engine().threads};
}

/// The readings, and then their heights.
PointSet all_parts(const Readings& readings, const Steps& steps) {
  const PointSet& points = readings.surface.points();
  return steps.has_covariate() ? with_heights(points, readings.heights) : points;
}

PointSet thinned_parts(const Readings& readings, const Steps& steps) {
  const Interpolator& surface = readings.surface;
  check(steps, surface.model());
  check_values(surface.points(), steps.transform);
  if (steps.thin == 0) return all_parts(readings, steps);
  if (!steps.has_covariate()) return thinning_of(surface.points(), surface, steps).medians();
  const PointSet parts = all_parts(readings, steps);
  return thinning_of(parts, surface, steps).medians();
}

/// The readings' model, for `count` parts of their bands.
Model model_of_parts(Model model, const Steps& steps, std::size_t count) {
  if (!steps.changes_values()) return model;
  model.statistics.clear();
  const std::vector<double> powers = model.band_powers;
  for (std::size_t part = powers.size(); !powers.empty() && part < count; ++part)
    model.band_powers.push_back(powers[part % powers.size()]);
  for (Fixed& fixed : model.fixed) fixed.value = std::log(fixed.value);
  return model;
}

Interpolator surface_of_parts(PointSet parts, const Interpolator& readings, const Steps& steps) {
  const Model model = model_of_parts(readings.model(), steps, parts.bands.size());
  return Interpolator(std::move(parts), model, readings.engine());
}

/// `predicted` has every part.
double gradient_of(const Interpolator& parts, std::size_t band, std::span<const double> predicted) {
  const PointSet& points = parts.points();
  const std::size_t second = points.bands.size() / 2 + band;
  const auto of = [&](std::size_t part) {
    return predicted.subspan(part * points.size(), points.size());
  };
  return best_gradient(points.bands[band].values, of(band), points.bands[second].values, of(second),
                       parts.engine().tolerance);
}

/// Readings at one location would predict each other at any gradient, so they count as one.
std::vector<double> fitted_gradients(PointSet all, const Interpolator& readings, const Steps& steps,
                                     const Progress& progress) {
  const Interpolator parts = surface_of_parts(
      merge_duplicates(std::move(all), Duplicates::mean, readings.engine().threads), readings,
      steps);
  const PointSet& points = parts.points();
  const std::vector<std::size_t> itself = each_point(points);
  std::vector<double> predicted =
      Predictor(parts, {points.x, points.y, itself}, false).values(parts.model(), progress);
  drop_weightless(points, predicted);
  std::vector<double> gradients(points.bands.size() / 2);
  for (std::size_t band = 0; band < gradients.size(); ++band)
    gradients[band] = gradient_of(parts, band, predicted);
  return gradients;
}

}  // namespace

CellSource cells_of(const Raster& raster) {
  return {raster.grid(), raster.band_names(),
          [raster](const Window& window, CellSpan cells, const Progress& progress) {
            std::visit([&](auto typed) { raster.read(window, typed, progress); }, cells);
          }};
}

SteppedSurface::SteppedSurface(const Readings& readings, Steps steps, const Progress& progress)
    : readings_(readings.surface), steps_(std::move(steps)), interpolated_(readings_) {
  if (steps_.thin == 0 && !steps_.changes_values()) return;
  const Model& model = readings_.model();
  const std::size_t bands = readings_.points().bands.size();
  PointSet points = thinned_parts(readings, steps_);
  if (steps_.changes_values() && !model.statistics.empty()) {
    PointSet own = points;
    own.bands.resize(bands);
    counted_.emplace(std::move(own), model, readings_.engine());
  }
  if (steps_.transform == Transform::log && !steps_.has_covariate()) {
    for (std::size_t band = 0; band < bands; ++band)
      ranges_.push_back(value_range(readings_.points(), band, model));
  }
  points.bands = transformed(std::move(points.bands), bands, steps_.transform);
  if (steps_.fits_gradients())
    steps_.gradients = fitted_gradients(points, readings_, steps_, progress);
  if (steps_.has_covariate()) steps_.gradients.resize(bands, double{steps_.gradients.front()});
  points.bands = detrended(std::move(points.bands), steps_.gradients);
  interpolated_ = surface_of_parts(std::move(points), readings_, steps_);
}

template <typename Cell>
void SteppedSurface::restore(std::span<const double> parts, std::span<const double> heights,
                             std::size_t count, std::span<Cell> values) const {
  const std::size_t bands = readings_.points().bands.size();
  const bool is_bearing = steps_.transform == Transform::bearing;
  const Engine& engine = readings_.engine();
  parallel_for(count, 1U << 14U, engine.threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t band = 0; band < bands; ++band) {
      for (std::size_t i = first; i < last; ++i) {
        double second = is_bearing ? parts[(bands + band) * count + i] : 0;
        if (steps_.has_covariate()) second = steps_.gradients[band] * heights[i];
        double value =
            restored(parts[band * count + i], second, steps_.transform, engine.tolerance);
        if (!ranges_.empty() && !std::isnan(value))
          value = std::clamp(value, ranges_[band][0], ranges_[band][1]);
        const auto cell = static_cast<Cell>(value);
        values[band * count + i] = is_bearing && cell == 360 ? 0 : cell;
      }
    }
  });
}

CellSource SteppedSurface::restored_cells(const CellSource& cells,
                                          const CellHeights& heights) const {
  if (!steps_.changes_values()) return cells;
  std::optional<Raster> statistics;
  if (counted_) statistics = counted_->on(cells.grid);
  const auto read = [*this, cells, heights, statistics](const Window& window, CellSpan into,
                                                        const Progress& progress) {
    const std::size_t stages = statistics ? 2 : 1;
    // In double, since the way back may magnify a float's rounding.
    std::vector<double> parts(window.cells() * cells.band_names.size());
    cells.read(window, std::span(parts), part_of(progress, 0, 1, stages));
    std::vector<double> found(steps_.has_covariate() ? window.cells() : 0);
    if (!found.empty()) heights(window, found);
    const auto fill = [&]<typename Cell>(std::span<Cell> values) {
      if (statistics) statistics->read(window, values, part_of(progress, 1, 1, stages));
      restore(parts, found, window.cells(), values);
    };
    std::visit(fill, into);
  };
  // The parts and the heights, each as two bands of floats.
  return {cells.grid, band_names_of(readings_), read,
          2 * (cells.scratch_bands + cells.band_names.size() + 1)};
}

std::vector<double> SteppedSurface::at(const Places& places, std::span<const double> heights,
                                       Plan& plan, const Progress& progress) const {
  const Targets targets(places, Metric(readings_.model(), readings_.points()));
  if (targets.size() == 0) return {};
  const Computation computation(interpolated_, targets);
  std::vector<double> parts = computation.read_all(progress);
  plan = computation.plan();
  if (!steps_.changes_values()) return parts;
  std::vector<double> values =
      counted_ ? counted_->at(places, progress)
               : std::vector<double>(targets.size() * readings_.points().bands.size());
  restore(parts, heights, targets.size(), std::span(values));
  return values;
}

std::vector<std::vector<double>> SteppedSurface::predict(const Readings& readings,
                                                         std::span<const Model> models,
                                                         const Places& places,
                                                         std::span<const double> heights,
                                                         const Progress& progress) const {
  const std::size_t bands = readings_.points().bands.size();
  std::vector<Model> own;
  for (const Model& model : models) {
    own.push_back(model_of_parts(model, steps_, interpolated_.points().bands.size()));
    own.back().statistics.clear();
  }
  std::vector<std::vector<double>> results;
  if (steps_.thin == 0 || places.leave_out.empty()) {
    results = idwgrid::predict(interpolated_, own, places, progress);
  } else {
    const PointSet parts = all_parts(readings, steps_);
    const Thinning thinning = thinning_of(parts, readings_, steps_);
    PointSet stand_ins = thinning.medians_of_others();
    stand_ins.bands = detrended(transformed(std::move(stand_ins.bands), bands, steps_.transform),
                                steps_.gradients);
    const std::vector<std::size_t> blocks = thinning.blocks();
    std::vector<std::size_t> left_out;
    for (const std::size_t point : places.leave_out) left_out.push_back(blocks[point]);
    for (const Model& model : own) {
      results.push_back(values_with_stand_ins(
          interpolated_.with(model, interpolated_.engine()), {places.x, places.y, left_out},
          stand_ins, places.leave_out, part_of(progress, results.size(), 1, own.size())));
    }
  }
  for (std::size_t i = 0; steps_.changes_values() && i < results.size(); ++i) {
    std::vector<double> values(bands * places.x.size());
    restore(results[i], heights, places.x.size(), std::span(values));
    results[i] = std::move(values);
  }
  return results;
}

Interpolator with_best_powers(const Readings& readings, const Steps& steps, bool pooled,
                              const Progress& progress, LeaveOut leave_out) {
  const Interpolator& surface = readings.surface;
  const std::size_t bands = surface.points().bands.size();
  Model model = surface.model();
  if (steps == Steps{} && !pooled && leave_out == LeaveOut::tracks) {
    model.band_powers = best_powers(surface, progress);
    return surface.with(model, surface.engine());
  }
  PointSet points = thinned_parts(readings, steps);
  const std::vector<Band> observed = points.bands;
  points.bands = transformed(std::move(points.bands), bands, steps.transform);
  const std::size_t count = points.size();
  const Interpolator parts = surface_of_parts(std::move(points), surface, steps);

  const auto score_of = [&](std::size_t band, std::span<const double> predicted) {
    double gradient = steps.gradients.empty() ? 0 : steps.gradients[band % steps.gradients.size()];
    if (steps.fits_gradients()) gradient = gradient_of(parts, band, predicted);
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      double second = predicted.size() > bands * count ? predicted[(bands + band) * count + i] : 0;
      if (steps.has_covariate()) second = gradient * (observed[bands + band].values[i] - second);
      values[i] = restored(predicted[band * count + i], second, steps.transform, 0);
    }
    return score(observed[band].values, values, steps.transform);
  };
  const auto error_of = [&](std::size_t band, std::span<const double> predicted) {
    if (!pooled) return score_of(band, predicted).rmse;
    std::vector<Score> scores(bands);
    for (std::size_t i = 0; i < bands; ++i) scores[i] = score_of(i, predicted);
    return pooled_score(scores).rmse;
  };
  model.band_powers = search_powers(parts, pooled ? 1 : bands, error_of, leave_out, progress);
  if (pooled) model.power = std::exchange(model.band_powers, {}).front();
  return surface.with(model, surface.engine());
}

}  // namespace idwgrid
