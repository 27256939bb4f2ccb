#include "task/sources.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/parallel.hpp"
#include "geometry/chebyshev.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

struct Extremes {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::size_t missing = 0;
  double smallest = std::numeric_limits<double>::infinity();
  bool has_zero = false;

  void merge(const Extremes& more) {
    *this = {std::min(lowest, more.lowest), std::max(highest, more.highest), missing + more.missing,
             std::min(smallest, more.smallest), has_zero || more.has_zero};
  }
};

template <typename ValueAt>
Extremes find_extremes(std::size_t count, unsigned threads, const ValueAt& value_at) {
  const auto of_run = [&](std::size_t first, std::size_t last) {
    Extremes part;
    for (std::size_t i = first; i < last; ++i) {
      const double value = value_at(i);
      part.merge({value, value, std::isnan(value) ? 1U : 0U,
                  value == 0 ? HUGE_VAL : std::abs(value), value == 0});
    }
    return part;
  };
  return parallel_reduce(count, threads, of_run, &Extremes::merge);
}

Extremes extremes_of_band(const PointSet& points, const Band& band, unsigned threads) {
  return find_extremes(points.size(), threads, [&](std::size_t i) {
    return takes_part(points, band, i) ? band.values[i] : std::nan("");
  });
}

}  // namespace

Sources Sources::with_gaps(const PointSet& points, const Targets& targets, unsigned threads) {
  Sources all(points, targets);
  all.has_gaps_ = true;
  for (std::uint32_t i = 0; i < points.weights.size(); ++i) {
    if (has_weight(points, i)) all.kept_.push_back(i);
  }
  all.point_count_ = all.kept_.empty() ? points.size() : all.kept_.size();
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const auto [lowest, highest, missing, smallest, has_zero] =
        extremes_of_band(points, points.bands[band], threads);
    if (missing == points.size()) continue;
    all.bands_.push_back({band, lowest, highest, smallest, has_zero, points.size() - missing});
    all.scales_.push_back({all.bands_.back().centre(), all.bands_.back().half_range()});
  }
  all.find_extents({}, threads);
  return all;
}

std::vector<Sources> Sources::group(const PointSet& points, const Model& model,
                                    const Targets& targets, unsigned threads,
                                    const OtherPoints& others) {
  std::vector<Sources> groups;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::vector<double>& values = points.bands[band].values;
    const Extremes range = extremes_of_band(points, points.bands[band], threads);
    if (range.missing == values.size()) continue;

    Sources sources(points, targets);
    for (std::uint32_t i = 0; range.missing > 0 && i < values.size(); ++i) {
      if (takes_part(points, points.bands[band], i)) sources.kept_.push_back(i);
    }
    auto group = std::ranges::find_if(groups, [&](const Sources& other) {
      return other.bands_.size() < max_bands &&
             power_of(model, other.bands_[0].index) == power_of(model, band) &&
             other.kept_ == sources.kept_;
    });
    if (group == groups.end()) group = groups.insert(group, std::move(sources));
    group->point_count_ = values.size() - range.missing;
    SourceBand added = {band, range.lowest, range.highest, range.smallest, range.has_zero};
    if (!others.ranges.empty()) {
      const SourceBand& all = others.ranges[band];
      added = {band, std::min(added.lowest, all.lowest), std::max(added.highest, all.highest),
               std::min(added.smallest, all.smallest), added.has_zero || all.has_zero};
    }
    group->bands_.push_back(added);
    group->scales_.push_back({added.centre(), added.half_range()});
  }
  for (Sources& group : groups) group.find_extents(group.add_proxies(others), threads);
  return groups;
}

std::vector<double> Sources::add_proxies(const OtherPoints& others) {
  constexpr std::size_t box_numbers = sizeof(ProxyBox) / sizeof(double);
  std::vector<double> box_weights(others.proxies.size() / box_numbers);
  if (box_weights.empty()) return {};
  // The values of fixed lines may have widened the range that the proxies were scaled by.
  const Scale own = scales_[0];
  const double unit = own.half_range > 0 ? own.half_range : 1;
  const double shift = (others.ranges[0].centre() - own.centre) / unit;
  const double stretch = others.ranges[0].half_range() / unit;

  const tree::Chebyshev rule(ProxyBox::order);
  proxies_.reserve(box_weights.size() * ProxyBox::size);
  for (std::size_t index = 0; index < box_weights.size(); ++index) {
    ProxyBox box;
    std::memcpy(static_cast<void*>(&box), &others.proxies[index * box_numbers], sizeof box);
    const Position centre = targets_->in_frame(box.centre.x, box.centre.y);
    double total = 0;
    double magnitude = 0;
    for (std::size_t node = 0; node < ProxyBox::size; ++node) {
      const Position offset = tree::NodeBox{{}, box.half_sides}.node_offset(rule, node);
      // On the sphere a box may lie across the meridian where the frame's longitudes wrap round.
      const Position position =
          targets_->metric().is_sphere()
              ? targets_->in_frame(box.centre.x + offset.x, box.centre.y + offset.y)
              : Position{centre.x + offset.x, centre.y + offset.y};
      const double weighted = shift * box.weights[node] + stretch * box.weighted_values[node];
      // A weight that has cancelled to 0 must still carry its weighted value.
      const double weight = box.weights[node] != 0 ? box.weights[node] : 1e-20 * weighted;
      proxies_.push_back({position, weight, weight != 0 ? weighted / weight : 0});
      total += weight;
      magnitude += std::max(std::abs(weight), std::abs(weighted));
    }
    box_weights[index] = total / ProxyBox::size;
    cancellation_ = std::max(cancellation_, magnitude / total);
  }
  return box_weights;
}

void Sources::find_extents(std::span<const double> box_weights, unsigned threads) {
  const auto box_of = [&](std::size_t first, std::size_t last) {
    Bounds box = no_box;
    for (std::size_t i = first; i < last; ++i) box = joined(box, box_at(position(i)));
    return box;
  };
  bounds_ = parallel_reduce(size(), threads, box_of,
                            [](Bounds& all, const Bounds& next) { all = joined(all, next); });
  if (!has_weights()) return;
  const Extremes weights = find_extremes(
      point_count_ + box_weights.size(), threads,
      [&](std::size_t i) { return is_proxy(i) ? box_weights[i - point_count_] : given_weight(i); });
  weight_scale_ = 1 / weights.highest;
  weight_ratio_ = weights.highest / weights.lowest;
}

std::size_t Sources::left_out(std::size_t column) const {
  const std::size_t point = targets_->left_out(column);
  if (kept_.empty()) return point < point_count_ ? point : no_point;
  const auto found = std::ranges::lower_bound(kept_, point);
  if (found == kept_.end() || *found != point) return no_point;
  return static_cast<std::size_t>(found - kept_.begin());
}

std::shared_ptr<const Quadtree> Indexes::tree(const Sources& sources, Kind kind, unsigned threads) {
  // Threads that want the same tree wait for one of them to build it.
  const std::scoped_lock lock(mutex_);
  const Targets::FrameKey frame = sources.targets().frame_key();
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.frame != frame && entry.tree.use_count() == 1;
  });
  for (const Entry& entry : entries_) {
    if (entry.frame == frame && entry.kind == kind && entry.kept == sources.kept() &&
        entry.proxies == sources.proxies_)
      return entry.tree;
  }
  auto tree = std::make_shared<Quadtree>(Quadtree::of(
      sources.size(), [&](std::size_t i) { return sources.position(i); }, kind.capacity, threads));
  if (kind.sorted_leaves) tree->sort_leaves(threads);
  entries_.push_back({frame, kind, sources.kept(), sources.proxies_, tree});
  return tree;
}

void Indexes::drop_unused() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const Entry& entry) { return entry.tree.use_count() == 1; });
}

}  // namespace idwgrid
