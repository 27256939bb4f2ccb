// Colours for values.
#pragma once

#include <array>

#include "io/pictures/canvas.hpp"

namespace idwgrid {

/// From dark violet through blue and green to pale yellow. Lightness in Oklab rises evenly, so the
/// order survives colour blindness and a grey print.
class Ramp {
 public:
  Ramp();

  /// `share` runs from 0 to 1, and `light` multiplies the brightness.
  [[nodiscard]] Colour at(double share, double light = 1) const;

 private:
  std::array<std::array<double, 3>, 256> encoded_{};
};

}  // namespace idwgrid
