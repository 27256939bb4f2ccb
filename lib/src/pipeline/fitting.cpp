#include "pipeline/fitting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "engine/computation.hpp"
#include "model/checks.hpp"
#include "model/variogram.hpp"
#include "pipeline/validation/groups.hpp"
#include "pipeline/validation/held_out.hpp"
#include "pipeline/validation/pooled_score.hpp"
#include "pipeline/validation/predictor.hpp"

namespace idwgrid {
namespace {

/// Finds where a function of the power is least, from one value at a time, so that several bands
/// can be searched in step.
class PowerSearch {
 public:
  /// A rough search finds only tenths, and tries no steeper powers once the error has risen.
  explicit PowerSearch(bool is_rough) : is_rough_(is_rough) {}

  /// In hundredths; nothing once the least is known.
  [[nodiscard]] std::optional<int> next() const {
    const auto* const untried = std::ranges::find_if(
        first_tries, [&](int hundredths) { return !errors_.contains(hundredths); });
    const auto tried = static_cast<std::size_t>(untried - first_tries.begin());
    const bool has_risen = is_rough_ && tried > 3 && best()->first < first_tries.at(tried - 1);
    if (untried != first_tries.end() && !has_risen) return *untried;
    const auto least = best();
    const auto below = least == errors_.begin() ? least : std::prev(least);
    const auto above = std::next(least) == errors_.end() ? least : std::next(least);
    const int unit = is_rough_ ? 10 : 1;
    const int down = (least->first - below->first) / unit;
    const int up = (above->first - least->first) / unit;
    if (is_flat() || std::max(down, up) <= 1) return std::nullopt;
    // The vertex of the parabola through the three; or, where that creeps, a golden section.
    const double left = (below->second - least->second) * up;
    const double right = (above->second - least->second) * down;
    double step = left + right > 0 ? (left * up - right * down) / (left + right) / 2 : 0;
    if ((errors_.size() - tried) % 3 == 0 || down == 0 || up == 0)
      step = 0.38 * (up > down ? up : -down);
    const int whole =
        std::clamp(static_cast<int>(std::lround(step)), std::min(1 - down, 0), std::max(up - 1, 0));
    return least->first + unit * (whole != 0 ? whole : up > down ? 1 : -1);
  }

  void record(int hundredths, double error) { errors_[hundredths] = std::isnan(error) ? 0 : error; }

  [[nodiscard]] double power() const { return is_flat() ? 2 : best()->first / 100.0; }

 private:
  using Errors = std::map<int, double>;
  /// Whole powers are the quickest to weigh.
  static constexpr std::array first_tries = {0, 100, 200, 300, 400, 600, 1000, 1600};

  [[nodiscard]] Errors::const_iterator best() const {
    return std::ranges::min_element(errors_, {}, &Errors::value_type::second);
  }
  [[nodiscard]] bool is_flat() const {
    const double worst = std::ranges::max_element(errors_, {}, &Errors::value_type::second)->second;
    return worst - best()->second <= 1e-9 * worst;
  }

  bool is_rough_;
  Errors errors_;
};

Interpolator surface_of_parts(const StageChain& chain, PointSet parts) {
  const StageInputs& job = chain.inputs();
  Model model = chain.model_of_parts(job.model, parts.bands.size());
  model.statistics.clear();
  if (!uses_variograms(model)) model.variograms.clear();
  return Interpolator(std::move(parts), model, job.engine);
}

/// Leave-one-out at one in so many of the points, which a hash of their locations chooses.
class SampledPoints {
 public:
  SampledPoints(const Interpolator& parts, std::size_t one_in, bool is_reused)
      : points_(parts.points()) {
    for (std::size_t i = 0; i < points_.size(); ++i) {
      if (hash_of_group({points_.x[i], points_.y[i]}) % one_in != 0) continue;
      places_.x.push_back(points_.x[i]);
      places_.y.push_back(points_.y[i]);
      left_out_.push_back(i);
    }
    predictor_.emplace(parts, Places{places_.x, places_.y, left_out_}, is_reused);
  }

  /// For each band and each of all the points; NaN at those that aren't chosen.
  [[nodiscard]] std::vector<double> predicted(const Model& model, const Progress& progress) const {
    const std::vector<double> found = predictor_->values(model, progress);
    std::vector<double> all(points_.bands.size() * points_.size(), std::nan(""));
    for (std::size_t i = 0; i < found.size(); ++i)
      all[i / places_.size() * points_.size() + left_out_[i % places_.size()]] = found[i];
    return all;
  }

 private:
  const PointSet& points_;
  PointSet places_;
  std::vector<std::size_t> left_out_;
  std::optional<Predictor> predictor_;
};

/// Over all points, each power that is tried costs a whole job. A few thousand readings of each
/// band are enough to tell the powers apart.
std::size_t stride_for_powers(const Interpolator& parts) {
  std::size_t fewest = parts.points().size();
  for (const PointSummary& band : summaries_of(parts.points()))
    fewest = band.count > 0 ? std::min(fewest, band.count) : fewest;
  return Selection(parts.model()).is_local() ? 1 : std::max<std::size_t>(fewest / 4096, 1);
}

/// For each band, or once for all of them, from what cross-validation `predicted` for the parts.
std::vector<double> errors_of(const StageChain& chain, const PointSet& sample,
                              const PointSet& parts, std::span<double> predicted, bool pooled) {
  const std::size_t bands = chain.inputs().bands();
  std::vector<double> covariate;
  for (const Band& band :
       std::span(sample.bands).last(chain.inputs().stages.has_covariate() ? bands : 0))
    covariate.insert(covariate.end(), band.values.begin(), band.values.end());
  const std::span values = predicted.first(bands * sample.size());
  (chain.is_open() ? chain.fitted(parts, predicted) : chain)
      .back(predicted, sample.size(), covariate, values, ValuesFor::scores);

  std::vector<Score> scores(bands);
  for (std::size_t band = 0; band < bands; ++band) {
    scores[band] =
        score(sample.bands[band].values, values.subspan(band * sample.size(), sample.size()),
              chain.inputs().stages.transform);
  }
  if (pooled) return {pooled_score(scores).rmse};
  std::vector<double> errors(bands);
  std::ranges::transform(scores, errors.begin(), &Score::rmse);
  return errors;
}

/// All the bands are searched in step, so each step is one pass over the points.
std::vector<double> search_powers(const StageChain& chain, const PointSet& sample,
                                  const PowerFit& fit, const Progress& progress) {
  Interpolator parts = surface_of_parts(chain, chain.parts_of(sample));
  const PointSet& points = parts.points();
  constexpr std::size_t usual_steps = 16;
  Partition partition(points, {},
                      natural_groups(parts, {.leave_out = fit.leave_out}, usual_steps).numbers);
  partition.stride = stride_for_powers(parts);
  if (partition.stride > 1) {
    // The sample is far less sure of the power than sums to a thousandth of the far weights are.
    Engine engine = parts.engine();
    engine.tolerance = std::clamp(1e-3, engine.tolerance, 100 * engine.tolerance);
    parts = parts.with(parts.model(), engine);
  }
  const SampledPoints alone(parts, partition.stride, partition.together.empty());
  std::vector<PowerSearch> searches(fit.pooled ? 1 : chain.inputs().bands(),
                                    PowerSearch(partition.stride > 1));
  Model model = parts.model();
  model.band_powers.resize(points.bands.size());
  const auto is_open = [](const PowerSearch& search) { return search.next().has_value(); };
  for (std::size_t step = 0; std::ranges::any_of(searches, is_open); ++step) {
    for (std::size_t part = 0; part < points.bands.size(); ++part)
      model.band_powers[part] = searches[part % searches.size()].next().value_or(200) / 100.0;
    const Progress share = part_of(progress, std::min(step, usual_steps - 1), 1, usual_steps);
    std::vector<double> values =
        partition.together.empty()
            ? alone.predicted(model, share)
            : std::move(predict_held_out({parts}, {}, {&model, 1}, partition, share)[0]);
    drop_weightless(points, values);
    const std::vector<double> errors = errors_of(chain, sample, points, values, fit.pooled);
    for (std::size_t i = 0; i < searches.size(); ++i) {
      if (const auto tried = searches[i].next()) searches[i].record(*tried, errors[i]);
    }
  }
  std::vector<double> powers(searches.size());
  std::ranges::transform(searches, powers.begin(), &PowerSearch::power);
  return powers;
}

StageChain with_stages_fitted(const StageChain& open, const PointSet& sample,
                              const Progress& progress) {
  // Readings at one location would predict each other whatever is fitted, so they count as one.
  PointSet merged =
      merge_duplicates(open.parts_of(sample), Duplicates::mean, open.inputs().engine.threads);
  Interpolator parts = surface_of_parts(open, std::move(merged));
  // A gradient comes from the values and the covariate under the same weights. The covariate is
  // last.
  if (Model model = parts.model(); !model.variograms.empty()) {
    for (Variogram& variogram : model.variograms) variogram.limit = 0;
    const std::size_t bands = model.variograms.size() > 1 ? open.inputs().bands() : 0;
    std::copy_n(model.variograms.begin(), bands,
                model.variograms.end() - static_cast<std::ptrdiff_t>(bands));
    parts = parts.with(model, parts.engine());
  }
  const PointSet& points = parts.points();
  // Kriging solves several systems for each point that is left out, and a few thousand will do.
  const std::size_t one_in = parts.model().fit == Fit::kriging ? 1 + points.size() / 4096 : 1;
  std::vector<double> predicted =
      SampledPoints(parts, one_in, false).predicted(parts.model(), progress);
  drop_weightless(points, predicted);
  return open.fitted(points, predicted);
}

}  // namespace

bool has_variograms_to_fit(const StageChain& chain) {
  const Model& model = chain.inputs().model;
  return model.variograms.empty() && uses_variograms(chain.model_of_parts(model, 1));
}

StageChain fitted(const StageChain& open, const PointSet& sample,
                  const std::optional<PowerFit>& power, const Progress& progress) {
  Model model = open.inputs().model;
  const std::vector<Statistic> statistics = std::exchange(model.statistics, {});
  if (power) {
    model.band_powers = search_powers(open.with(model), sample, *power, progress);
    if (power->pooled) model.power = std::exchange(model.band_powers, {}).front();
  }
  const auto fit_variograms_for = [&](const StageChain& closed) {
    model.statistics = statistics;
    if (!has_variograms_to_fit(closed.with(model))) return;
    const PointSet parts = closed.with(model).parts_of(sample);
    model.variograms = variograms_of_sample(parts, closed.model_of_parts(model, parts.bands.size()),
                                            open.inputs().engine.threads, progress);
  };
  StageChain chain = open.with(model);
  if (chain.is_open() && model.fit == Fit::kriging && model.variograms.empty()) {
    // The variogram is that of what a covariate leaves, and the gradient depends on the variogram.
    // A first gradient from the nearest points breaks the circle.
    const Model nearest = {
        .neighbors = 12, .distance = model.distance, .anisotropy = model.anisotropy};
    fit_variograms_for(with_stages_fitted(open.with(nearest), sample, progress));
    chain = open.with(model);
  }
  if (chain.is_open()) chain = with_stages_fitted(chain, sample, progress);
  fit_variograms_for(chain);
  return chain.with(model);
}

}  // namespace idwgrid
