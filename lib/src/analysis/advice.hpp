// Notices data that the default model plainly doesn't suit.
#pragma once

#include <optional>

#include "base/message.hpp"
#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// One line that names better options than those of `surface`, judged by its first band on a patch
/// of the points. It takes a few milliseconds and one pass over the coordinates.
[[nodiscard]] std::optional<Prose> advice_for(const Interpolator& surface);

}  // namespace idwgrid
