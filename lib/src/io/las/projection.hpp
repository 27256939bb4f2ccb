// A LAS file's CRS, from its WKT or its GeoTIFF keys.
#pragma once

#include <string>
#include <vector>

#include "io/gdal/crs.hpp"
#include "io/las/header.hpp"

namespace idwgrid::las {

/// A unit key beats an EPSG code that disagrees with it, and `notes` then says so. The unit of
/// heights may be known where the system isn't.
[[nodiscard]] Crs crs_in(const Header& header, std::vector<std::string>& notes);

/// A record of GeoTIFF keys without those that say what heights are measured from.
[[nodiscard]] std::string keys_without_datum(const std::string& directory);

}  // namespace idwgrid::las
