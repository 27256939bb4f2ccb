// The mask that WriteOptions name.
#pragma once

#include <optional>

#include "idwgrid/io.hpp"
#include "io/gdal/output_rules.hpp"
#include "io/mask/sources.hpp"

namespace idwgrid {

/// Keeps the output off the mask's files.
void protect_mask(const WriteOptions& options, OutputRules& rules);

/// Throws for a mask that can't be opened.
void check_mask(const WriteOptions& options);

/// Nothing unless the mask is a vector file.
[[nodiscard]] std::optional<MaskShells> read_mask_shells(const WriteOptions& options);

/// Nothing where no mask is named. Throws InputError for one that can't be read or keeps no cell.
[[nodiscard]] std::optional<Mask> read_mask(const WriteOptions& options, const PointSet& points,
                                            const Grid& grid, WriteReport& report);

}  // namespace idwgrid
