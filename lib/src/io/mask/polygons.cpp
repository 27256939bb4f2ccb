#include <ogr_api.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "io/mask/outline.hpp"
#include "io/mask/reprojection.hpp"
#include "io/mask/sources.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

struct MaskLayer {
  OGRLayerH handle = nullptr;
  std::vector<Ring> shells;
  std::vector<Ring> holes;
  /// How a drawing shows a boundary. They serve where the layer has no polygons.
  std::vector<Ring> closed_lines;
};

Ring ring_of(OGRGeometryH line) {
  Ring ring;
  for (int i = 0; i < OGR_G_GetPointCount(line); ++i) {
    ring.push_back({OGR_G_GetX(line, i), OGR_G_GetY(line, i)});
  }
  return ring;
}

void collect_rings(OGRGeometryH geometry, MaskLayer& layer) {
  if (geometry == nullptr) return;
  if (OGR_G_HasCurveGeometry(geometry, 1) != 0) {
    const std::unique_ptr<std::remove_pointer_t<OGRGeometryH>, decltype(&OGR_G_DestroyGeometry)>
        linear(OGR_G_GetLinearGeometry(geometry, 0.25, nullptr), OGR_G_DestroyGeometry);
    return collect_rings(linear.get(), layer);
  }
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
  if (type == wkbLineString) {
    Ring ring = ring_of(geometry);
    if (ring.size() > 3 && ring.front().x == ring.back().x && ring.front().y == ring.back().y) {
      layer.closed_lines.push_back(std::move(ring));
    }
    return;
  }
  for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
    OGRGeometryH part = OGR_G_GetGeometryRef(geometry, i);
    if (OGR_GT_IsSubClassOf(type, wkbCurvePolygon) == 0) {
      collect_rings(part, layer);
    } else if (OGR_G_GetPointCount(part) > 0) {
      (i == 0 ? layer.shells : layer.holes).push_back(ring_of(part));
    }
  }
}

MaskLayer read_mask_layer(OGRLayerH handle) {
  MaskLayer layer{handle};
  if (wkbFlatten(OGR_L_GetGeomType(handle)) == wkbPoint) return layer;
  OGR_L_ResetReading(handle);
  using Feature = std::unique_ptr<std::remove_pointer_t<OGRFeatureH>, decltype(&OGR_F_Destroy)>;
  while (const Feature feature{OGR_L_GetNextFeature(handle), OGR_F_Destroy}) {
    collect_rings(OGR_F_GetGeometryRef(feature.get()), layer);
  }
  if (layer.shells.empty()) layer.shells = std::move(layer.closed_lines);
  return layer;
}

MaskLayer chosen_mask_layer(GDALDatasetH dataset, const WriteOptions& options) {
  std::vector<MaskLayer> found;
  std::string names;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    OGRLayerH handle = GDALDatasetGetLayer(dataset, i);
    const char* name = OGR_L_GetName(handle);
    names += message(i == 0 ? "" : ", ", name);
    if (!options.mask_layer.empty() && !EQUAL(name, options.mask_layer.c_str())) continue;
    MaskLayer layer = read_mask_layer(handle);
    if (!layer.shells.empty()) found.push_back(std::move(layer));
  }
  if (found.size() == 1) return std::move(found.front());
  if (!found.empty()) {
    throw InputError(prose(Location{options.mask}, "several layers have polygons",
                           "\nChoose one with ", "mask-layer"_option, ": ", names, "."));
  }
  if (!options.mask_layer.empty()) {
    throw InputError(prose(Location{options.mask}, "no layer \"", options.mask_layer,
                           "\" has polygons\nThe layers are: ", names, "."));
  }
  throw InputError(prose(options.mask, " has no polygons or closed lines",
                         "\nTo keep the area among the points, pass ", "mask"_option, " hull."));
}

}  // namespace

MaskShells shells_of(GDALDatasetH dataset, const WriteOptions& options) {
  MaskLayer layer = chosen_mask_layer(dataset, options);
  return {std::move(layer.shells), crs_of(OGR_L_GetSpatialRef(layer.handle))};
}

Mask polygon_mask(GDALDatasetH dataset, const MaskRequest& request) {
  const MaskLayer layer = chosen_mask_layer(dataset, request.options);
  OGRSpatialReferenceH system = OGR_L_GetSpatialRef(layer.handle);
  std::optional<RingProjector> projector;
  if (const auto crs = request.other_crs(crs_of(system))) projector.emplace(*crs, request);
  Outline outline(request.grid, request.points.geographic);
  Ring corners;
  for (const bool holes : {false, true}) {
    for (const Ring& ring : holes ? layer.holes : layer.shells) {
      if (!std::ranges::all_of(
              ring, [](Vertex v) { return std::hypot(v.x, v.y) < largest_coordinate; })) {
        throw InputError(message(request.options.mask, " has a vertex that is not a usable number",
                                 "\nRepair the polygon."));
      }
      const Bounds bounds = bounds_of(ring);
      corners.insert(corners.end(), {{bounds.west, bounds.south}, {bounds.east, bounds.north}});
      for (const Ring& part : projector ? (*projector)(ring) : std::vector<Ring>{ring}) {
        outline.add(part, holes);
      }
    }
  }
  Mask mask = std::move(outline).mask();
  request.check_overlap(mask, bounds_of(corners), system);
  return mask;
}

}  // namespace idwgrid
