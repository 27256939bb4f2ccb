// What is computed. At a location, over the points selected for it:
//
//   w = (d^2 + smoothing^2)^(-power / 2)        value = sum(w * z) / sum(w)
//
// Without smoothing and above power 0, a location that has points on it takes their mean. "On"
// means within 1e-15 of the largest coordinate of the grid or the places.
#pragma once

namespace idwgrid {

struct Model {
  /// Any finite power from 0 up. Power 0 gives the plain mean.
  double power = 2;
  /// A length, in the units of the coordinates.
  double smoothing = 0;
};

}  // namespace idwgrid
