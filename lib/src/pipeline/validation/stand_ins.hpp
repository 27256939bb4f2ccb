// Values where each place sees one of the points replaced by another. Leaving a reading out before
// thinning does just that to its block's median.
#pragma once

#include <vector>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// As Interpolator::at without statistics, but a place that leaves out a point uses one of
/// `stand_ins` instead: that of the same index in `which`. The surface has no lines among its
/// points.
[[nodiscard]] std::vector<double> values_with_stand_ins(const Interpolator& surface,
                                                        const Places& places,
                                                        const PointSet& stand_ins,
                                                        std::span<const std::size_t> which,
                                                        const Progress& progress);

}  // namespace idwgrid
