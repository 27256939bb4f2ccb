#include "search/kept_search.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "estimators/estimate.hpp"

namespace idwgrid::neighbors {
namespace {

/// The model without what only weighing needs. At this power, tasks find the points on the places.
Model plain_search(Model model) {
  model.power = 2;
  model.smoothing = 0;
  model.min_points = 1;
  model.band_powers = {};
  model.statistics = {};
  return model;
}

}  // namespace

bool KeptSearch::serves(const Model& searched, const Model& model) {
  Model wider = plain_search(model);
  wider.neighbors = searched.neighbors;
  const Selection found(searched);
  const Selection wanted(model);
  return wider == plain_search(searched) && estimator_of(model).weigh != nullptr &&
         !undeclared(model, neighbors_method.options, {"stats"}) &&
         found.limit() != Selection::unlimited && wanted.limit() <= found.limit() &&
         wanted.per_sector() == found.per_sector();
}

std::unique_ptr<KeptSearch> KeptSearch::make(const Interpolator& surface, const Places& places) {
  const Engine& engine = surface.engine();
  const bool is_allowed =
      (engine.method == Method::automatic || engine.method == Method::neighbors) &&
      (engine.device == "auto" || engine.device == "host");
  if (!is_allowed || places.x.empty() || !serves(surface.model(), surface.model())) return nullptr;
  const Targets targets(places, Metric(surface.model(), surface.points()));
  const std::size_t groups = Sources::group(surface.points(), {}, targets, engine.threads).size();
  const std::size_t room = std::min(Selection(surface.model()).limit(), surface.points().size());
  const std::size_t each = NeighborTable::bytes_for(room) + sizeof(Target);
  if (each > engine.memory / groups / places.x.size()) return nullptr;
  return std::make_unique<KeptSearch>(surface, places);
}

KeptSearch::KeptSearch(const Interpolator& surface, const Places& places)
    : surface_(surface.with(plain_search(surface.model()), surface.engine())),
      targets_(places, Metric(surface.model(), surface.points())),
      tasks_(tasks_for(surface_, targets_)) {
  for (const Task& task : tasks_) lists_.emplace_back(task);
}

KeptSearch::Lists::Lists(const Task& task)
    : sites(task), table(sites, task.selection, task.targets.whole()) {
  const Patches patches(task, task.targets.whole());
  places.reserve(table.size());
  for (const std::size_t place : patches.places()) {
    if (place != no_point) places.emplace_back(table.target(place), table[place]);
  }
}

std::vector<double> KeptSearch::values(const Model& model) const {
  const std::size_t most = Selection(model).limit();
  std::vector<double> all(targets_.size() * surface_.points().bands.size(), std::nan(""));
  Model own = model;
  for (const Lists& lists : lists_) {
    const Task& task = lists.sites.task();
    const Output output(std::span<double>{all}, targets_.whole(), task.sources.bands());
    const auto power_at = [&](std::size_t band) {
      return power_of(model, task.sources.bands()[band].index);
    };
    BandRange bands;
    const auto weigh_run = [&](std::size_t first, std::size_t last) {
      const auto run = std::span(lists.places).subspan(first, last - first);
      Estimate estimate(lists.sites, own);
      std::vector<Neighbor> nearest;
      std::vector<double> found;
      for (const auto& [target, kept] : run) {
        const bool is_cut = most < task.selection.limit();
        if (is_cut) {
          nearest.assign(kept.begin(), kept.end());
          keep_nearest(lists.sites, task.selection, target.at, most, nearest);
        }
        estimate.weigh(target, is_cut ? nearest : kept);
        for (std::size_t band = bands.first; band < bands.last; ++band)
          found.push_back(estimate.value(band));
      }
      // A store that misses the cache holds up the work behind it, so the stores come together.
      const double* next = found.data();
      for (const auto& [target, kept] : run) {
        for (std::size_t band = bands.first; band < bands.last; ++band)
          output.store(band, target.column, 0, *next++);
      }
    };
    for (; bands.last < task.bands(); bands.first = bands.last) {
      own.power = power_at(bands.first);
      while (bands.last < task.bands() && power_at(bands.last) == own.power) ++bands.last;
      parallel_for(targets_.size(), 4096, task.engine.threads, weigh_run);
      if (CoincidentPoints::count_in(own))
        task.coincident.apply(targets_.whole(), output, true, bands);
    }
  }
  return all;
}

}  // namespace idwgrid::neighbors
