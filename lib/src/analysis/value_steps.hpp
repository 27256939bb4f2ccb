// From readings to the numbers that are interpolated, and back. A band has one part, or two: its
// covariate, or a bearing's second half. The first parts of all bands come before the second ones.
#pragma once

#include <span>
#include <vector>

#include "model/steps.hpp"

namespace idwgrid {

/// Throws InputError for a value that the transform can't take.
void check_values(const PointSet& points, Transform transform);

/// With a second part for each band: `heights`, where that band has a value.
[[nodiscard]] PointSet with_heights(PointSet points, std::span<const double> heights);

/// Of the first `count` bands; any others stay. A bearing becomes two parts.
[[nodiscard]] std::vector<Band> transformed(std::vector<Band> parts, std::size_t count,
                                            Transform transform);

/// Each band's first part, less its gradient times its second. Without gradients, `parts`.
[[nodiscard]] std::vector<Band> detrended(std::vector<Band> parts,
                                          std::span<const double> gradients);

/// The g for which `z - g * h` has the least squared error, given what leave-one-out predicts for
/// the two. It is 0 where the errors of h are no more than `tolerance` explains.
[[nodiscard]] double best_gradient(std::span<const double> z, std::span<const double> predicted_z,
                                   std::span<const double> h, std::span<const double> predicted_h,
                                   double tolerance);

/// A reading from what was interpolated. `second` is the gradient times the covariate, a bearing's
/// second part, or else 0.
[[nodiscard]] double restored(double first, double second, Transform transform, double tolerance);

}  // namespace idwgrid
