#include "methods/neighbors/kept_search.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "methods/neighbors/evaluators.hpp"
#include "methods/neighbors/ties.hpp"

namespace idwgrid::neighbors {
namespace {

/// Without what only weighing needs. At this power, tasks find the points on the places.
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
  return wider == plain_search(searched) &&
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
  if (room > engine.memory / sizeof(Neighbor) / groups / places.x.size()) return nullptr;
  return std::make_unique<KeptSearch>(surface, places);
}

KeptSearch::KeptSearch(const Interpolator& surface, const Places& places)
    : surface_(surface.with(plain_search(surface.model()), surface.engine())),
      targets_(places, Metric(surface.model(), surface.points())),
      tasks_(tasks_for(surface_, targets_)) {
  for (const Task& task : tasks_) lists_.emplace_back(task);
}

KeptSearch::Lists::Lists(const Task& task)
    : sites(task),
      places(task.targets.size()),
      room(std::min(task.selection.limit(), task.sources.size())),
      neighbors(room * places.size()) {
  const Patches patches(task, task.targets.whole());
  std::vector<std::uint32_t> ranks(places.size());
  std::uint32_t next = 0;
  for (const std::size_t place : patches.places()) {
    if (place != no_point) ranks[place] = next++;
  }
  for_each_neighborhood(sites, task.selection, patches, {}, [&] {
    return [&](const Target& target, std::span<const Neighbor> found) {
      const std::size_t rank = ranks[target.column];
      std::ranges::copy(found, &neighbors[rank * room]);
      places[rank] = {static_cast<std::uint32_t>(target.column),
                      static_cast<std::uint32_t>(found.size()), target.left_out};
    };
  });
}

std::vector<double> KeptSearch::values(const Model& model) const {
  const std::size_t places = targets_.size();
  const std::size_t most = Selection(model).limit();
  std::vector<double> all(places * surface_.points().bands.size(), std::nan(""));
  // A store that misses the cache holds up all work behind it, so values are put in place together.
  BigVector<double> by_rank(all.size());
  Model own = model;
  for (const Lists& lists : lists_) {
    const Task& task = lists.sites.task();
    const Output output(std::span<double>{all}, targets_.whole(), task.sources.bands());
    const Output ranked(std::span<double>{by_rank}, targets_.whole(), task.sources.bands());
    const auto power_at = [&](std::size_t band) {
      return power_of(model, task.sources.bands()[band].index);
    };
    for (BandRange bands; bands.last < task.bands();) {
      bands.first = bands.last;
      while (bands.last < task.bands() && power_at(bands.last) == power_at(bands.first))
        ++bands.last;
      own.power = power_at(bands.first);
      parallel_for(places, 4096, task.engine.threads, [&](std::size_t first, std::size_t last) {
        std::vector<Neighbor> nearest;
        std::vector<double> weights;
        for (std::size_t place = first; place < last; ++place) {
          std::span found(lists.neighbors.data() + place * lists.room, lists.places[place].count);
          if (most < task.selection.limit()) {
            nearest.assign(found.begin(), found.end());
            keep_nearest(lists.sites, task.selection,
                         targets_.position(lists.places[place].column, 0), most, nearest);
            found = nearest;
          }
          store_value(lists.sites, own,
                      {.column = place,
                       .at = targets_.position(lists.places[place].column, 0),
                       .left_out = lists.places[place].left_out},
                      found, bands, weights, ranked);
        }
        for (std::size_t band = bands.first; band < bands.last; ++band) {
          const std::size_t start = task.sources.bands()[band].index * places;
          for (std::size_t place = first; place < last; ++place) {
            all[start + lists.places[place].column] = by_rank[start + place];
          }
        }
      });
      if (CoincidentPoints::count_in(own))
        task.coincident.apply(targets_.whole(), output, true, bands);
    }
  }
  return all;
}

}  // namespace idwgrid::neighbors
