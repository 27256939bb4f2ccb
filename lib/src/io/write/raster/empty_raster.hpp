#pragma once

#include <string>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// As --extent takes them.
[[nodiscard]] std::string edges_of(const Bounds& bounds);

/// The error for a raster in which no cell has a value: both extents, and the likely cause.
[[nodiscard]] std::string why_empty(const Interpolator& surface, const Grid& grid,
                                    bool masked = false);

}  // namespace idwgrid
