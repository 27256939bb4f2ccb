// Which points take the last places under a limit.
#pragma once

#include <vector>

#include "methods/neighbors/finder.hpp"

namespace idwgrid::neighbors {

/// Orders the neighbours by distance, then by position.
void sort_by_rank(const Sites& sites, std::span<Neighbor> neighbors);

/// Cuts neighbours, which come and stay in that order, down to `limit` points. Those that tie with
/// the last place take what is left from west to east, then from south to north.
void keep_nearest(const Sites& sites, const Selection& selection, Position target,
                  std::size_t limit, std::vector<Neighbor>& neighbors);

}  // namespace idwgrid::neighbors
