// How much ground a raster's values cover, and the volume under them.
#pragma once

#include <string>
#include <vector>

#include "io/gdal/crs.hpp"
#include "jobs/json.hpp"
#include "jobs/write_raster.hpp"
#include "model/cell_source.hpp"

namespace idwgrid {

/// `source`, adding to `areas` the square metres on the sphere of each band's cells with a value.
[[nodiscard]] CellSource summing_areas(const CellSource& source, std::vector<double>& areas);

/// Adds the keys to `json`, and returns a line of the summary. Both speak of the first band, and
/// with several the JSON has lists too.
std::string describe_coverage(const TimedReport& written, const PointSet& points, const Crs& crs,
                              Json& json);

}  // namespace idwgrid
