// What is done to the points before they are interpolated, and undone afterwards.
#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "idwgrid/model.hpp"
#include "idwgrid/points.hpp"

namespace idwgrid {

enum class Transform { none, log, bearing };

struct Steps {
  /// The side of a block; 0 for none. On the sphere it is in metres where it was given with a unit,
  /// and otherwise in degrees.
  double thin = 0;
  bool thin_has_unit = false;
  Transform transform = Transform::none;
  /// What descriptions call it; empty where there is none.
  std::string covariate;
  /// One for all bands, or one for each. Empty where they are still to be fitted.
  std::vector<double> gradients;

  [[nodiscard]] bool has_covariate() const { return !covariate.empty(); }
  [[nodiscard]] bool fits_gradients() const { return has_covariate() && gradients.empty(); }
  /// What is interpolated isn't in the readings' unit.
  [[nodiscard]] bool changes_values() const {
    return has_covariate() || transform != Transform::none;
  }

  bool operator==(const Steps&) const = default;
};

/// Throws UsageError, which names both options, where a step doesn't go with another option.
void check(const Steps& steps, const Model& model);

/// The name and the words of each option that is set.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> settings_of(const Steps& steps);

/// `value` less `other`; for bearings, by the shorter angle.
[[nodiscard]] inline double difference(double value, double other, Transform transform) {
  return transform == Transform::bearing ? std::remainder(value - other, 360) : value - other;
}

}  // namespace idwgrid
