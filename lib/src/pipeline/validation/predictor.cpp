#include "pipeline/validation/predictor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/progress.hpp"
#include "model/estimator.hpp"
#include "model/lines.hpp"
#include "reference/reference.hpp"

namespace idwgrid {
namespace {

/// The points with the band's least and greatest value; no_point where it has none.
std::array<std::size_t, 2> extreme_points(const PointSet& points, const Band& band) {
  std::size_t lowest = no_point;
  std::size_t highest = no_point;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!takes_part(points, band, i)) continue;
    if (lowest == no_point || band.values[i] < band.values[lowest]) lowest = i;
    if (highest == no_point || band.values[i] > band.values[highest]) highest = i;
  }
  return {lowest, highest};
}

/// The engine clamps a plane to the range of all points. Where a place leaves out one that sets the
/// range, its value is computed again without that point.
void clamp_to_others(const Interpolator& surface, const Places& places, std::span<double> values) {
  const PointSet& points = surface.points();
  const Targets targets({places.x, places.y}, Metric(surface.model(), points));
  PointSet others;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const auto extremes = extreme_points(points, points.bands[band]);
    for (std::size_t place = 0; place < places.leave_out.size(); ++place) {
      const std::size_t point = places.leave_out[place];
      if (point == no_point || std::ranges::count(extremes, point) == 0) continue;
      if (others.size() == 0) others = points;
      others.bands[band].values[point] = std::nan("");
      values[band * targets.size() + place] =
          reference_values(others, band, surface.model(), targets, place, 0)[0];
      others.bands[band].values[point] = points.bands[band].values[point];
    }
  }
}

}  // namespace

Predictor::Predictor(const Interpolator& surface, const Places& places, bool is_reused)
    : surface_(surface),
      places_(places),
      kept_(is_reused ? neighbors::KeptSearch::make(surface, places) : nullptr) {}

std::vector<double> Predictor::values(const Model& model, const Progress& progress) const {
  Model own = model;
  own.statistics.clear();
  if (own.line_spacing == 0.0) own = with_line_spacing(own, surface_.points());
  const Interpolator checked = surface_.with(own, surface_.engine());
  if (kept_) report_progress(progress, 0);
  std::vector<double> found = kept_ ? kept_->values(model) : checked.at(places_, progress);
  if (estimator_of(model).range == Estimator::Range::clamped && !places_.leave_out.empty())
    clamp_to_others(checked, places_, found);
  return found;
}

std::vector<std::size_t> each_point(const PointSet& points) {
  std::vector<std::size_t> indices(points.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

void drop_weightless(const PointSet& points, std::span<double> values) {
  for (std::size_t i = 0; !points.weights.empty() && i < values.size(); ++i) {
    if (points.weights[i % points.size()] == 0) values[i] = std::nan("");
  }
}

}  // namespace idwgrid
