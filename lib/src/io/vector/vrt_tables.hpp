// A VRT over a text table has GDAL turn text into numbers, which makes 0 of an empty cell.
#pragma once

#include <string>
#include <vector>

#include "io/vector/layer.hpp"

namespace idwgrid::ogr {

/// Throws InputError for a cell that isn't plainly a number, where it gives the layer's
/// coordinates, one of these `fields` or, with `reads_z`, the z of its geometry.
void check_vrt_numbers(const Layer& layer, const std::vector<std::string>& fields, bool reads_z);

}  // namespace idwgrid::ogr
