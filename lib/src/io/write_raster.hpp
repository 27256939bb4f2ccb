// The steps of write_raster() that are of use alone.
#pragma once

#include <filesystem>

#include "idwgrid/io.hpp"

namespace idwgrid {

/// Throws whatever write_raster() would for this path and these options, whatever the points.
void check_output(const std::filesystem::path& path, const WriteOptions& options);

/// Writes the cells of `raster`, described as `surface` and verified against it. The output has
/// passed check_output().
WriteReport write_cells(const std::filesystem::path& path, const Interpolator& surface,
                        const Raster& raster, const WriteOptions& options);

}  // namespace idwgrid
