// Notices data that the default model plainly doesn't suit.
#pragma once

#include <optional>

#include "base/message.hpp"
#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// One line that names better options than those of `surface`, judged by its first band on a patch
/// of the points. A point cloud's scan lines aren't taken for tracks.
[[nodiscard]] std::optional<Prose> advice_for(const Interpolator& surface, bool is_cloud);

}  // namespace idwgrid
