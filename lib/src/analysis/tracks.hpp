// Tells tracks and contours from scattered points.
#pragma once

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// The share of the locations that lie in a row with their nearest neighbours, from a sample. They
/// are distinct, and have a value each.
[[nodiscard]] double share_in_rows(const Interpolator& locations);

}  // namespace idwgrid
