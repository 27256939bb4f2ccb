#pragma once

#include <string>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// The error for a raster in which no cell has a value: both extents, and the likely cause.
[[nodiscard]] std::string why_empty(const Interpolator& surface, const Grid& grid);

}  // namespace idwgrid
