// The count, mean, spread and extremes of some values, and of several such sets together.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace idwgrid {

struct ValueSummary {
  double count;
  double mean;
  double deviation;
  double lowest;
  double highest;

  static ValueSummary of(double value) { return {1, value, 0, value, value}; }

  /// Of `part(i)` for i below `parts`, which is at least 1. It measures by their own range, so that
  /// no square leaves a double's, and values elsewhere cost it no digits.
  template <typename Part>
  static ValueSummary pooled(std::size_t parts, const Part& part) {
    ValueSummary all = {0, 0, 0, HUGE_VAL, -HUGE_VAL};
    for (std::size_t i = 0; i < parts; ++i) {
      const ValueSummary one = part(i);
      all = {all.count + one.count, one.mean, 0, std::min(all.lowest, one.lowest),
             std::max(all.highest, one.highest)};
    }
    const double centre = all.lowest / 2 + all.highest / 2;
    const double unit = all.highest / 2 - all.lowest / 2;
    if (unit == 0) return all;
    long double sum = 0;
    for (std::size_t i = 0; i < parts; ++i) {
      const ValueSummary one = part(i);
      sum += one.count * ((one.mean - centre) / unit);
    }
    const auto mean = static_cast<double>(sum / all.count);
    long double squares = 0;
    for (std::size_t i = 0; i < parts; ++i) {
      const ValueSummary one = part(i);
      const double within = one.deviation / unit;
      const double between = (one.mean - centre) / unit - mean;
      squares += one.count * (within * within + between * between);
    }
    all.mean = centre + unit * mean;
    all.deviation = unit * std::sqrt(static_cast<double>(squares / all.count));
    return all;
  }
};

}  // namespace idwgrid
