// Each reading predicted without itself, or without its whole group.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "idwgrid/validation.hpp"
#include "pipeline/pipeline.hpp"

namespace idwgrid {

/// Which points are left out together.
struct Partition {
  /// `groups` is empty, or has a number for each point; NaN is a group of its own. Where `folds`
  /// has a count, they are dealt into that many. Throws UsageError for too many or too few.
  Partition(const PointSet& points, const Folds& folds, std::span<const double> groups = {});

  std::vector<std::size_t> alone;
  std::vector<std::vector<std::size_t>> together;
};

/// As cross_validate. Every step is taken without the points that are left out. Where gradients are
/// still to be fitted, there is one model.
[[nodiscard]] std::vector<std::vector<double>> predict_held_out(const Readings& readings,
                                                                const Stages& stages,
                                                                std::span<const Model> models,
                                                                const Partition& partition,
                                                                const Progress& progress);

}  // namespace idwgrid
