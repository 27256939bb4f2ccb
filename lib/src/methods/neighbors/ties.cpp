#include "methods/neighbors/ties.hpp"

#include <algorithm>
#include <cmath>

namespace idwgrid::neighbors {

void sort_by_rank(const Sites& sites, std::span<Neighbor> neighbors) {
  std::ranges::sort(neighbors, [&](const Neighbor& a, const Neighbor& b) {
    return a.squared != b.squared ? a.squared < b.squared : sites.at(a.site) < sites.at(b.site);
  });
}

void keep_nearest(const Sites& sites, const Selection& selection, Position target,
                  std::size_t limit, std::vector<Neighbor>& neighbors) {
  std::size_t first = 0;
  for (; first < neighbors.size() && neighbors[first].taken < limit; ++first) {
    limit -= neighbors[first].taken;
  }
  if (first == neighbors.size()) return;
  const double cut = std::sqrt(neighbors[first].squared);
  const auto ties = [&](std::size_t i) {
    return std::abs(std::sqrt(neighbors[i].squared) - cut) <= selection.tie_at(cut);
  };
  std::size_t last = first + 1;
  while (last < neighbors.size() && ties(last)) ++last;
  while (first > 0 && ties(first - 1)) limit += neighbors[--first].taken;

  const std::span tied = std::span(neighbors).subspan(first, last - first);
  const Metric& metric = sites.task().metric();
  std::ranges::sort(tied, [&](const Neighbor& a, const Neighbor& b) {
    return std::pair(metric.short_way(target, sites.at(a.site)), a.site) <
           std::pair(metric.short_way(target, sites.at(b.site)), b.site);
  });
  std::size_t kept = 0;
  for (; limit > 0; limit -= tied[kept++].taken) {
    tied[kept].taken = static_cast<std::uint32_t>(std::min<std::size_t>(tied[kept].taken, limit));
  }
  sort_by_rank(sites, tied.first(kept));
  neighbors.resize(first + kept);
}

}  // namespace idwgrid::neighbors
