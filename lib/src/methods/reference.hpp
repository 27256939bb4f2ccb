// The oracle: the definition of a value, written as plainly as it can be. It shares no sums with
// the other methods, so that their faults can't hide in it.
#pragma once

#include <cstddef>

#include "model/targets.hpp"

namespace idwgrid {

/// One band's value at one target; NaN where there is none.
[[nodiscard]] double reference_value(const PointSet& points, const Band& band, const Model& model,
                                     const Targets& targets, std::size_t column, std::size_t row);

}  // namespace idwgrid
