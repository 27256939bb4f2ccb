#pragma once

namespace idwgrid {

/// Whether PointSet::weights may hold it.
[[nodiscard]] inline bool is_weight(double number) {
  return number == 0 || (number >= 1e-50 && number <= 1e50);
}

}  // namespace idwgrid
