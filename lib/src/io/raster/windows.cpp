#include "io/raster/windows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Large enough to fill a device, and small enough that most writing overlaps computing.
std::size_t ideal_cells(const Grid& grid) {
  return std::clamp(grid.whole().cells() / 24, std::size_t{4} << 20U, std::size_t{16} << 20U);
}

}  // namespace

std::size_t tile_side(std::size_t max_cells) {
  std::size_t side = quick_side;
  while (side > smallest_tile && side * side > max_cells) side /= 2;
  return side;
}

GridSize window_size(const Grid& grid, GridSize block, std::size_t max_cells) {
  if (block.columns * block.rows > max_cells) {
    throw UsageError(prose("the working memory doesn't hold every band of a block of ",
                           block.columns, " x ", block.rows, " cells\nRaise ", "memory"_option,
                           "."));
  }
  GridSize step{std::min(std::lcm(block.columns, quick_side), grid.columns()),
                std::min(std::lcm(block.rows, quick_side), grid.rows())};
  if (step.columns * step.rows > max_cells) step = block;
  const std::size_t cells = std::min(ideal_cells(grid), max_cells);

  // The most whole steps within `room`, at least one; or the whole side where that fits.
  const auto fit = [](std::size_t side, std::size_t unit, std::size_t room) {
    return side <= room ? side : std::min(side, std::max(unit, room / unit * unit));
  };
  // Squarish windows have the fewest points around them for their cells.
  const auto square = static_cast<std::size_t>(std::sqrt(static_cast<double>(cells)));
  const std::size_t rows = fit(grid.rows(), step.rows, std::min(square, cells / step.columns));
  const std::size_t columns = fit(grid.columns(), step.columns, cells / rows);
  return {columns, fit(grid.rows(), step.rows, cells / columns)};
}

}  // namespace idwgrid
