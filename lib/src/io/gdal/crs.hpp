// Coordinate reference systems.
#pragma once

#include <ogr_srs_api.h>

#include <span>
#include <string>

namespace idwgrid {

struct LengthUnit {
  std::string name;
  /// 0 where the unit is unknown.
  double metres = 0;

  /// The international foot and the US survey foot, 2 parts in a million apart, pass as one.
  [[nodiscard]] bool is_about(double other_metres) const;
};

struct Crs {
  std::string wkt;
  /// Such as "Amersfoort / RD New (EPSG:28992)".
  std::string name;
  bool geographic = false;
  /// Geographic, and not in grads or radians.
  bool in_degrees = false;
  /// Of x and y; unknown for angles.
  LengthUnit unit;
  LengthUnit height_unit;

  [[nodiscard]] bool known() const { return !wkt.empty(); }
};

/// From a code, WKT, a PROJ string or a file's path. Throws UsageError for anything else.
[[nodiscard]] Crs crs_from(const std::string& definition);

/// Unknown for a null system, and for the placeholders that a GeoPackage has for none.
[[nodiscard]] Crs crs_of(OGRSpatialReferenceH handle);

enum class AxisOrder { east_first, north_first, other };

/// Of the coordinates that go with the system, by its mapping of axes. East first for a null one.
[[nodiscard]] AxisOrder axis_order(OGRSpatialReferenceH handle);

/// Whether x and y mean the same in both.
[[nodiscard]] bool same_on_the_map(const Crs& one, const Crs& other);

/// Throws InputError, which starts with `file`, where a point has no place in `to`.
void reproject(std::span<double> x, std::span<double> y, const Crs& from, const Crs& to,
               const std::string& file, unsigned threads);

}  // namespace idwgrid
