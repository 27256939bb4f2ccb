// How a grid is cut into windows that fit in memory.
#pragma once

#include <algorithm>
#include <cstddef>

#include "idwgrid/grid.hpp"

namespace idwgrid {

/// Windows on multiples of this are the quickest to compute.
inline constexpr std::size_t quick_side = 256;

/// 256, or less where `max_cells` don't make a tile of that size.
[[nodiscard]] std::size_t tile_side(std::size_t max_cells);

/// The size of the windows: whole `block`s of the file, at most `max_cells`, and multiples of 256
/// cells where those fit. Throws UsageError where one block is already too large.
[[nodiscard]] GridSize window_size(const Grid& grid, GridSize block, std::size_t max_cells);

/// Calls `visit` for each piece of `area`, row after row. Pieces at its edges are smaller.
template <typename Visit>
void for_each_piece(const Window& area, GridSize size, Visit visit) {
  for (std::size_t row = 0; row < area.rows; row += size.rows) {
    for (std::size_t column = 0; column < area.columns; column += size.columns) {
      visit(Window{area.column + column, area.row + row,
                   std::min(size.columns, area.columns - column),
                   std::min(size.rows, area.rows - row)});
    }
  }
}

}  // namespace idwgrid
