// Points from a spreadsheet.
#pragma once

#include "io/read/input.hpp"
#include "io/vector/layer.hpp"

namespace idwgrid::ogr {

/// Reads the cells as a text table, so that its rules for titles, names and numbers apply. `sheet`
/// has a feature for each row, the header included.
[[nodiscard]] Input read_sheet(const Layer& sheet, const ReadOptions& options,
                               const WantedExtras& wanted);

}  // namespace idwgrid::ogr
