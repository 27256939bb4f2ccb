#pragma once

#include <string>
#include <vector>

#include "bench/scaling/series.hpp"

namespace idwgrid::bench {

/// An SVG of time against points, on logarithmic axes. Each series has the same two or more sizes.
[[nodiscard]] std::string scaling_plot(const std::vector<Series>& all);

}  // namespace idwgrid::bench
