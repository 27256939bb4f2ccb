// The points' distinct locations. A search that meets 100,000 points at one of them takes one step.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>

#include "search/barriers.hpp"
#include "search/patches.hpp"
#include "task/location_sums.hpp"
#include "task/packing.hpp"

namespace idwgrid::neighbors {

/// A position in space, where a chord is a plain distance. It lies on a sphere whose diameter is 1,
/// or else in the plane.
using Spot = std::array<double, 3>;

/// An angle that keeps its sine and cosine for as long as it stays the same.
struct Angle {
  const Angle& set(double next) {
    const double radians = next * (std::numbers::pi / 180);
    if (next != degrees) *this = {next, std::cos(radians), std::sin(radians)};
    return *this;
  }

  double degrees = 0;
  double cosine = 1;
  double sine = 0;
};

[[nodiscard]] inline Spot spot_of(const Angle& longitude, const Angle& latitude) {
  return {latitude.cosine * longitude.cosine / 2, latitude.cosine * longitude.sine / 2,
          latitude.sine / 2};
}

[[nodiscard]] inline Spot spot_of(Position position, const Metric& metric) {
  if (!metric.is_sphere()) return {position.x, position.y, 0};
  return spot_of(Angle().set(position.x), Angle().set(metric.north() + position.y));
}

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

  /// A target of the task, with the point that it leaves out.
  [[nodiscard]] Target target(std::size_t column, std::size_t row) const {
    return {column, row, task().targets.position(column, row), 0, left_out(column)};
  }

  /// Calls `visit(point, weight)` for each of the site's points but `left_out`, unless it has NaN
  /// in `values`, which may be empty. `values` and `point` count the points as the PointSet does.
  template <typename Visit>
  void for_each_reading(std::uint32_t site, std::size_t left_out, std::span<const double> values,
                        const Visit& visit) const {
    for (std::uint32_t i = site; i < site + counts_[site]; ++i) {
      const auto point =
          static_cast<std::uint32_t>(task().sources.point(tree().entries()[i].index));
      if (i != left_out && (values.empty() || !std::isnan(values[point]))) visit(point, weight(i));
    }
  }

  struct Readings {
    std::uint32_t count = 0;
    double mean_weight = 0;
  };
  /// Counts the points that for_each_reading visits.
  [[nodiscard]] Readings readings(std::uint32_t site, std::size_t left_out,
                                  std::span<const double> values) const {
    Readings all;
    for_each_reading(site, left_out, values, [&](std::uint32_t, double weight) {
      all = {all.count + 1, all.mean_weight + weight};
    });
    if (all.count > 1) all.mean_weight /= all.count;
    return all;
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
