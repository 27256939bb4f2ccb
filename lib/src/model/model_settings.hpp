// A model in words, for a raster's metadata and a run's summary.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "idwgrid/model.hpp"

namespace idwgrid {

[[nodiscard]] std::size_t segment_count(const std::vector<Line>& lines);

/// The name and the value of each option that gives `model`, as the command takes them. The power,
/// the smoothing and the neighbours always appear, and the others where they are set. Powers for
/// each band come as a list, and barriers as their number of segments.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> settings_of(const Model& model);

}  // namespace idwgrid
