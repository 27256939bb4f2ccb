// Round numbers along an axis.
#pragma once

#include <string>
#include <vector>

namespace idwgrid {

struct Tick {
  /// From 0 at the axis's low end to 1 at its high end.
  double share = 0;
  std::string label;
};

/// At most about `most` multiples of 1, 2 or 5 times a power of ten.
[[nodiscard]] std::vector<Tick> round_ticks(double low, double high, double most);

/// `value`, to about a thousandth of `range`.
[[nodiscard]] std::string tick_label(double value, double range);

}  // namespace idwgrid
