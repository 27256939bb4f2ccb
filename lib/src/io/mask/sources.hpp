// What masks are made from.
#pragma once

#include <gdal.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/io.hpp"
#include "io/gdal/transformation.hpp"
#include "io/mask/mask.hpp"

namespace idwgrid {

/// A file's mask in the making.
struct MaskRequest {
  const WriteOptions& options;
  const PointSet& points;
  const Grid& grid;
  WriteReport& report;

  /// The mask's `crs`, where its coordinates need converting to the grid's.
  /// Reports where only one of the two has a CRS.
  [[nodiscard]] std::optional<Crs> other_crs(const Crs& crs) const;

  /// Between the mask's CRS and the grid's, either way.
  [[nodiscard]] Transformation transformation(const Crs& from, const Crs& to) const;

  /// From the grid's CRS, with a note on the operation.
  [[nodiscard]] Transformation from_grid(const Crs& crs) const;

  /// Throws the InputError for a mask, whose edges are `bounds`, that keeps no cell.
  void check_overlap(const Mask& mask, const Bounds& bounds, OGRSpatialReferenceH system) const;
};

/// The convex hull of the points, those of weight 0 aside.
[[nodiscard]] std::vector<Vertex> hull_of(const PointSet& all);
[[nodiscard]] Mask hull_mask(const PointSet& all, const Grid& grid);

/// The outer rings that polygon_mask would use, and their CRS.
struct MaskShells {
  std::vector<std::vector<Vertex>> rings;
  Crs crs;
};
[[nodiscard]] MaskShells shells_of(GDALDatasetH dataset, const WriteOptions& options);

/// Of the polygons and closed lines in a layer.
[[nodiscard]] Mask polygon_mask(GDALDatasetH dataset, const MaskRequest& request);

/// The box around the corners of a raster with this geotransform.
[[nodiscard]] Bounds raster_bounds(GDALDatasetH dataset, std::array<double, 6> transform);

/// Of the first band's pixels that are neither 0 nor nodata.
[[nodiscard]] Mask raster_mask(GDALDatasetH dataset, const MaskRequest& request);

}  // namespace idwgrid
