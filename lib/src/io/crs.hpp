// Coordinate reference systems.
#pragma once

#include <string>

namespace idwgrid {

struct Crs {
  std::string wkt;
  /// Such as "Amersfoort / RD New (EPSG:28992)".
  std::string name;
  bool geographic = false;
};

/// From a code, WKT, a PROJ string or a file's path. Throws UsageError for anything else.
[[nodiscard]] Crs crs_from(const std::string& definition);

}  // namespace idwgrid
