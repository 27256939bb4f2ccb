#define HWY_TARGET_INCLUDE "search/series/lanes_simd.cpp"
#include "task/simd_targets.hpp"
// Then, once for each kind:
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/compiler.hpp"
#include "search/series/lanes.hpp"
#include "task/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE {
namespace {

using series::Block;
using series::block_bands;
using series::Nearby;
using series::Outcome;
using series::Station;
using Doubles = Vector<double>;
constexpr Tag<double> doubles;
constexpr std::size_t width = lanes<double>;

HWY_INLINE Doubles all(double number) {
  return hn::Set(doubles, number);
}

HWY_INLINE Doubles reading(const Block& block, std::size_t point, std::size_t row,
                           std::size_t band) {
  return hn::LoadU(doubles, block.readings + (point * block.rows + row) * block_bands + band);
}

/// Writes a vector of bands' values, and returns whether all are settled. With a smaller sum of
/// weights, those that underflowed could have counted.
HWY_INLINE bool finish(const Task& task, Doubles value, Doubles weight, Doubles count,
                       double* values, std::size_t stride) {
  const auto enough =
      hn::Ge(count, all(static_cast<double>(std::max<std::size_t>(task.model.min_points, 1))));
  const auto unsettled = hn::AndNot(hn::Gt(weight, all(1e-100)), enough);
  std::array<double, width> own;
  hn::StoreU(hn::IfThenElse(unsettled, all(HUGE_VAL), hn::IfThenElse(enough, value, all(NAN))),
             doubles, own.data());
  for (std::size_t i = 0; i < width; ++i) values[i * stride] = own[i];
  return hn::AllFalse(doubles, unsettled);
}

/// How many points each of a vector of bands is to select.
HWY_INLINE Doubles points_wanted(const Task& task, const Block& block, std::size_t band) {
  return hn::Min(all(static_cast<double>(task.selection.limit())),
                 hn::LoadU(doubles, block.counts + band));
}

/// The count, or 0 for bands with no value within the greatest gap.
HWY_INLINE Doubles within_gap(const Task& task, const Block& block, const Nearby& nearby,
                              std::size_t band, Doubles count) {
  if (!task.model.max_gap) return count;
  const double gap = largest_gap(task.model, task.selection);
  Doubles near = all(0);
  for (const Station& station : nearby.stations) {
    if (station.distance > gap || hn::AllTrue(doubles, hn::Gt(near, all(0)))) break;
    near = hn::Add(near, reading(block, station.site, 1, band));
  }
  return hn::IfThenElseZero(hn::Gt(near, all(0)), count);
}

template <bool IsPlain>
Outcome select_means(const Task& task, const Block& block, const Nearby& nearby, double* values,
                     std::size_t stride) {
  constexpr std::size_t vectors = std::min<std::size_t>(4, block_bands / width);
  bool settled = true;
  for (std::size_t band = 0; band < block_bands; band += vectors * width) {
    std::array<Doubles, vectors> left;
    std::array<Doubles, vectors> weights;
    std::array<Doubles, vectors> sums;
    for (std::size_t v = 0; v < vectors; ++v) {
      left[v] = points_wanted(task, block, band + v * width);
      weights[v] = sums[v] = all(0);
    }
    bool is_full = false;
    for (const Station& station : nearby.stations) {
      Doubles any_left = all(0);
      IDWGRID_UNROLL(4)
      for (std::size_t v = 0; v < vectors; ++v) {
        const auto own = [&](std::size_t row) HWY_ATTR {
          return reading(block, station.site, row, band + v * width);
        };
        const Doubles taken = hn::Min(own(1), left[v]);
        const Doubles weight = hn::Mul(taken, all(station.weight));
        left[v] = hn::Sub(left[v], taken);
        sums[v] = hn::MulAdd(weight, own(0), sums[v]);
        weights[v] = IsPlain ? hn::Add(weight, weights[v]) : hn::MulAdd(weight, own(2), weights[v]);
        any_left = hn::Or(any_left, left[v]);
      }
      is_full = hn::AllTrue(doubles, hn::Eq(any_left, all(0)));
      if (is_full) break;
    }
    if (!is_full && !nearby.is_whole) return Outcome::too_few_stations;
    IDWGRID_UNROLL(4)
    for (std::size_t v = 0; v < vectors; ++v) {
      const std::size_t own = band + v * width;
      const Doubles count = hn::Sub(points_wanted(task, block, own), left[v]);
      settled &= finish(task, hn::Div(sums[v], weights[v]), weights[v],
                        within_gap(task, block, nearby, own, count), values + own * stride, stride);
    }
  }
  return settled ? Outcome::settled : Outcome::unsettled;
}

/// Weighted sums over offsets (x, y) and values z. They cancel by no more than the ridge allows.
struct Moments {
  Doubles weight, x, y, xx, xy, yy, z, xz, yz;

  /// As PlaneFit::solve. `per_radius` is 1 over Taper::radius.
  [[nodiscard]] HWY_INLINE Doubles plane_value(Doubles per_radius) const {
    const Doubles mx = x / weight;
    const Doubles my = y / weight;
    const Doubles mz = z / weight;
    const Doubles per_spread = all(1) / (xx + yy);
    const Doubles off_centre = mx * mx + my * my;
    const Doubles one_sided = off_centre * weight * per_spread;
    const Doubles ridge =
        ridge_of(doubles, one_sided, (xx + yy) / weight * per_radius * per_radius).value;
    const Doubles a = (xx - mx * x) * per_spread + ridge;
    const Doubles b = (xy - mx * y) * per_spread;
    const Doubles c = (yy - my * y) * per_spread + ridge;
    const Doubles east = (xz - mx * z) * per_spread;
    const Doubles north = (yz - my * z) * per_spread;
    return mz - ((c * east - b * north) * mx + (a * north - b * east) * my) / (a * c - b * b);
  }
};

Outcome select_planes(const Task& task, const Block& block, const Nearby& nearby, double* values,
                      std::size_t stride) {
  const Selection& selection = task.selection;
  const Doubles zero = all(0);
  bool settled = true;
  for (std::size_t band = 0; band < block_bands; band += width) {
    Doubles left = points_wanted(task, block, band);
    Doubles farthest = zero;
    std::size_t used = 0;
    for (; used < nearby.stations.size() && !hn::AllTrue(doubles, hn::Eq(left, zero)); ++used) {
      const Station& station = nearby.stations[used];
      const Doubles taken = hn::Min(reading(block, station.site, 1, band), left);
      left = left - taken;
      farthest = hn::Max(farthest, hn::IfThenElseZero(taken > zero, all(station.distance)));
    }
    if (!nearby.is_whole && !hn::AllTrue(doubles, hn::Eq(left, zero)))
      return Outcome::too_few_stations;
    Doubles count = points_wanted(task, block, band) - left;
    const auto has_beyond = hn::Eq(count, all(static_cast<double>(selection.limit())));
    count = count - hn::IfThenElseZero(has_beyond, all(1));
    const Doubles radius = hn::Min(hn::IfThenElse(has_beyond, farthest, all(HUGE_VAL)),
                                   all(task.model.radius.value_or(HUGE_VAL)));
    const Doubles per_radius = all(1) / radius;
    const double fixed_tie = selection.tie_at(0);
    const Doubles tie = all(fixed_tie) * per_radius + all(selection.tie_at(1) - fixed_tie);

    Moments sums = {zero, zero, zero, zero, zero, zero, zero, zero, zero};
    left = points_wanted(task, block, band);
    for (const Station& station : std::span(nearby.stations).first(used)) {
      const Doubles taken = hn::Min(reading(block, station.site, 1, band), left);
      left = left - taken;
      const Doubles inside = all(1) - all(station.distance) * per_radius;
      const Doubles factor =
          hn::IfThenElseZero(inside > tie, inside * inside * taken * all(station.weight));
      const Doubles w = block.rows == 2 ? factor : factor * reading(block, station.site, 2, band);
      const Doubles wz = factor * reading(block, station.site, 0, band);
      const Doubles x = all(station.offset.x);
      const Doubles y = all(station.offset.y);
      sums = {sums.weight + w,     sums.x + w * x,      sums.y + w * y,
              sums.xx + w * x * x, sums.xy + w * x * y, sums.yy + w * y * y,
              sums.z + wz,         sums.xz + wz * x,    sums.yz + wz * y};
    }
    settled &= finish(task, sums.plane_value(per_radius), hn::Min(sums.weight, sums.xx + sums.yy),
                      within_gap(task, block, nearby, band, count), values + band * stride, stride);
  }
  return settled ? Outcome::settled : Outcome::unsettled;
}

Outcome select(const Task& task, const Block& block, const Nearby& nearby, double* values,
               std::size_t stride) {
  if (task.model.fit == Fit::plane) return select_planes(task, block, nearby, values, stride);
  return block.rows == 2 ? select_means<true>(task, block, nearby, values, stride)
                         : select_means<false>(task, block, nearby, values, stride);
}

Outcome multiply(const Task& task, const Block& block, const double* weights, double* values,
                 std::size_t stride) {
  const std::size_t count = task.sources.size();
  bool settled = true;
  // Two vectors of bands, for twelve sums in registers.
  for (std::size_t band = 0; band < block_bands; band += 2 * width) {
    std::array<Doubles, 4 * series::product_targets> sums;
    IDWGRID_UNROLL(12)
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = all(0);
    for (std::size_t point = 0; point < count; ++point) {
      IDWGRID_UNROLL(12)
      for (std::size_t i = 0; i < sums.size(); ++i) {
        const std::size_t part = i / series::product_targets;
        sums[i] = hn::MulAdd(all(weights[i % series::product_targets * count + point]),
                             reading(block, point, part % 2, band + part / 2 * width), sums[i]);
      }
    }
    IDWGRID_UNROLL(6)
    for (std::size_t i = 0; i < sums.size() / 2; ++i) {
      const std::size_t target = i % series::product_targets;
      const std::size_t vector = i / series::product_targets;
      const std::size_t own = band + vector * width;
      const Doubles weight = sums[(2 * vector + 1) * series::product_targets + target];
      settled &=
          finish(task, sums[2 * vector * series::product_targets + target] / weight, weight,
                 hn::LoadU(doubles, block.counts + own), values + own * stride + target, stride);
    }
  }
  return settled ? Outcome::settled : Outcome::unsettled;
}

}  // namespace

series::Lanes series_lanes() {
  return {select, multiply};
}

}  // namespace idwgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace idwgrid {

HWY_EXPORT(series_lanes);

series::Lanes series::best_lanes() {
  return HWY_DYNAMIC_DISPATCH(series_lanes)();
}

}  // namespace idwgrid
#endif
