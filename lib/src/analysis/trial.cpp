#include "analysis/trial.hpp"

#include <algorithm>
#include <cmath>

#include "model/checks.hpp"

namespace idwgrid {

void Trial::run(const Progress& progress) {
  const PointSet& points = scored();
  const std::size_t count = points.size();
  predicted = checks ? predict(surface, models, {points.x, points.y}, progress)
                     : cross_validate(surface, models, folds, progress);
  rankings.assign(points.bands.size(), {});
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    for (std::size_t model = 0; model < models.size(); ++model) {
      const std::span values = std::span(predicted[model]).subspan(band * count, count);
      for (std::size_t i = 0; i < points.weights.size(); ++i) {
        if (points.weights[i] == 0) values[i] = std::nan("");
      }
      rankings[band].push_back({model, score(points.bands[band].values, values)});
    }
    std::ranges::stable_sort(rankings[band], {}, [](const Ranked& each) {
      return each.score.count == 0 ? HUGE_VAL : each.score.rmse;
    });
  }
  if (std::ranges::all_of(rankings, [](const auto& band) { return band[0].score.count == 0; })) {
    throw InputError(
        "no point could be predicted from others\nWiden the search, or give more points.");
  }
}

std::string Trial::scheme() const {
  if (checks) return "check points";
  return folds.count == 0 ? "leave-one-out" : message(folds.count, " folds, seed ", folds.seed);
}

std::span<const double> Trial::best_values(std::size_t band) const {
  const std::size_t count = scored().size();
  return std::span(predicted[rankings[band][0].model]).subspan(band * count, count);
}

std::vector<std::size_t> Trial::worst_points(std::size_t band) const {
  constexpr std::size_t max_listed = 5;
  const std::span<const double> values = best_values(band);
  const std::vector<double>& observed = scored().bands[band].values;
  const auto miss = [&](std::size_t i) { return std::abs(values[i] - observed[i]); };
  std::vector<std::size_t> worst;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(miss(i))) continue;
    worst.insert(std::ranges::upper_bound(worst, miss(i), std::greater(), miss), i);
    if (worst.size() > max_listed) worst.pop_back();
  }
  return worst;
}

std::vector<Prose> Trial::caveats() const {
  std::vector<Prose> warnings;
  const PointSet& points = scored();
  if (!checks) {
    PointSet used;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!points.weights.empty() && points.weights[i] == 0) continue;
      used.x.push_back(points.x[i]);
      used.y.push_back(points.y[i]);
    }
    used.bands = {{"x", used.x}};
    const std::size_t count = used.size();
    const std::size_t repeats =
        count - merge_duplicates(std::move(used), Duplicates::min, surface.engine().threads).size();
    if (repeats * 100 >= count) {
      warnings.push_back(prose(
          repeats, " of ", count, " points repeat a location, and are predicted from ",
          "their duplicates\nPass ", "duplicates"_option, " mean to leave out whole locations."));
    }
  }
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    std::size_t all = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      all += takes_part(points, points.bands[band], i) ? 1 : 0;
    }
    std::size_t fewest = all;
    for (const Ranked& each : rankings[band]) fewest = std::min(fewest, each.score.count);
    if (fewest == all) continue;
    warnings.push_back(prose(points.bands[band].name, ": up to ", all - fewest, " of ", all,
                             " points got no prediction, and aren't scored\n",
                             "Errors compare fairly only where n is the same."));
  }
  return warnings;
}

std::vector<Prose> power_caveats(const Interpolator& fitted) {
  const std::vector<double>& powers = fitted.model().band_powers;
  std::vector<Prose> warnings;
  for (const double end : {0.0, 16.0}) {
    const auto count = std::ranges::count(powers, end);
    if (count == 0) continue;
    const Band& first = fitted.points().bands[std::ranges::find(powers, end) - powers.begin()];
    warnings.push_back(prose(
        "the best power for ", shown(first.name),
        count > 1 ? message(" and ", count - 1, " more") : "", " is ", end,
        ", the limit of the search\n",
        end == 0
            ? prose("Near points predict no better than far ones, so the map is a plain mean.")
            : prose("Each point is best predicted by its nearest alone, as along tracks, so the "
                    "map will be flat patches. Choose a ",
                    "power"_option, " yourself, such as 2.")));
  }
  return warnings;
}

Interpolator with_best_powers(const Interpolator& surface, const Progress& progress) {
  Model model = surface.model();
  model.band_powers = best_powers(surface, progress);
  return surface.with(model, surface.engine());
}

}  // namespace idwgrid
