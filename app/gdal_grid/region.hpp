// The area that -spat and -clipsrc keep points in.
#pragma once

#include <ogr_api.h>

#include <memory>

#include "gdal_grid/request.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid::app::gdal_grid {

using Geometry = std::unique_ptr<void, void (*)(OGRGeometryH)>;

class Region {
 public:
  /// A point on the edge takes no part, but counts towards the default extent.
  enum class Place { outside, edge, inside };

  /// Reads the polygons of -clipsrc, and throws where there are none.
  explicit Region(const Request& request);

  /// Null where the region is everywhere.
  [[nodiscard]] OGRGeometryH geometry() const { return geometry_.get(); }

  /// Of the file that the polygons came from.
  [[nodiscard]] const Crs& crs() const { return crs_; }

  [[nodiscard]] Place place_of(double x, double y);

 private:
  void read_polygons(const Clip& clip);
  void keep_within(Geometry area);

  Geometry geometry_{nullptr, OGR_G_DestroyGeometry};
  Crs crs_;
  OGREnvelope box_;
  /// Null where the region is its box.
  std::unique_ptr<std::remove_pointer_t<OGRPreparedGeometryH>, void (*)(OGRPreparedGeometryH)>
      prepared_{nullptr, OGRDestroyPreparedGeometry};
  Geometry point_{OGR_G_CreateGeometry(wkbPoint), OGR_G_DestroyGeometry};
};

}  // namespace idwgrid::app::gdal_grid
