#include <algorithm>
#include <array>
#include <tuple>

#include "io/mask/outline.hpp"
#include "io/mask/sources.hpp"

namespace idwgrid {
namespace {

bool turns_left(Vertex a, Vertex b, Vertex c) {
  return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

/// Andrew's monotone chain; counter-clockwise.
Ring convex_hull(Ring vertices) {
  std::ranges::sort(vertices, {}, [](Vertex v) { return std::tuple(v.x, v.y); });
  Ring hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = hull.size();
    for (const Vertex vertex : vertices) {
      while (hull.size() >= start + 2 && !turns_left(hull[hull.size() - 2], hull.back(), vertex)) {
        hull.pop_back();
      }
      hull.push_back(vertex);
    }
    if (vertices.size() > 1) hull.pop_back();
    std::ranges::reverse(vertices);
  }
  return hull;
}

bool encloses(const Ring& convex, Vertex vertex) {
  for (std::size_t i = 0, before = convex.size() - 1; i < convex.size(); before = i++) {
    if (!turns_left(convex[before], convex[i], vertex)) return false;
  }
  return true;
}

/// The middle of the shortest arc that holds every longitude, to a degree.
double middle_longitude(const std::vector<double>& longitudes) {
  std::array<bool, 360> used{};
  for (const double x : longitudes) {
    used[static_cast<std::size_t>(std::clamp(turned_towards(x, 180), 0.0, 359.0))] = true;
  }
  double middle = 0;
  for (std::size_t degree = 0, gap = 0, widest = 0; degree < 2 * used.size(); ++degree) {
    gap = used[degree % used.size()] ? 0 : gap + 1;
    if (gap <= widest) continue;
    widest = gap;
    middle = turned_towards(static_cast<double>(degree + 181) - static_cast<double>(gap) / 2, 0);
  }
  return middle;
}

}  // namespace

std::vector<Vertex> hull_of(const PointSet& all) {
  PointSet weighted{.geographic = all.geographic};
  for (std::size_t i = 0; i < all.weights.size(); ++i) {
    if (all.weights[i] == 0) continue;
    weighted.x.push_back(all.x[i]);
    weighted.y.push_back(all.y[i]);
  }
  const PointSet& points = all.weights.empty() ? all : weighted;
  const double middle = points.geographic ? middle_longitude(points.x) : 0;
  const auto vertex = [&](std::size_t i) {
    return Vertex{points.geographic ? turned_towards(points.x[i], middle) : points.x[i],
                  points.y[i]};
  };
  // Most points lie inside the hull of a sample, and need no sorting.
  Ring candidates;
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / 256) {
    candidates.push_back(vertex(i));
  }
  const Ring inner = convex_hull(candidates);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!encloses(inner, vertex(i))) candidates.push_back(vertex(i));
  }
  return convex_hull(std::move(candidates));
}

Mask hull_mask(const PointSet& all, const Grid& grid) {
  Outline outline(grid, all.geographic);
  outline.add(hull_of(all), false);
  return std::move(outline).mask();
}

}  // namespace idwgrid
