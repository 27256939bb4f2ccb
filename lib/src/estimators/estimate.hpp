// One target's value from its neighbours, by the model's estimator, in double precision.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "estimators/estimators.hpp"

namespace idwgrid::neighbors {

/// The share by which a neighbour's distance may be off. A plane's taper magnifies errors without
/// bound, so it allows none.
[[nodiscard]] inline double allowed_distance_error(const Task& task) {
  const bool is_bounded = estimator_of(task.model).is_ratio_of_sums;
  return is_bounded ? task.tolerance() / (10 * std::max(task.model.power, 1.0)) : 0;
}

/// It serves one thread, for one target after another. The sites and the model outlive it.
class Estimate {
 public:
  /// A point of the PointSet, and its share of a value.
  struct Term {
    std::uint32_t point;
    double weight;
  };

  /// Names the first option of the model that `terms` doesn't act on, if there is one.
  [[nodiscard]] static std::optional<OptionName> unknown_to_terms(const Model& model);

  Estimate(const Sites& sites, const Model& model);

  /// Weighs the target's neighbours. `values` is as NeighborQuery::find takes it.
  void weigh(const Target& target, std::span<const Neighbor> selected,
             std::span<const double> values = {});
  /// What those weights make of one of the task's bands, as Output::store takes it. The caller sees
  /// to points on the target and to the largest gap.
  [[nodiscard]] double value(std::size_t band) const;

  /// The weight of each point, for readings that the task doesn't hold. These weights allow for
  /// points on the target and for the largest gap. They add up to 1, and there are none where the
  /// target has no value. Every point whose absence would change them is there, if only with 0.
  [[nodiscard]] std::span<const Term> terms(const Target& target,
                                            std::span<const Neighbor> selected,
                                            std::span<const double> values = {},
                                            const NearestSites& known = {});

  /// Selects among the points that have one of these values, and sums their terms, with each value
  /// less `centre`. It is NaN where there are no terms.
  [[nodiscard]] double value_from(const Target& target, std::span<const double> values,
                                  double centre, const NearestSites& known = {});

 private:
  /// Makes these the neighbours in hand, and returns how many points they hold.
  std::size_t take(std::span<const Neighbor> neighbors, std::span<const double> values);

  const Sites& sites_;
  const Model& model_;
  const Estimator& estimator_;
  NeighborQuery selected_;
  /// These find what the mean selects, and the points that lie on a target.
  NeighborQuery counted_;
  NeighborQuery on_target_;

  Target target_{};
  std::span<const Neighbor> neighbors_;
  std::vector<double> point_weights_;
  std::vector<double> weights_;
  /// The sum of the weights, or NaN where the target has too few points.
  double total_ = 0;
  std::vector<Term> terms_;
};

}  // namespace idwgrid::neighbors
