#include "idwgrid/grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

constexpr double longest_side = std::numeric_limits<int>::max();
constexpr double max_cells = 1e12;

void check_cell(CellSize cell) {
  for (const double side : {cell.width, cell.height}) {
    if (!std::isfinite(side) || side <= 0) {
      throw UsageError(message("the cell size must be a length above 0, not ", side));
    }
  }
}

GridSize checked_size(double columns, double rows) {
  if (columns < 1 || rows < 1) throw UsageError("a grid needs at least one column and one row");
  if (!(columns <= longest_side && rows <= longest_side && columns * rows <= max_cells)) {
    throw UsageError(message("a grid of ", columns, " x ", rows, " cells is past the limit of ",
                             longest_side, " a side and ", max_cells,
                             " in all\nChoose larger cells or a smaller extent."));
  }
  return {static_cast<std::size_t>(columns), static_cast<std::size_t>(rows)};
}

/// (to - from) / cell, made whole where only the rounding of its terms says otherwise.
double cells_between(double from, double to, double cell) {
  const double cells = (to - from) / cell;
  const double rounding =
      4 * std::numeric_limits<double>::epsilon() * std::max(std::abs(from), std::abs(to)) / cell;
  return std::abs(cells - std::round(cells)) <= rounding ? std::round(cells) : cells;
}

/// The 1, 2 or 5 times a power of ten that comes closest to 1,000 cells on the longer side.
CellSize round_cell(const Bounds& bounds) {
  const double ideal = std::max(bounds.east - bounds.west, bounds.north - bounds.south) / 1000;
  if (ideal == 0) return {1, 1};
  const double exponent = std::floor(std::log10(ideal));
  const double leading = ideal / std::pow(10, exponent);
  const double digit = leading < 1.41 ? 1 : leading < 3.16 ? 2 : leading < 7.07 ? 5 : 10;
  // Negative powers of ten aren't exact, so divide by a positive one.
  const double side =
      exponent < 0 ? digit / std::pow(10, -exponent) : digit * std::pow(10, exponent);
  return {side, side};
}

Grid snapped(const Bounds& bounds, CellSize cell) {
  const double west = std::floor(cells_between(0, bounds.west, cell.width));
  const double east = std::ceil(cells_between(0, bounds.east, cell.width));
  const double south = std::floor(cells_between(0, bounds.south, cell.height));
  const double north = std::max(south + 1, std::ceil(cells_between(0, bounds.north, cell.height)));
  return {west * cell.width, north * cell.height, cell,
          checked_size(std::max(east - west, 1.0), north - south)};
}

Grid grown(const Bounds& extent, CellSize cell) {
  const double columns = std::ceil(cells_between(extent.west, extent.east, cell.width));
  const double rows = std::ceil(cells_between(extent.south, extent.north, cell.height));
  return {extent.west, extent.north, cell,
          checked_size(std::max(columns, 1.0), std::max(rows, 1.0))};
}

bool has_area(const Bounds& bounds) {
  return bounds.west < bounds.east && bounds.south < bounds.north;
}

Grid divided(const Bounds& extent, GridSize size) {
  const auto columns = static_cast<double>(size.columns);
  const auto rows = static_cast<double>(size.rows);
  checked_size(columns, rows);
  if (!has_area(extent)) {
    throw UsageError(
        "the points span no area to divide into cells\nGive an extent or a cell size.");
  }
  return {extent.west,
          extent.north,
          {(extent.east - extent.west) / columns, (extent.north - extent.south) / rows},
          size};
}

}  // namespace

Grid::Grid(double west, double north, CellSize cell, GridSize size)
    : west_(west), north_(north), cell_(cell), size_(size) {
  check_cell(cell);
  checked_size(static_cast<double>(size.columns), static_cast<double>(size.rows));
  const Bounds edges = extent();
  for (const double edge : {edges.west, edges.south, edges.east, edges.north}) {
    if (std::abs(edge) <= largest_coordinate) continue;
    throw UsageError(
        message("a grid's edges must be within ", largest_coordinate, " of 0, not at ", edge));
  }
}

Grid Grid::covering(const Bounds& bounds, double cell_size) {
  return fitted(bounds, {.cell = CellSize{cell_size, cell_size}});
}

Grid Grid::fitted(const Bounds& bounds, const GridOptions& options) {
  const Bounds extent = options.extent.value_or(bounds);
  if (options.extent && !has_area(extent)) {
    throw UsageError(message("the extent ", extent.west, ",", extent.south, ",", extent.east, ",",
                             extent.north, " has no area\nGive it as XMIN,YMIN,XMAX,YMAX."));
  }
  if (options.size) {
    if (options.cell || options.snap) {
      throw UsageError("a size in cells goes with neither a cell size nor snapping");
    }
    return divided(extent, *options.size);
  }
  const CellSize cell = options.cell ? *options.cell : round_cell(extent);
  check_cell(cell);
  return options.extent && !options.snap ? grown(extent, cell) : snapped(extent, cell);
}

Bounds Grid::extent() const {
  return {west_, north_ - static_cast<double>(size_.rows) * cell_.height,
          west_ + static_cast<double>(size_.columns) * cell_.width, north_};
}

}  // namespace idwgrid
