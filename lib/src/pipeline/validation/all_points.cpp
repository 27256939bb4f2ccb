#include "pipeline/validation/all_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "engine/computation.hpp"
#include "model/cell_source.hpp"
#include "model/checks.hpp"
#include "model/point_summary.hpp"

namespace idwgrid {
namespace {

/// The greatest share of a sum that each round subtracts. Most points need only the first round,
/// and the second takes far finer sums, which cost several times as much.
constexpr std::array greatest_shares = {1.0 / 7, 0.99};

/// Subtracting a share s magnifies the error of the sums by at most (1 + 5 s) / (1 - s).
Engine engine_for_subtracting(Engine engine, double share) {
  engine.tolerance *= (1 - share) / (1 + 5 * share);
  return engine;
}

Model weights_alone(const Model& model) {
  return {.power = model.power,
          .smoothing = model.smoothing,
          .distance = model.distance,
          .anisotropy = model.anisotropy,
          .band_powers = model.band_powers};
}

/// At each of the `wanted` points, without itself. The bands are followed by their absolute values.
AllPoints sum_others(PointSet points, std::span<const std::size_t> wanted, Model model,
                     const Engine& engine, const Progress& progress) {
  if (wanted.empty() || !has_any_value(points))
    return {std::vector(2 * points.bands.size() * wanted.size(), std::nan(""))};
  PointSet places;
  for (const std::size_t i : wanted) {
    places.x.push_back(points.x[i]);
    places.y.push_back(points.y[i]);
  }
  for (std::size_t band = 0, bands = points.bands.size(); band < bands; ++band) {
    for (double& value : points.bands.emplace_back(Band(points.bands[band])).values)
      value = std::abs(value);
    if (!model.band_powers.empty()) model.band_powers.push_back(double{model.band_powers[band]});
  }
  const Interpolator surface(std::move(points), model, engine);
  return sum_all_points(
      surface, Targets({places.x, places.y, wanted}, Metric(model, surface.points())), progress);
}

}  // namespace

AllPoints sum_all_points(const Interpolator& surface, const Targets& places,
                         const Progress& progress) {
  Engine engine = surface.engine();
  if (engine.method == Method::reference || engine.method == Method::neighbors)
    engine.method = Method::direct;
  const Computation computation(surface.with(weights_alone(surface.model()), engine), places,
                                opencl::Device::all, {}, Computation::WeightSums::wanted);
  const std::size_t count = places.size();
  const std::size_t bands = surface.points().bands.size();
  AllPoints all = {std::vector<double>(count * bands), std::vector(count * bands, -HUGE_VAL)};
  std::vector<double> of_tasks(count * computation.tasks().size());
  computation.read(places.whole(), std::span(all.means), progress, of_tasks);
  for (std::size_t task = 0; task < computation.tasks().size(); ++task) {
    for (const SourceBand& band : computation.tasks()[task].sources.bands())
      std::copy_n(&of_tasks[task * count], count, &all.log_weights[band.index * count]);
  }
  return all;
}

bool can_subtract_groups(const Interpolator& surface, std::size_t groups) {
  const Engine engine = engine_for_subtracting(surface.engine(), greatest_shares.back());
  return groups > 8 && surface.points().size() > 2000 &&
         surface.model() == weights_alone(surface.model()) && engine.method == Method::automatic &&
         (engine.device == "auto" || engine.device == "host") &&
         engine.tolerance >= finest_tolerance;
}

std::vector<double> means_without_groups(const Interpolator& surface,
                                         std::span<const std::vector<std::size_t>> groups,
                                         std::vector<bool>& is_open, const Progress& progress) {
  const PointSet& points = surface.points();
  const std::size_t bands = points.bands.size();
  const std::vector<PointSummary> ranges = summaries_of(points);
  std::vector values(bands * points.size(), std::nan(""));
  for (const std::vector<std::size_t>& group : groups) {
    for (const std::size_t point : group) is_open[point] = true;
  }
  for (const double most : greatest_shares) {
    const Engine engine = engine_for_subtracting(surface.engine(), most);
    std::vector<std::size_t> open;
    for (const std::vector<std::size_t>& group : groups)
      std::ranges::copy_if(group, std::back_inserter(open), [&](auto i) { return is_open[i]; });
    const AllPoints all = sum_others(points, open, surface.model(), engine, progress);
    std::size_t done = 0;
    for (const std::vector<std::size_t>& group : groups) {
      std::vector<std::size_t> wanted;
      for (std::size_t i = 0; i < group.size(); ++i) {
        if (is_open[group[i]]) wanted.push_back(i);
        is_open[group[i]] = false;
      }
      PointSet members = rows_of(points, std::vector<std::uint32_t>(group.begin(), group.end()));
      const AllPoints own =
          sum_others(std::move(members), wanted, surface.model(), engine, progress);
      for (std::size_t i = 0; i < bands * wanted.size(); ++i) {
        const std::size_t band = i / wanted.size();
        const std::size_t point = group[wanted[i % wanted.size()]];
        const std::size_t at = band * open.size() + done + i % wanted.size();
        double& value = values[band * points.size() + point] = all.means[at];
        if (std::isnan(own.means[i])) continue;
        const double share = std::exp(own.log_weights[i] - all.log_weights[at]);
        // The error must also be small beside the values that remain, where the group's are huge.
        const double size = own.means[i + bands * wanted.size()];
        if (share <= most && share * size <= most * all.means[at + bands * open.size()]) {
          value = std::clamp(value + (value - own.means[i]) * share / (1 - share),
                             ranges[band].lowest, ranges[band].highest);
        } else {
          value = std::nan("");
          is_open[point] = true;
        }
      }
      done += wanted.size();
    }
  }
  return values;
}

}  // namespace idwgrid
