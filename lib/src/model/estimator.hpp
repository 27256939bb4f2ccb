// What each Fit is, for code that should work with any of them. estimators/estimators.cpp has the
// table, with one row for each.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/model.hpp"

namespace idwgrid {

struct MethodEntry;
struct Neighborhood;

struct Estimator {
  /// How its values stand to the range of the readings.
  enum class Range {
    /// The formula itself keeps them inside.
    within,
    /// The formula can overshoot, and its result is clamped. So a value may depend on the least and
    /// the greatest reading, however far away those are.
    clamped,
    /// They may lie outside.
    unbounded
  };

  Fit fit;
  Range range = Range::within;
  /// A target with points on it doesn't simply take their mean.
  bool smooths = false;
  /// What its arithmetic can promise, where that is less than that of a sum.
  double finest_tolerance = 0;
  /// A value is the sum of weight * reading over the sum of weights, and a point's weight depends
  /// on no other point. Only then can methods sum over all points, or in parts, without a search.
  bool is_ratio_of_sums = false;
  /// Where the options name no number of neighbours; 0 for all points.
  std::size_t default_neighbors = 0;
  /// It needs this many more points than Model::neighbors. Statistics and `min_points` don't count
  /// them.
  std::size_t points_beyond = 0;
  bool takes_sectors = false;

  /// For an estimator that weighs each target's neighbours. It sets a weight for each of them, at
  /// any scale. It returns false where it can make nothing of them, and the mean then takes over.
  bool (*weigh)(const Neighborhood&, std::vector<double>& weights) = nullptr;
  /// The host's vectors and the kernels also compute it, each by code of its own.
  /// Otherwise `weigh` does all the work, on the host.
  bool is_fused = false;

  /// For an estimator that works in another way, in place of `weigh`. The planner takes this method
  /// alone, and its Evaluator stores the values and any further bands.
  const MethodEntry* method = nullptr;

  /// It takes the `neighborhood_options`, and the statistics about the selected points.
  [[nodiscard]] bool has_neighborhood() const { return weigh != nullptr; }
};

/// The model options that choose a target's neighbours, or shape their weights.
inline constexpr auto neighborhood_options =
    std::to_array<std::string_view>({"power", "smoothing", "neighbors", "radius", "ellipse",
                                     "min-points", "sectors", "per-sector", "barriers"});

[[nodiscard]] const Estimator& estimator_of(const Model& model);

/// Throws the UsageError for an option that a fit without a neighbourhood can't take.
[[noreturn]] void refuse_neighborhood(Fit fit, const Prose& option);

}  // namespace idwgrid
