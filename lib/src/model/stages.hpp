// What options, outputs and scores need to know of the stages. They act in pipeline/stages/.
#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "idwgrid/stages.hpp"

namespace idwgrid {

/// The name and the words of each option that is set.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> settings_of(const Stages& stages);

/// `value` less `other`; for bearings, by the shorter angle.
[[nodiscard]] inline double difference(double value, double other, Transform transform) {
  return transform == Transform::bearing ? std::remainder(value - other, 360) : value - other;
}

}  // namespace idwgrid
