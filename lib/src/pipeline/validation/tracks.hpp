// Tells tracks and contours from scattered points. The locations given to these functions are
// distinct, and have a value each.
#pragma once

#include <cstddef>
#include <vector>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// Whether a fifth of the locations or more lie in a row with their nearest neighbours, by a
/// sample. Surveys that are scattered or scanned have a few in a hundred.
[[nodiscard]] bool lie_along_tracks(const Interpolator& locations);

/// For each location, one that stands for its track: a row that is followed through crossings until
/// it ends or turns. Empty unless the locations lie along tracks.
[[nodiscard]] std::vector<std::size_t> tracks_of(const Interpolator& locations);

}  // namespace idwgrid
