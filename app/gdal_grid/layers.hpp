// The points of the layers that a command names.
#pragma once

#include <string>
#include <vector>

#include "gdal_grid/request.hpp"

namespace idwgrid::app::gdal_grid {

struct Layers {
  /// One for each band: that of -sql, then those of -l.
  std::vector<PointSet> points;
  /// The first layer's, as gdal_grid finds it. Set only where -txe or -tye is missing.
  Bounds extent;
  /// Of the first layer that has one.
  std::string crs;
  /// Points without a location or a value.
  std::size_t skipped = 0;
  std::vector<std::string> warnings;
};

/// Throws InputError where a layer has no usable point, or a value that isn't a number.
[[nodiscard]] Layers read_layers(const Request& request, unsigned threads);

}  // namespace idwgrid::app::gdal_grid
