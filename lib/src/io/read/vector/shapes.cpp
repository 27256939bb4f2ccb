#include "io/read/vector/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "idwgrid/errors.hpp"
#include "io/gdal/transformation.hpp"
#include "io/read/vector/layer.hpp"
#include "model/checks.hpp"
#include "model/longitudes.hpp"

namespace idwgrid::ogr {

namespace {

void add_vertex(Shapes& shapes, double x, double y, double z) {
  shapes.vertices.x.push_back(x);
  shapes.vertices.y.push_back(y);
  shapes.z.push_back(z);
}

void end_part(Shapes& shapes, std::int64_t feature) {
  shapes.ends.push_back(shapes.vertices.size());
  shapes.features.push_back(feature);
}

Shapes reprojected(const Shapes& shapes, const Crs& from, const Crs& to) {
  const std::vector<double>& x = shapes.vertices.x;
  const std::vector<double>& y = shapes.vertices.y;
  const Transformation transformation(from, to, shapes.file,
                                      prose("Or save the file in the CRS of the output."));
  const double centimetre = to.geographic ? 1e-7 : 0.01 / to.unit.metres;
  Shapes curves{shapes.file};
  if (const auto doubt = transformation.doubt(x, y)) curves.warnings.push_back(*doubt);
  std::size_t first = 0;
  for (std::size_t part = 0; part < shapes.ends.size(); first = shapes.ends[part++]) {
    idwgrid::Vertex last = transformation.moved({x[first], y[first]});
    add_vertex(curves, last.x, last.y, shapes.z[first]);
    for (std::size_t i = first + 1; i < shapes.ends[part]; ++i) {
      // An edge goes the short way round, unless it is a whole turn.
      const bool may_turn =
          from.in_degrees && std::abs(x[i] - x[i - 1]) > 180 && std::abs(x[i] - x[i - 1]) != 360;
      const double from_x = may_turn ? turned_towards(x[i - 1], x[i]) : x[i - 1];
      transformation.follow({from_x, y[i - 1]}, {x[i], y[i]}, last, {centimetre, centimetre},
                            [&](const CurveVertex& next) {
                              if (next.follows_gap) end_part(curves, shapes.features[part]);
                              last = next.place;
                              add_vertex(curves, last.x, last.y,
                                         std::lerp(shapes.z[i - 1], shapes.z[i], next.share));
                            });
    }
    end_part(curves, shapes.features[part]);
  }
  return curves;
}

}  // namespace

Shapes read_shapes(const std::string& file, const Crs& crs) {
  const Layer layer(file, "", prose("Save one of them as a file of its own"));
  Shapes shapes{file};
  layer.for_each_feature([&](OGRFeatureH feature) {
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
    if (geometry != nullptr && OGR_G_HasCurveGeometry(geometry, TRUE) != 0) {
      OGR_F_SetGeometryDirectly(feature, OGR_G_GetLinearGeometry(geometry, 0, nullptr));
    }
    for_each_part(OGR_F_GetGeometryRef(feature), [&](std::span<const Vertex> part) {
      for (const auto& [x, y, z] : part) add_vertex(shapes, x, y, z);
      end_part(shapes, OGR_F_GetFID(feature));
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
    check_degrees(shapes.vertices, file, prose("Give the file the CRS that it is in."));
  }
  if (!own.known() || same_on_the_map(own, crs)) return shapes;
  return reprojected(shapes, own, crs);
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
