#pragma once

#include <algorithm>

namespace idwgrid::lines {

/// Where a function rises through 0, to within `precision`, by the Illinois method. It is below 0
/// at `low` and not at `high`. Each call lies between the last that was below 0 and the last that
/// wasn't.
template <typename Function>
double root_of(const Function& function, double low, double at_low, double high, double at_high,
               double precision) {
  int last_side = 0;
  while (high - low > precision) {
    const double x = std::clamp(low + (high - low) * (at_low / (at_low - at_high)),
                                low + precision / 4, high - precision / 4);
    const double value = function(x);
    if (value == 0) return x;
    const int side = value < 0 ? -1 : 1;
    (side < 0 ? low : high) = x;
    (side < 0 ? at_low : at_high) = value;
    if (side == last_side) (side < 0 ? at_high : at_low) /= 2;
    last_side = side;
  }
  return (low + high) / 2;
}

}  // namespace idwgrid::lines
