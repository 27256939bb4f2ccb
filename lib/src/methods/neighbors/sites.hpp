// The points' distinct locations. A search that meets 100,000 points at one of them takes one step.
#pragma once

#include <optional>

#include "methods/neighbors/barriers.hpp"
#include "methods/neighbors/spot.hpp"
#include "methods/shared/location_sums.hpp"
#include "methods/shared/sorted_points.hpp"
#include "methods/shared/value_summary.hpp"

namespace idwgrid::neighbors {

/// A site is named by the first of its points, which are consecutive in one leaf.
class Sites : public SortedPoints {
 public:
  explicit Sites(const Task& task);

  [[nodiscard]] std::uint32_t count(std::uint32_t site) const { return counts_[site]; }
  [[nodiscard]] Position at(std::uint32_t site) const { return tree().entries()[site].position; }
  [[nodiscard]] Spot spot(std::uint32_t site) const {
    return spots_.empty() ? Spot{at(site).x, at(site).y, 0} : spots_[site];
  }
  [[nodiscard]] bool holds(std::uint32_t site, std::size_t point) const {
    return point - site < counts_[site];
  }

  /// The mean weight and the weighted mean value of the site's points but `left_out`, where there
  /// are any.
  [[nodiscard]] LocationSums::Total means(std::uint32_t site, std::size_t band,
                                          std::size_t left_out) const {
    if (counts_[site] == 1) return {weight(site), value(site, band)};
    const LocationSums& sums = repeats(site, band).sums;
    const bool is_here = holds(site, left_out);
    const LocationSums::Total total = is_here ? sums.without(term(left_out, band)) : sums.total();
    return {total.weight / (counts_[site] - (is_here ? 1 : 0)), total.mean};
  }

  [[nodiscard]] const std::optional<Barriers>& barriers() const { return barriers_; }

  /// Where there are barriers: false only if all of the node's sites are in other enclosures.
  [[nodiscard]] bool may_share(std::uint32_t node, Enclosure enclosure) const {
    return (enclosures_[node] & enclosure) == enclosure;
  }

  /// Of the values at a site as they were given, whatever their weights.
  [[nodiscard]] ValueSummary summary(std::uint32_t site, std::size_t band) const;

  template <typename Visit>
  void for_each_in(const Quadtree::Node& node, const Visit& visit) const {
    for (std::uint32_t site = node.first; site < node.last; site += counts_[site]) visit(site);
  }

 private:
  struct Repeats {
    LocationSums sums;
    ValueSummary summary;
  };

  [[nodiscard]] LocationSums::Term term(std::size_t point, std::size_t band) const {
    return {point, weight(point), value(point, band)};
  }
  /// Sites of several points keep the index of their summaries in their second point's count.
  [[nodiscard]] const Repeats& repeats(std::uint32_t site, std::size_t band) const {
    return repeats_[counts_[site + 1] * task().bands() + band];
  }
  [[nodiscard]] ValueSummary summary_of_point(std::size_t point, std::size_t band) const;

  /// Adds the enclosures of the node's sites as targets see them `turn` degrees to the east.
  Enclosure mark_enclosures(std::uint32_t node, double turn, std::optional<Enclosure> known);

  BigVector<std::uint32_t> counts_;
  /// Only on the sphere.
  BigVector<Spot> spots_;
  BigVector<Repeats> repeats_;
  std::optional<Barriers> barriers_;
  /// For each node, those of all its sites.
  std::vector<Enclosure> enclosures_;
};

}  // namespace idwgrid::neighbors
