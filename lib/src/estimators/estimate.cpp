#include "estimators/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "task/host_sums.hpp"

namespace idwgrid::neighbors {

std::optional<OptionName> Estimate::unknown_to_terms(const Model& model) {
  if (estimator_of(model).weigh == nullptr) return "fit"_option;
  // Otherwise the point that is nearest on the ground need not be among the neighbours.
  const bool finds_gaps = !model.anisotropy && !model.ellipse && model.barriers.empty();
  return undeclared(model, neighbors_method.options,
                    finds_gaps ? OptionNames{"max-gap"} : OptionNames{});
}

Estimate::Estimate(const Sites& sites, const Model& model)
    : sites_(sites),
      model_(model),
      estimator_(estimator_of(model)),
      selected_(sites, Selection(model, sites.task().targets.rounding())),
      counted_(sites, Selection::counted(model, sites.task().targets.rounding())),
      on_target_(sites, Selection({.radius = sites.task().targets.coincidence_radius(),
                                   .anisotropy = model.anisotropy})) {}

std::size_t Estimate::take(std::span<const Neighbor> neighbors, std::span<const double> values) {
  neighbors_ = neighbors;
  point_weights_.resize(neighbors.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < neighbors.size(); ++i) {
    const auto [squared, site, taken] = neighbors[i];
    count += taken;
    point_weights_[i] =
        taken * (values.empty() ? sites_.means(site, 0, target_.left_out).weight
                                : sites_.readings(site, target_.left_out, values).mean_weight);
  }
  return count;
}

void Estimate::weigh(const Target& target, std::span<const Neighbor> selected,
                     std::span<const double> values) {
  target_ = target;
  const std::size_t count = take(selected, values);
  if (count < model_.min_points) {
    weights_.clear();
    total_ = std::nan("");
    return;
  }
  const bool has_beyond = model_.neighbors > 0 && count > model_.neighbors;
  if (!estimator_.weigh({sites_, model_, target.at, neighbors_, point_weights_, has_beyond},
                        weights_)) {
    // Which points tie for the last place depends on the limit, so the mean selects afresh.
    if (has_beyond) take(counted_.find(target, values), values);
    weigh_for_mean({sites_, model_, target.at, neighbors_, point_weights_, false}, weights_);
  }
  total_ = sum_in_pairs(0, weights_.size(), [&](std::size_t i) { return weights_[i]; });
}

double Estimate::value(std::size_t band) const {
  const auto term = [&](std::size_t i) {
    return weights_[i] * sites_.means(neighbors_[i].site, band, target_.left_out).mean;
  };
  return sum_in_pairs(0, weights_.size(), term) / total_;
}

std::span<const Estimate::Term> Estimate::terms(const Target& target,
                                                std::span<const Neighbor> selected,
                                                std::span<const double> values,
                                                const NearestSites& known) {
  terms_.clear();
  if (selected.empty()) return terms_;
  const Selection& selection = sites_.task().selection;
  const double nearest = std::sqrt(std::ranges::min(selected, {}, &Neighbor::squared).squared);
  weigh(target, selected, values);
  if (weights_.empty() || nearest > largest_gap(model_, selection)) return terms_;

  if (CoincidentPoints::count_in(model_) && nearest <= 4 * selection.tie_at(0)) {
    if (const auto on_target = on_target_.find(target, values, known); !on_target.empty()) {
      take(on_target, values);
      weights_ = point_weights_;
      total_ = std::reduce(weights_.begin(), weights_.end());
    }
  }
  const auto add = [&](std::uint32_t site, double share) {
    sites_.for_each_reading(site, target.left_out, values, [&](std::uint32_t point, double weight) {
      terms_.push_back({point, share * weight});
    });
  };
  for (std::size_t i = 0; i < neighbors_.size(); ++i) {
    const auto [count, mean_weight] = sites_.readings(neighbors_[i].site, target.left_out, values);
    add(neighbors_[i].site, weights_[i] / total_ / (count * mean_weight));
  }
  if (neighbors_.data() != selected.data()) {
    for (const Neighbor& neighbor : selected) add(neighbor.site, 0);
  }
  return terms_;
}

double Estimate::value_from(const Target& target, std::span<const double> values, double centre,
                            const NearestSites& known) {
  // Points on the target need no others beside them, unless those have to be counted.
  std::span<const Neighbor> selected;
  if (!known.sites.empty() && model_.min_points == 1 && CoincidentPoints::count_in(model_) &&
      known.sites[0].squared == 0 &&
      sites_.readings(known.sites[0].site, target.left_out, values).count > 0) {
    selected = known.sites.first(1);
  } else {
    selected = selected_.find(target, values, known);
  }
  const auto all = terms(target, selected, values, known);
  double sum = all.empty() ? std::nan("") : 0;
  for (const Term& term : all) sum += term.weight * (values[term.point] - centre);
  return sum;
}

}  // namespace idwgrid::neighbors
