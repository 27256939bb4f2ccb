// Lines and points that are held at one value, such as a shore at depth 0.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "idwgrid/points.hpp"
#include "io/crs.hpp"

namespace idwgrid::ogr {

struct Shapes {
  std::string file;
  /// The vertices, without bands.
  PointSet vertices;
  /// For each point, line or ring, the place after its last vertex.
  std::vector<std::size_t> ends;
};

/// From the only layer of a vector file, reprojected to `crs` where both have one. Throws
/// InputError.
[[nodiscard]] Shapes read_shapes(const std::string& file, const Crs& crs);

/// Adds the vertices to `points`, and as many between them as leave no step longer than `spacing`,
/// with `value` in every band. Returns how many it added.
std::size_t add_along(const Shapes& shapes, double spacing, double value, PointSet& points);

}  // namespace idwgrid::ogr
