#include "idwgrid/model.hpp"

#include <cmath>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {

void check(const Model& model) {
  if (!std::isfinite(model.power) || model.power < 0) {
    throw UsageError(message("the power must be a finite number from 0 up, not ", model.power));
  }
  if (!(model.smoothing >= 0 && model.smoothing <= largest_coordinate)) {
    throw UsageError(message("the smoothing must be a length from 0 up, not ", model.smoothing));
  }
}

}  // namespace idwgrid
