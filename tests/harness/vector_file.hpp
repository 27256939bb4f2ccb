#pragma once

#include <string>
#include <vector>

namespace idwgrid::test {

struct GeoFeature {
  /// Such as "POINT (1 2)"; empty for none.
  std::string wkt;
  /// JSON members, such as "\"depth\": 3".
  std::string fields;
};

/// `epsg` of 0 names no CRS, which GeoJSON takes as longitude and latitude.
[[nodiscard]] std::string geojson(const std::vector<GeoFeature>& features, int epsg = 32631);

/// Converts `source`, a path or GeoJSON text, as ogr2ogr would with `options`. Returns `path`.
std::string translated(const std::string& source, const std::string& path,
                       const std::string& options = "");

}  // namespace idwgrid::test
