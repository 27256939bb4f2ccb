// What the checks on points need to know of a CRS.
#pragma once

#include "io/gdal/crs.hpp"
#include "pipeline/checks/checks.hpp"

namespace idwgrid {

/// The result serves one thread.
[[nodiscard]] CrsFacts facts_of(const Crs& crs);

}  // namespace idwgrid
