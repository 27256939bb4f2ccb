// A map of one band: shaded colours, the points, axes and a legend.
#pragma once

#include <cstddef>

#include "idwgrid/interpolator.hpp"
#include "io/pictures/canvas.hpp"
#include "io/pictures/thumbnail.hpp"
#include "io/write/raster/band_statistics.hpp"

namespace idwgrid {

/// The first band in which a point has a value.
[[nodiscard]] std::size_t previewed_band(const PointSet& points);

/// `thumbnail` and `statistics` are those of previewed_band().
[[nodiscard]] Canvas draw_preview(const Interpolator& surface, const Grid& grid,
                                  const Thumbnail& thumbnail, const BandStatistics& statistics);

}  // namespace idwgrid
