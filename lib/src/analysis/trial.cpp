#include "analysis/trial.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/held_out.hpp"
#include "analysis/pooled_score.hpp"
#include "analysis/predictor.hpp"
#include "analysis/tracks.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Of the locations in rows. Surveys that are scattered or scanned have a few in a hundred.
constexpr double flattering_share = 0.2;

void sort_best_first(std::vector<Ranked>& ranking) {
  std::ranges::stable_sort(ranking, {}, [](const Ranked& each) {
    return each.score.count == 0 ? HUGE_VAL : each.score.rmse;
  });
}

/// Predicts under the candidates whose points are the same after the steps, which share searches.
void predict_alike(Trial& trial, const std::vector<std::size_t>& alike, const Progress& progress) {
  const Candidate& first = trial.candidates[alike.front()];
  const Interpolator& surface = trial.readings.surface;
  const Readings readings{surface.with(first.model, surface.engine()), trial.readings.heights};
  std::vector<Model> models(alike.size());
  for (std::size_t i = 0; i < alike.size(); ++i) models[i] = trial.candidates[alike[i]].model;

  const SteppedSurface whole(readings, first.steps, part_of(progress, 0, 0, 1));
  auto values = trial.checks
                    ? whole.predict(readings, models, {trial.checks->x, trial.checks->y},
                                    trial.check_heights, progress)
                    : predict_held_out(readings, first.steps, models,
                                       {surface.points(), trial.folds, trial.groups}, progress);
  for (std::size_t i = 0; i < alike.size(); ++i) {
    trial.candidates[alike[i]].gradients = whole.steps().gradients;
    trial.predicted[alike[i]] = std::move(values[i]);
  }
}

/// Of points that are predicted from others beside them, which no map's cell has.
std::vector<Prose> flattery(const Interpolator& surface, bool is_cloud) {
  const PointSet& points = surface.points();
  PointSet used;
  used.geographic = points.geographic;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!has_weight(points, i)) continue;
    used.x.push_back(points.x[i]);
    used.y.push_back(points.y[i]);
  }
  used.bands = {{"x", used.x}};
  const std::size_t count = used.size();
  const Interpolator locations(
      merge_duplicates(std::move(used), Duplicates::min, surface.engine().threads),
      {.distance = surface.model().distance}, surface.engine());
  std::vector<Prose> warnings;
  if (const std::size_t repeats = count - locations.points().size(); repeats * 100 >= count) {
    warnings.push_back(prose(
        repeats, " of ", count, " points repeat a location, and are predicted from ",
        "their duplicates\nPass ", "duplicates"_option, " mean to leave out whole locations."));
  }
  if (const double share = is_cloud ? 0 : share_in_rows(locations); share >= flattering_share) {
    warnings.push_back(prose(std::lround(100 * share),
                             "% of the points lie along tracks or contours, and are predicted ",
                             "from the next ones on their line, so a map's errors will be "
                             "larger\nLeave out whole lines with ",
                             "folds-by"_option,
                             " and their column or \"feature\", or hold some back for ",
                             "against"_option, "."));
  }
  return warnings;
}

}  // namespace

void Trial::run(const Progress& progress) {
  predicted.assign(candidates.size(), {});
  for (std::size_t first = 0, done = 0; first < candidates.size(); ++first) {
    if (!predicted[first].empty()) continue;
    const Steps& steps = candidates[first].steps;
    std::vector alike = {first};
    for (std::size_t i = first + 1; !steps.fits_gradients() && i < candidates.size(); ++i) {
      if (candidates[i].steps == steps) alike.push_back(i);
    }
    predict_alike(*this, alike, part_of(progress, done, alike.size(), candidates.size()));
    done += alike.size();
  }

  const PointSet& points = scored();
  const std::size_t count = points.size();
  for (std::vector<double>& values : predicted) drop_weightless(points, values);
  rankings.assign(points.bands.size(), {});
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const std::span values = std::span(predicted[i]).subspan(band * count, count);
      rankings[band].push_back({i, score(points.bands[band].values, values, transform())});
    }
    sort_best_first(rankings[band]);
  }
  if (std::ranges::all_of(rankings, [](const auto& band) { return band[0].score.count == 0; })) {
    if (!groups.empty() && std::ranges::count(groups, groups[0]) == std::ssize(groups)) {
      throw InputError(
          prose("folds-by"_option,
                " puts all the points in one group\nChoose a column that tells them apart."));
    }
    throw InputError(
        "no point could be predicted from others\nWiden the search, or give more points.");
  }
}

std::string Trial::scheme() const {
  if (checks) return "check points";
  const std::string by = groups.empty() ? "" : " by " + grouped_by;
  if (folds.count > 0) return message(folds.count, " folds", by, ", seed ", folds.seed);
  return groups.empty() ? "leave-one-out" : "folds" + by;
}

std::vector<Ranked> Trial::pooled(std::span<const std::size_t> bands) const {
  std::vector<std::vector<Score>> scores(candidates.size());
  for (const std::size_t band : bands) {
    for (const Ranked& each : rankings[band]) scores[each.candidate].push_back(each.score);
  }
  std::vector<Ranked> ranking(candidates.size());
  for (std::size_t i = 0; i < ranking.size(); ++i) ranking[i] = {i, pooled_score(scores[i])};
  sort_best_first(ranking);
  return ranking;
}

std::span<const double> Trial::best_values(std::size_t band) const {
  const std::size_t count = scored().size();
  return std::span(predicted[rankings[band][0].candidate]).subspan(band * count, count);
}

double Trial::residual(std::size_t band, std::size_t point) const {
  return difference(scored().bands[band].values[point], best_values(band)[point], transform());
}

std::vector<std::size_t> Trial::worst_points(std::size_t band) const {
  constexpr std::size_t max_listed = 5;
  const auto miss = [&](std::size_t i) { return std::abs(residual(band, i)); };
  std::vector<std::size_t> worst;
  for (std::size_t i = 0; i < scored().size(); ++i) {
    if (std::isnan(miss(i))) continue;
    worst.insert(std::ranges::upper_bound(worst, miss(i), std::greater(), miss), i);
    if (worst.size() > max_listed) worst.pop_back();
  }
  return worst;
}

std::vector<Prose> Trial::caveats(bool is_cloud) const {
  std::vector<Prose> warnings;
  const PointSet& points = scored();
  // Groups of one are no better than none.
  if (!checks && (groups.empty() || Partition(points, {}, groups).together.empty()))
    warnings = flattery(readings.surface, is_cloud);
  constexpr std::size_t max_named = 6;
  std::size_t lacking = 0;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    std::size_t all = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      all += takes_part(points, points.bands[band], i) ? 1 : 0;
    }
    std::size_t fewest = all;
    for (const Ranked& each : rankings[band]) fewest = std::min(fewest, each.score.count);
    if (fewest == all || ++lacking > max_named) continue;
    warnings.push_back(prose(points.bands[band].name, ": up to ", all - fewest, " of ", all,
                             " points got no prediction, and aren't scored\n",
                             "Errors compare fairly only where n is the same."));
  }
  if (lacking > max_named)
    warnings.push_back(prose("the same goes for ", counted(lacking - max_named, "more band")));
  return warnings;
}

std::vector<Prose> power_caveats(const Interpolator& fitted) {
  const Model& model = fitted.model();
  const bool is_pooled = model.band_powers.empty();
  const std::vector<double> powers = is_pooled ? std::vector{model.power} : model.band_powers;
  std::vector<Prose> warnings;
  for (const double end : {0.0, 16.0}) {
    const auto count = std::ranges::count(powers, end);
    if (count == 0) continue;
    const Band& first = fitted.points().bands[std::ranges::find(powers, end) - powers.begin()];
    warnings.push_back(prose(
        "the best power for ", is_pooled ? "all the bands" : shown(first.name),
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

}  // namespace idwgrid
