// Points far from all the others, such as a row of zeros among map coordinates.
#pragma once

#include <cstddef>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/grid.hpp"
#include "idwgrid/points.hpp"

namespace idwgrid {

/// Up to `count` indices below `size`, spread by the golden ratio, which no period of rows follows.
[[nodiscard]] std::vector<std::size_t> spread_indices(std::size_t size, std::size_t count);

/// Points of weight 0 play no part, here and below.
void warn_of_strays(const PointSet& points, std::vector<Prose>& warnings);

/// Throws InputError where `grid`, which has the default extent, is huge only because of a few
/// strays.
void refuse_grid_of_strays(const PointSet& points, const Grid& grid);

}  // namespace idwgrid
