#include "idwgrid/validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "analysis/power_search.hpp"
#include "methods/neighbors/kept_search.hpp"
#include "model/cell_source.hpp"

namespace idwgrid {
namespace {

using neighbors::KeptSearch;

Model without_statistics(Model model) {
  model.statistics.clear();
  return model;
}

/// The surface's values at the places under any model that its own serves.
class Predictor {
 public:
  Predictor(const Interpolator& surface, const Places& places, bool is_reused)
      : surface_(surface),
        places_(places),
        kept_(is_reused ? KeptSearch::make(surface, places) : nullptr) {}

  [[nodiscard]] std::vector<double> values(const Model& model, const Progress& progress) const {
    const Interpolator checked = surface_.with(without_statistics(model), surface_.engine());
    if (!kept_) return checked.at(places_, progress);
    if (progress && !progress(0)) throw Cancelled();
    return kept_->values(model);
  }

 private:
  Interpolator surface_;
  Places places_;
  std::unique_ptr<KeptSearch> kept_;
};

std::vector<std::size_t> each_point(const PointSet& points) {
  std::vector<std::size_t> indices(points.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// The same from every standard library, and for the same points in any order.
std::vector<std::size_t> dealt(const PointSet& points, const Folds& folds) {
  std::vector<std::size_t> order = each_point(points);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t i) { return std::pair(points.x[i], points.y[i]); });
  // Points of weight 0 come last, so that they move no other to another fold.
  const auto idle = std::stable_partition(order.begin(), order.end(), [&](std::size_t i) {
    return points.weights.empty() || points.weights[i] > 0;
  });
  std::mt19937_64 random(folds.seed);
  for (auto i = static_cast<std::size_t>(idle - order.begin()); i > 1; --i)
    std::swap(order[i - 1], order[random() % i]);
  return order;
}

}  // namespace

std::vector<std::vector<double>> predict(const Interpolator& surface, std::span<const Model> models,
                                         const Places& places, const Progress& progress) {
  for (const Model& model : models) check(model);
  std::vector<std::size_t> waiting(models.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::stable_sort(waiting, std::greater(),
                           [&](std::size_t i) { return Selection(models[i]).limit(); });

  std::vector<std::vector<double>> results(models.size());
  for (std::size_t done = 0; done < waiting.size();) {
    const Model& widest = models[waiting[done]];
    const auto is_served = [&](std::size_t i) { return KeptSearch::serves(widest, models[i]); };
    const auto end =
        static_cast<std::size_t>(std::stable_partition(waiting.data() + done + 1,
                                                       waiting.data() + waiting.size(), is_served) -
                                 waiting.data());
    const Predictor predictor(surface.with(widest, surface.engine()), places, end > done + 1);
    for (; done < end; ++done) {
      results[waiting[done]] =
          predictor.values(models[waiting[done]], part_of(progress, done, 1, models.size()));
    }
  }
  return results;
}

std::vector<std::vector<double>> cross_validate(const Interpolator& surface,
                                                std::span<const Model> models, const Folds& folds,
                                                const Progress& progress) {
  const PointSet& points = surface.points();
  if (folds.count == 0)
    return predict(surface, models, {points.x, points.y, each_point(points)}, progress);
  if (folds.count < 2 || folds.count > points.size()) {
    throw UsageError(message("there can be from 2 folds to one for each of the ", points.size(),
                             " points, not ", folds.count));
  }

  const std::vector<std::size_t> order = dealt(points, folds);
  std::vector results(models.size(),
                      std::vector(points.bands.size() * points.size(), std::nan("")));
  for (std::size_t fold = 0; fold < folds.count; ++fold) {
    PointSet others = points;
    PointSet held;
    for (std::size_t i = fold; i < order.size(); i += folds.count) {
      held.x.push_back(points.x[order[i]]);
      held.y.push_back(points.y[order[i]]);
      for (Band& band : others.bands) band.values[order[i]] = std::nan("");
    }
    if (!has_any_value(others)) continue;
    const auto values = predict(Interpolator(std::move(others), {}, surface.engine()), models,
                                {held.x, held.y}, part_of(progress, fold, 1, folds.count));
    for (std::size_t model = 0; model < models.size(); ++model) {
      for (std::size_t i = 0; i < values[model].size(); ++i) {
        const std::size_t point = order[fold + i % held.size() * folds.count];
        results[model][i / held.size() * points.size() + point] = values[model][i];
      }
    }
  }
  return results;
}

Score score(std::span<const double> observed, std::span<const double> predicted) {
  if (observed.size() != predicted.size()) {
    throw UsageError(message("there are ", observed.size(), " observed values and ",
                             predicted.size(), " predicted"));
  }
  std::size_t count = 0;
  long double squares = 0;
  long double sizes = 0;
  long double errors = 0;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (std::isnan(observed[i]) || std::isnan(predicted[i])) continue;
    const long double error = static_cast<long double>(predicted[i]) - observed[i];
    ++count;
    squares += error * error;
    sizes += std::abs(error);
    errors += error;
  }
  const auto pairs = static_cast<long double>(count);
  return {count, static_cast<double>(std::sqrt(squares / pairs)),
          static_cast<double>(sizes / pairs), static_cast<double>(errors / pairs)};
}

std::vector<double> best_powers(const Interpolator& surface, const Progress& progress) {
  const PointSet& points = surface.points();
  const std::vector<std::size_t> itself = each_point(points);
  Model model = surface.model();
  const Predictor predictor(surface.with(model, surface.engine()), {points.x, points.y, itself},
                            true);
  std::vector<PowerSearch> searches(points.bands.size());
  model.band_powers.assign(searches.size(), 2);
  const auto is_open = [](const PowerSearch& search) { return search.next().has_value(); };
  constexpr std::size_t usual_steps = 16;
  for (std::size_t step = 0; std::ranges::any_of(searches, is_open); ++step) {
    for (std::size_t band = 0; band < searches.size(); ++band) {
      model.band_powers[band] = searches[band].next().value_or(200) / 100.0;
    }
    std::vector<double> values =
        predictor.values(model, part_of(progress, std::min(step, usual_steps - 1), 1, usual_steps));
    for (std::size_t band = 0; band < searches.size(); ++band) {
      const std::span own = std::span(values).subspan(band * points.size(), points.size());
      for (std::size_t i = 0; i < points.weights.size(); ++i)
        own[i] = points.weights[i] > 0 ? own[i] : std::nan("");
      if (const auto tried = searches[band].next())
        searches[band].record(*tried, score(points.bands[band].values, own).rmse);
    }
  }
  std::vector<double> powers(searches.size());
  std::ranges::transform(searches, powers.begin(), &PowerSearch::power);
  return powers;
}

}  // namespace idwgrid
