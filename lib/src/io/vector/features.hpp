// Points from the features of a vector file, or from the rows of a spreadsheet.
#pragma once

#include <string>

#include "io/read/input.hpp"
#include "io/vector/layer.hpp"

namespace idwgrid::ogr {

/// Each vertex is a point, but for the one that closes a ring.
[[nodiscard]] Input read_features(const std::string& file, const ReadOptions& options,
                                  const WantedExtras& wanted = {});

/// The same from the caller's layer, whose geometries may have their northing first.
[[nodiscard]] Input read_features(const Layer& layer, const ReadOptions& options);

}  // namespace idwgrid::ogr
