// What stands for points of one band that are too many to hold.
#pragma once

#include <cstddef>

#include "idwgrid/points.hpp"

namespace idwgrid {

/// Of all the points that have a value and a weight.
struct PointSummary {
  std::size_t count = 0;
  Bounds bounds;
  double lowest = 0;
  double highest = 0;
  /// The greatest weight over the least.
  double weight_ratio = 1;
};

/// With its first band and any weight.
inline void append_point(PointSet& to, const PointSet& from, std::size_t point) {
  to.bands.resize(1);
  to.x.push_back(from.x[point]);
  to.y.push_back(from.y[point]);
  to.bands[0].values.push_back(from.bands[0].values[point]);
  if (!from.weights.empty()) to.weights.push_back(from.weights[point]);
}

}  // namespace idwgrid
