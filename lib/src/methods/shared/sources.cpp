#include "methods/shared/sources.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

struct Extremes {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::size_t missing = 0;
  double smallest = std::numeric_limits<double>::infinity();
  bool has_zero = false;
};

template <typename ValueAt>
Extremes find_extremes(std::size_t count, unsigned threads, const ValueAt& value_at) {
  constexpr std::size_t grain = 1U << 18U;
  std::vector<Extremes> parts(count / grain + 1);
  parallel_for(count, grain, threads, [&](std::size_t first, std::size_t last) {
    Extremes part;
    for (std::size_t i = first; i < last; ++i) {
      const double value = value_at(i);
      part = {std::min(part.lowest, value), std::max(part.highest, value),
              part.missing + (std::isnan(value) ? 1 : 0),
              std::min(part.smallest, value == 0 ? HUGE_VAL : std::abs(value)),
              part.has_zero || value == 0};
    }
    parts[first / grain] = part;
  });
  Extremes all;
  for (const Extremes& part : parts) {
    all = {std::min(all.lowest, part.lowest), std::max(all.highest, part.highest),
           all.missing + part.missing, std::min(all.smallest, part.smallest),
           all.has_zero || part.has_zero};
  }
  return all;
}

}  // namespace

std::vector<Sources> Sources::group(const PointSet& points, const Model& model,
                                    const Targets& targets, unsigned threads,
                                    std::span<const SourceBand> ranges) {
  std::vector<Sources> groups;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::vector<double>& values = points.bands[band].values;
    const Extremes range = find_extremes(values.size(), threads, [&](std::size_t i) {
      return takes_part(points, points.bands[band], i) ? values[i] : std::nan("");
    });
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
    if (group == groups.end()) {
      const Extremes x = find_extremes(sources.size(), threads,
                                       [&](std::size_t i) { return sources.position(i).x; });
      const Extremes y = find_extremes(sources.size(), threads,
                                       [&](std::size_t i) { return sources.position(i).y; });
      sources.bounds_ = {x.lowest, y.lowest, x.highest, y.highest};
      if (sources.has_weights()) {
        const Extremes weights = find_extremes(sources.size(), threads,
                                               [&](std::size_t i) { return sources.weight(i); });
        sources.weight_scale_ = 1 / weights.highest;
        sources.weight_ratio_ = weights.highest / weights.lowest;
      }
      group = groups.insert(group, std::move(sources));
    }
    SourceBand added = {band, range.lowest, range.highest, range.smallest, range.has_zero};
    if (!ranges.empty()) {
      added.lowest = std::min(added.lowest, ranges[band].lowest);
      added.highest = std::max(added.highest, ranges[band].highest);
    }
    group->bands_.push_back(added);
    group->scales_.push_back({added.centre(), added.half_range()});
  }
  return groups;
}

std::size_t Sources::left_out(std::size_t column) const {
  const std::size_t point = targets_->left_out(column);
  if (kept_.empty()) return point < size() ? point : no_point;
  const auto found = std::ranges::lower_bound(kept_, point);
  if (found == kept_.end() || *found != point) return no_point;
  return static_cast<std::size_t>(found - kept_.begin());
}

}  // namespace idwgrid
