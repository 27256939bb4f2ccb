// Lines and points without fields: a shore to hold at depth 0, a breakline or a barrier.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/model.hpp"
#include "idwgrid/points.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid::ogr {

struct Shapes {
  std::string file;
  /// The vertices, without bands.
  PointSet vertices;
  /// For each point, line or ring, the place after its last vertex.
  std::vector<std::size_t> ends;
  /// For each vertex; NaN in a flat geometry.
  std::vector<double> z;
  /// For each point, line or ring, the id of its feature.
  std::vector<std::int64_t> features;
  std::vector<Prose> warnings;
};

/// From the only layer of a vector file, reprojected to `crs` where both have one. Straight edges
/// then become curves, which get vertices enough to be true to a centimetre. Throws InputError.
[[nodiscard]] Shapes read_shapes(const std::string& file, const Crs& crs);

/// With their z. A point is a line of one vertex.
[[nodiscard]] std::vector<Line> parts_of(const Shapes& shapes);

}  // namespace idwgrid::ogr
