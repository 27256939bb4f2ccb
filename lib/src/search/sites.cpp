#include "search/sites.hpp"

#include <mutex>

#include "base/parallel.hpp"

namespace idwgrid::neighbors {

Sites::Sites(const Task& task)
    : SortedPoints(task, {.capacity = 12, .sorted_leaves = true}), counts_(task.sources.size()) {
  const auto points = static_cast<std::uint32_t>(counts_.size());
  if (task.metric().is_sphere()) spots_.resize(points);
  std::vector<std::uint32_t> repeated;
  std::mutex mutex;
  parallel_for(points, 1U << 15U, task.engine.threads, [&](std::size_t first, std::size_t last) {
    std::vector<std::uint32_t> found;
    for (auto site = static_cast<std::uint32_t>(first); site < last; ++site) {
      if (site > 0 && at(site - 1) == at(site)) continue;
      std::uint32_t end = site + 1;
      while (end < points && at(end) == at(site)) ++end;
      counts_[site] = end - site;
      if (!spots_.empty()) spots_[site] = spot_of(at(site), task.metric());
      if (end > site + 1) found.push_back(site);
    }
    const std::scoped_lock lock(mutex);
    repeated.insert(repeated.end(), found.begin(), found.end());
  });

  if (task.selection.has_barriers()) {
    barriers_.emplace(task.model.barriers, task.targets, task.engine.threads);
    enclosures_.resize(tree().nodes().size());
    for (const double turn : task.targets.turns()) mark_enclosures(0, turn, std::nullopt);
  }

  repeats_.resize(repeated.size() * task.bands());
  parallel_for(
      repeated.size(), 1U << 12U, task.engine.threads, [&](std::size_t first, std::size_t last) {
        for (std::size_t index = first; index < last; ++index) {
          counts_[repeated[index] + 1] = static_cast<std::uint32_t>(index);
          for (std::size_t band = 0; band < task.bands(); ++band) {
            repeats_[index * task.bands() + band] = {
                LocationSums::of(counts_[repeated[index]],
                                 [&](std::size_t i) { return term(repeated[index] + i, band); }),
                ValueSummary::pooled(counts_[repeated[index]], [&](std::size_t i) {
                  return summary_of_point(repeated[index] + i, band);
                })};
          }
        }
      });
}

Enclosure Sites::mark_enclosures(std::uint32_t node, double turn, std::optional<Enclosure> known) {
  const Quadtree::Node& own = tree().nodes()[node];
  if (!task().targets.may_see(moved_east(own.box, turn))) return 0;
  if (!known) known = barriers_->enclosure_of(moved_east(own.box, turn));
  Enclosure all = known.value_or(0);
  for (std::uint32_t child = own.first_child; child < own.last_child; ++child)
    all |= mark_enclosures(child, turn, known);
  if (!known && own.is_leaf()) {
    for_each_in(own, [&](std::uint32_t site) {
      all |= barriers_->enclosure_of(moved_east(box_at(at(site)), turn)).value_or(any_enclosure);
    });
  }
  return enclosures_[node] |= all;
}

ValueSummary Sites::summary(std::uint32_t site, std::size_t band) const {
  return counts_[site] > 1 ? repeats(site, band).summary : summary_of_point(site, band);
}

ValueSummary Sites::summary_of_point(std::size_t point, std::size_t band) const {
  return ValueSummary::of(task().sources.given_value(tree().entries()[point].index, band));
}

}  // namespace idwgrid::neighbors
