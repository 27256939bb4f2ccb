// How far from a box a point must lie for its weight to be interpolated over that box.
// docs/methods.md has the argument.
#pragma once

#include <optional>

#include "methods/tree/chebyshev.hpp"

namespace idwgrid::tree {

/// Gaps are in lengths of the box's longer side.
struct Separation {
  double target_gap = 0;
  double source_gap = 0;
  /// How much interpolating at both ends magnifies rounding errors in the weights.
  double magnification = 1;
};

/// The least gaps that keep every weight within a relative `error`; nothing where they would be too
/// wide to be of use.
[[nodiscard]] std::optional<Separation> separation_for(const Chebyshev& rule, double power,
                                                       double error);

}  // namespace idwgrid::tree
