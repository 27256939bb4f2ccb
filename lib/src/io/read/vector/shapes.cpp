#include "io/read/vector/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "idwgrid/errors.hpp"
#include "io/read/vector/layer.hpp"
#include "model/checks.hpp"
#include "model/longitudes.hpp"

namespace idwgrid::ogr {

Shapes read_shapes(const std::string& file, const Crs& crs) {
  const Layer layer(file, "", prose("Save one of them as a file of its own"));
  Shapes shapes{file};
  PointSet& vertices = shapes.vertices;
  layer.for_each_feature([&](OGRFeatureH feature) {
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
    if (geometry != nullptr && OGR_G_HasCurveGeometry(geometry, TRUE) != 0) {
      OGR_F_SetGeometryDirectly(feature, OGR_G_GetLinearGeometry(geometry, 0, nullptr));
    }
    for_each_part(OGR_F_GetGeometryRef(feature), [&](std::span<const Vertex> part) {
      for (const Vertex& vertex : part) {
        vertices.x.push_back(vertex[0]);
        vertices.y.push_back(vertex[1]);
      }
      shapes.ends.push_back(vertices.size());
    });
    return true;
  });
  if (shapes.ends.empty()) throw InputError(prose(FileName{file}, " holds no lines or points"));

  const Crs own = layer.crs();
  if (own.known() && !crs.known()) {
    throw InputError(prose(FileName{file}, " is in ", own.name, ", and the points have no CRS\n",
                           "Say what they are in with ", "crs"_option, "."));
  }
  if ((own.known() ? own : crs).in_degrees) {
    check_degrees(vertices, file, prose("Give the file the CRS that it is in."));
  }
  if (own.known()) reproject(vertices.x, vertices.y, own, crs, file, 1);
  return shapes;
}

std::vector<Line> lines_in(const Shapes& shapes) {
  const double* x = shapes.vertices.x.data();
  const double* y = shapes.vertices.y.data();
  std::vector<Line> lines;
  std::size_t first = 0;
  for (const std::size_t end : shapes.ends) {
    if (end - first > 1) lines.push_back({{x + first, x + end}, {y + first, y + end}});
    first = end;
  }
  if (lines.empty()) {
    throw InputError(prose(FileName{shapes.file},
                           " holds no lines, only points\nGive a file of lines or polygons."));
  }
  return lines;
}

std::size_t add_along(const Shapes& shapes, double spacing, double value, PointSet& points) {
  constexpr double max_added = 1e8;
  const std::vector<double>& x = shapes.vertices.x;
  const std::vector<double>& y = shapes.vertices.y;
  const std::size_t before = points.size();
  const auto add = [&](double at_x, double at_y) {
    points.x.push_back(at_x);
    points.y.push_back(at_y);
  };
  std::size_t first = 0;
  for (const std::size_t end : shapes.ends) {
    const std::size_t last = end - 1;
    const std::size_t line_start = points.size();
    for (std::size_t i = first; i < last; ++i) {
      const double dx = points.geographic ? std::remainder(x[i + 1] - x[i], 360) : x[i + 1] - x[i];
      const double dy = y[i + 1] - y[i];
      const double steps = std::ceil(std::hypot(dx, dy) / spacing);
      if (!(static_cast<double>(points.size() - before) + steps <= max_added)) {
        throw InputError(prose(Location{shapes.file}, "its lines would make over ", max_added,
                               " points ", spacing, " apart\nClip them, or use larger cells."));
      }
      for (std::size_t step = 0; step < static_cast<std::size_t>(steps); ++step) {
        const auto along = static_cast<double>(step);
        add(x[i] + dx * along / steps, y[i] + dy * along / steps);
      }
    }
    const bool is_ring = points.size() > line_start && x[first] == x[last] && y[first] == y[last];
    if (!is_ring) add(x[last], y[last]);
    first = end;
  }
  for (Band& band : points.bands) band.values.resize(points.size(), value);
  if (!points.weights.empty()) points.weights.resize(points.size(), 1);
  return points.size() - before;
}

}  // namespace idwgrid::ogr
