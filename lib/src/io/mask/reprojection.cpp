#include "io/mask/reprojection.hpp"

#include <algorithm>
#include <utility>

#include "model/checks.hpp"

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

std::optional<Bounds> surroundings(const Bounds& extent, const OGRSpatialReference& system,
                                   const OGRSpatialReference& degrees) {
  const std::unique_ptr<OGRCoordinateTransformation> back(
      OGRCreateCoordinateTransformation(&system, &degrees));
  Bounds area;
  if (!back || back->TransformBounds(extent.west, extent.south, extent.east, extent.north,
                                     &area.west, &area.south, &area.east, &area.north, 64) == 0) {
    return std::nullopt;
  }
  if (area.east < area.west) area.east += 360;
  const double margin = std::max(area.east - area.west, area.north - area.south) / 50;
  // Corners beyond the projection's domain make the bounds of a map of the world unreliable.
  if (!(margin < 90.0 / 50)) return std::nullopt;
  return Bounds{area.west - margin, area.south - margin, area.east + margin, area.north + margin};
}

}  // namespace

RingProjector::RingProjector(const OGRSpatialReference& from, const MaskRequest& request)
    : request_(request) {
  const OGRSpatialReference to = request.grid_system();
  conversion_.reset(OGRCreateCoordinateTransformation(&from, &to));
  if (!conversion_) {
    throw InputError(message(request.options.mask, ": its CRS can't be converted to the points'",
                             "\nSave the mask in the CRS of the points."));
  }
  if (from.IsGeographic() != 0) reach_ = surroundings(request.grid.extent(), to, from);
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
  Ring path{projected(ring.back(), {})};
  for (std::size_t i = 0, before = ring.size() - 1; i < ring.size(); before = i++) {
    follow(ring[before], ring[i], 24, path);
  }
  if (request_.points.geographic && std::abs(path.back().x - path.front().x) > 180) {
    // A ring around a pole ends a turn from its start.
    const double pole = std::copysign(90, path.front().y);
    path.insert(path.end(), {{path.back().x, pole}, {path.front().x, pole}});
  }
  return path;
}

Vertex RingProjector::projected(Vertex vertex, Vertex near) const {
  Vertex result = vertex;
  int converted = 0;
  conversion_->Transform(1, &result.x, &result.y, nullptr, &converted);
  if (converted == 0 || !std::isfinite(result.x + result.y)) {
    throw InputError(message(request_.options.mask, ": the vertex ", vertex.x, ",", vertex.y,
                             " has no place in the CRS of the points",
                             "\nCheck the mask's CRS, or cut the mask down to the area."));
  }
  if (request_.points.geographic) result.x = turned_towards(result.x, near.x);
  return result;
}

void RingProjector::follow(Vertex from, Vertex to, int splits_left, Ring& path) const {
  // Off the middle, where an S-shaped curve would meet its chord.
  constexpr double share = 0.45;
  const Vertex split = along(from, to, share);
  const Vertex end = projected(to, path.back());
  const Vertex curve = projected(split, path.back());
  const Vertex chord = along(path.back(), end, share);
  const CellSize cell = request_.grid.cell();
  if (splits_left == 0 ||
      std::hypot((curve.x - chord.x) / cell.width, (curve.y - chord.y) / cell.height) < 1e-3) {
    return path.push_back(end);
  }
  follow(from, split, splits_left - 1, path);
  follow(split, to, splits_left - 1, path);
}

}  // namespace idwgrid
