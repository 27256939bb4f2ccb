// Points from the features of a vector file, or from the rows of a spreadsheet.
#pragma once

#include <string>

#include "io/input.hpp"

namespace idwgrid::ogr {

/// Each vertex is a point, but for the one that closes a ring.
[[nodiscard]] Input read_features(const std::string& file, const ReadOptions& options);

}  // namespace idwgrid::ogr
