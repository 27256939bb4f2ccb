#include "gdal_grid/region.hpp"

#include <cpl_port.h>

#include "gdal_grid/source.hpp"
#include "model/checks.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

Geometry owned(OGRGeometryH geometry) {
  return {geometry, OGR_G_DestroyGeometry};
}

Geometry polygon_of(const Bounds& box) {
  OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing);
  OGR_G_AddPoint_2D(ring, box.west, box.south);
  OGR_G_AddPoint_2D(ring, box.west, box.north);
  OGR_G_AddPoint_2D(ring, box.east, box.north);
  OGR_G_AddPoint_2D(ring, box.east, box.south);
  OGR_G_AddPoint_2D(ring, box.west, box.south);
  Geometry polygon = owned(OGR_G_CreateGeometry(wkbPolygon));
  OGR_G_AddGeometryDirectly(polygon.get(), ring);
  return polygon;
}

bool is_wkt(const std::string& word) {
  std::error_code absent;
  return (STARTS_WITH_CI(word.c_str(), "POLYGON") ||
          STARTS_WITH_CI(word.c_str(), "MULTIPOLYGON")) &&
         !std::filesystem::exists(word, absent);
}

Geometry parsed_wkt(std::string wkt) {
  char* rest = wkt.data();
  OGRGeometryH parsed = nullptr;
  OGR_G_CreateFromWkt(&rest, nullptr, &parsed);
  Geometry geometry = owned(parsed);
  if (geometry && OGR_G_IsValid(parsed) != 0) return geometry;
  throw UsageError("-clipsrc \"" + wkt + "\" is neither a valid polygon nor a file");
}

}  // namespace

Region::Region(const Request& request) {
  const GdalMessages unheard;
  const Clip& clip = request.clip;
  if (!clip.source.empty() && !is_wkt(clip.source)) {
    read_polygons(clip);
  } else if (!(clip.sql + clip.layer + clip.where).empty()) {
    throw UsageError("-clipsrcsql, -clipsrclayer and -clipsrcwhere need a file in -clipsrc");
  } else if (!clip.source.empty()) {
    keep_within(parsed_wkt(clip.source));
  }
  if (clip.box) keep_within(polygon_of(*clip.box));
  if (request.spat) keep_within(polygon_of(*request.spat));
  if (!geometry_) return;
  OGR_G_GetEnvelope(geometry(), &box_);
  if (clip.source.empty()) return;
  prepared_.reset(OGRCreatePreparedGeometry(geometry()));
  if (!prepared_) throw InputError("the polygons of -clipsrc can't be used");
}

void Region::read_polygons(const Clip& clip) {
  Source source(clip.source);
  OGRLayerH layer = !clip.sql.empty() ? source.query(clip.sql, nullptr)
                                      : source.layer(clip.layer, "-clipsrclayer");
  source.filter(layer, clip.where);
  crs_ = crs_of(OGR_L_GetSpatialRef(layer));
  const Geometry all = owned(OGR_G_CreateGeometry(wkbMultiPolygon));
  source.for_each_feature(layer, [&](OGRFeatureH feature) {
    OGRGeometryH own = OGR_F_GetGeometryRef(feature);
    if (own == nullptr) return;
    const Geometry parts = owned(OGR_G_ForceToMultiPolygon(OGR_G_Clone(own)));
    if (OGR_GT_Flatten(OGR_G_GetGeometryType(parts.get())) != wkbMultiPolygon ||
        OGR_G_IsValid(parts.get()) == 0) {
      throw InputError(message(clip.source, ": feature ", OGR_F_GetFID(feature),
                               " is not a valid polygon\nRepair it, or leave it out with "
                               "-clipsrcwhere."));
    }
    for (int i = 0; i < OGR_G_GetGeometryCount(parts.get()); ++i) {
      OGR_G_AddGeometry(all.get(), OGR_G_GetGeometryRef(parts.get(), i));
    }
  });
  if (OGR_G_IsEmpty(all.get()) != 0) throw InputError(clip.source + " gives no polygon to clip by");
  keep_within(owned(OGR_G_UnionCascaded(all.get())));
}

void Region::keep_within(Geometry area) {
  geometry_ = geometry_ ? owned(OGR_G_Intersection(geometry(), area.get())) : std::move(area);
  if (!geometry_ || OGR_G_IsEmpty(geometry()) != 0) {
    throw InputError("-spat and -clipsrc leave no area to take points from");
  }
}

Region::Place Region::place_of(double x, double y) {
  if (!geometry_) return Place::inside;
  if (x < box_.MinX || x > box_.MaxX || y < box_.MinY || y > box_.MaxY) return Place::outside;
  if (!prepared_) {
    const bool is_on_edge = x == box_.MinX || x == box_.MaxX || y == box_.MinY || y == box_.MaxY;
    return is_on_edge ? Place::edge : Place::inside;
  }
  OGR_G_SetPoint_2D(point_.get(), 0, x, y);
  if (OGRPreparedGeometryContains(prepared_.get(), point_.get()) != 0) return Place::inside;
  return OGRPreparedGeometryIntersects(prepared_.get(), point_.get()) != 0 ? Place::edge
                                                                           : Place::outside;
}

}  // namespace idwgrid::app::gdal_grid
