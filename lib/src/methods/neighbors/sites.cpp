#include "methods/neighbors/sites.hpp"

#include <mutex>

#include "base/parallel.hpp"

namespace idwgrid::neighbors {

Sites::Sites(const Task& task)
    : SortedPoints(task, {.capacity = 12, .sorted_leaves = true}), counts_(task.sources.size()) {
  const auto points = static_cast<std::uint32_t>(counts_.size());
  std::vector<std::uint32_t> repeated;
  std::mutex mutex;
  parallel_for(points, 1U << 15U, task.engine.threads, [&](std::size_t first, std::size_t last) {
    std::vector<std::uint32_t> found;
    for (auto site = static_cast<std::uint32_t>(first); site < last; ++site) {
      if (site > 0 && at(site - 1) == at(site)) continue;
      std::uint32_t end = site + 1;
      while (end < points && at(end) == at(site)) ++end;
      counts_[site] = end - site;
      if (end > site + 1) found.push_back(site);
    }
    const std::scoped_lock lock(mutex);
    repeated.insert(repeated.end(), found.begin(), found.end());
  });

  if (task.selection.has_barriers()) {
    barriers_.emplace(task.model.barriers, task.targets, task.engine.threads);
    enclosures_.resize(tree().nodes().size());
    mark_enclosures(0, std::nullopt);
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
                summarise(repeated[index], band)};
          }
        }
      });
}

Enclosure Sites::mark_enclosures(std::uint32_t node, std::optional<Enclosure> known) {
  const Quadtree::Node& own = tree().nodes()[node];
  if (!known) known = barriers_->enclosure_of(own.box);
  Enclosure all = known.value_or(0);
  for (std::uint32_t child = own.first_child; child < own.last_child; ++child)
    all |= mark_enclosures(child, known);
  if (!known && own.is_leaf()) {
    for_each_in(own, [&](std::uint32_t site) {
      all |= barriers_->enclosure_of(box_at(at(site))).value_or(any_enclosure);
    });
  }
  return enclosures_[node] = all;
}

Sites::Summary Sites::summary(std::uint32_t site, std::size_t band) const {
  if (counts_[site] > 1) return repeats(site, band).summary;
  const double given = task().sources.given_value(tree().entries()[site].index, band);
  return {value(site, band), 0, given, given};
}

Sites::Summary Sites::summarise(std::uint32_t site, std::size_t band) const {
  const std::uint32_t end = site + counts_[site];
  Summary summary = {0, 0, HUGE_VAL, -HUGE_VAL};
  long double sum = 0;
  for (std::uint32_t point = site; point < end; ++point) {
    const double given = task().sources.given_value(tree().entries()[point].index, band);
    summary.lowest = std::min(summary.lowest, given);
    summary.highest = std::max(summary.highest, given);
    sum += value(point, band);
  }
  summary.mean = static_cast<double>(sum / counts_[site]);
  for (std::uint32_t point = site; point < end; ++point) {
    summary.variance += std::pow(value(point, band) - summary.mean, 2) / counts_[site];
  }
  return summary;
}

}  // namespace idwgrid::neighbors
