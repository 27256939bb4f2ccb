// The mean of all points is a ratio of two sums, so points can be taken out of it afterwards.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "idwgrid/interpolator.hpp"
#include "model/targets.hpp"

namespace idwgrid {

/// At each place, band after band: the mean of all the points, and the logarithm of their sum of
/// weights.
struct AllPoints {
  std::vector<double> means;
  std::vector<double> log_weights;
};

/// It heeds only the model's options that shape a weight.
[[nodiscard]] AllPoints sum_all_points(const Interpolator& surface, const Targets& places,
                                       const Progress& progress);

/// Whether means_without_groups takes the surface, and is quicker than a pass for each group.
[[nodiscard]] bool can_subtract_groups(const Interpolator& surface, std::size_t groups);

/// For each band and point, the mean of the points outside its group, from the sums over all points
/// less those over the group. Where that leaves too few digits, it gives NaN and sets the point's
/// `is_open`, which starts clear. `progress` serves only to cancel.
[[nodiscard]] std::vector<double> means_without_groups(
    const Interpolator& surface, std::span<const std::vector<std::size_t>> groups,
    std::vector<bool>& is_open, const Progress& progress);

}  // namespace idwgrid
