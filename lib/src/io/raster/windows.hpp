// How a grid is cut into windows that fit in memory.
#pragma once

#include <cstddef>

#include "model/cell_source.hpp"

namespace idwgrid {

/// TIFF's least. Its tiles are multiples of it.
inline constexpr std::size_t smallest_tile = 16;

/// 256, or less where `max_cells` don't make a tile of that size.
[[nodiscard]] std::size_t tile_side(std::size_t max_cells);

/// The size of the windows: whole `block`s of the file, at most `max_cells`, and multiples of 256
/// cells where those fit. Throws UsageError where one block is already too large.
[[nodiscard]] GridSize window_size(const Grid& grid, GridSize block, std::size_t max_cells);

}  // namespace idwgrid
