#pragma once

#include "base/message.hpp"
#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// The error for a raster in which no cell has a value: both extents, and the likely cause.
[[nodiscard]] Prose why_empty(const Interpolator& surface, const Grid& grid, bool masked = false);

}  // namespace idwgrid
