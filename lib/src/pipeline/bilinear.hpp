// A raster's values between the centres of its pixels.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "idwgrid/grid.hpp"

namespace idwgrid {

struct Pixels {
  GridSize size;
  /// From a column and a row to x and y, in GDAL's order. It may be rotated or flipped.
  std::array<double, 6> transform;
  /// x is a longitude, which may be written in any turn.
  bool in_degrees = false;
  /// Row after row. A pixel that isn't finite has no value.
  std::function<void(const Window&, std::span<double>)> read;
};

/// NaN where the pixel under a location has no value, or there is none. Other pixels without a
/// value are passed over, as are those beyond the edge. It reads a few hundred rows and columns at
/// a time.
void sample_bilinear(const Pixels& pixels, std::span<const double> x, std::span<const double> y,
                     std::span<double> values);

}  // namespace idwgrid
