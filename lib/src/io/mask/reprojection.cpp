#include "io/mask/reprojection.hpp"

#include <algorithm>
#include <utility>

namespace idwgrid {
namespace {

Vertex along(Vertex from, Vertex to, double share) {
  return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
}

/// Sutherland and Hodgman's clipping.
Ring clipped(Ring ring, const Bounds& area) {
  const auto cut = [&](double Vertex::*axis, double limit, double sign) {
    Ring kept;
    for (std::size_t i = 0, before = ring.size() - 1; i < ring.size(); before = i++) {
      const double from = sign * (ring[before].*axis - limit);
      const double to = sign * (ring[i].*axis - limit);
      if ((from < 0) != (to < 0)) kept.push_back(along(ring[before], ring[i], from / (from - to)));
      if (to >= 0) kept.push_back(ring[i]);
    }
    ring = std::move(kept);
  };
  cut(&Vertex::x, area.west, 1);
  cut(&Vertex::x, area.east, -1);
  cut(&Vertex::y, area.south, 1);
  cut(&Vertex::y, area.north, -1);
  return ring;
}

std::optional<Bounds> surroundings(const std::optional<Bounds>& in_degrees) {
  if (!in_degrees) return std::nullopt;
  Bounds area = *in_degrees;
  if (area.east < area.west) area.east += 360;
  const double margin = std::max(area.east - area.west, area.north - area.south) / 50;
  // Corners beyond the projection's domain make the bounds of a map of the world unreliable.
  if (!(margin < 90.0 / 50)) return std::nullopt;
  return Bounds{area.west - margin, area.south - margin, area.east + margin, area.north + margin};
}

}  // namespace

RingProjector::RingProjector(const Crs& from, const MaskRequest& request)
    : request_(request),
      transformation_(request.transformation(from, crs_of_points(request.points))) {
  const Transformation back = request.from_grid(from);
  if (from.geographic) reach_ = surroundings(back.moved_bounds(request.grid.extent()));
}

std::vector<Ring> RingProjector::operator()(const Ring& ring) const {
  if (!reach_) return {projected(ring)};
  std::vector<Ring> parts;
  for (Ring& copy : turns_within(ring, *reach_)) {
    const Ring part = clipped(std::move(copy), *reach_);
    if (!part.empty()) parts.push_back(projected(part));
  }
  return parts;
}

Ring RingProjector::projected(const Ring& ring) const {
  const CellSize cell = request_.grid.cell();
  Ring path{transformation_.moved(ring.back())};
  for (std::size_t i = 0, before = ring.size() - 1; i < ring.size(); before = i++) {
    transformation_.follow(ring[before], ring[i], path.back(),
                           {cell.width / 1000, cell.height / 1000},
                           [&](const CurveVertex& next) { path.push_back(next.place); });
  }
  if (request_.points.geographic && std::abs(path.back().x - path.front().x) > 180) {
    // A ring around a pole ends a turn from its start.
    const double pole = std::copysign(90, path.front().y);
    path.insert(path.end(), {{path.back().x, pole}, {path.front().x, pole}});
  }
  return path;
}

}  // namespace idwgrid
