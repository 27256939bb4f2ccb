// The cells of a raster, computed when they are asked for. A step that changes or watches cells is
// a source around another, so that one writer takes them all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "idwgrid/engine.hpp"
#include "idwgrid/grid.hpp"

namespace idwgrid {

/// Of a window: band after band, each row after row, with NaN where there is no value.
using CellSpan = std::variant<std::span<float>, std::span<double>>;

struct CellSource {
  Grid grid;
  std::vector<std::string> band_names;
  /// Called from one thread at a time.
  std::function<void(const Window&, CellSpan, const Progress&)> read;
  /// The memory that reading takes besides, in bands of the window.
  std::size_t scratch_bands = 0;
};

/// `source`, with `step(window, cells)` called on each window that it has read.
template <typename Step>
[[nodiscard]] CellSource followed_by(CellSource source, Step step) {
  source.read = [read = source.read, step](const Window& window, CellSpan cells,
                                           const Progress& progress) {
    read(window, cells, progress);
    std::visit([&](auto typed) { step(window, typed); }, cells);
  };
  return source;
}

/// Copies the cells of `part` to their places among those of `window`, which holds it.
template <typename Cell>
void paste(const Window& part, std::span<const Cell> own, const Window& window,
           std::span<Cell> cells) {
  for (std::size_t line = 0; line < own.size() / part.columns; ++line) {
    const std::size_t row =
        line / part.rows * window.rows + line % part.rows + part.row - window.row;
    std::copy_n(&own[line * part.columns], part.columns,
                &cells[row * window.columns + part.column - window.column]);
  }
}

/// For the piece of work that takes `size` of `total`, after `done`. `whole` must outlive it.
[[nodiscard]] inline Progress part_of(const Progress& whole, std::size_t done, std::size_t size,
                                      std::size_t total) {
  return [&whole, done, size, total](double share) {
    return !whole || whole((static_cast<double>(done) + share * static_cast<double>(size)) /
                           static_cast<double>(total));
  };
}

/// It has no cells where the two don't meet.
[[nodiscard]] inline Window overlap(const Window& a, const Window& b) {
  const std::size_t column = std::max(a.column, b.column);
  const std::size_t row = std::max(a.row, b.row);
  const std::size_t right = std::min(a.column + a.columns, b.column + b.columns);
  const std::size_t bottom = std::min(a.row + a.rows, b.row + b.rows);
  return {column, row, std::max(right, column) - column, std::max(bottom, row) - row};
}

/// Windows on multiples of this are the quickest to compute.
inline constexpr std::size_t quick_side = 256;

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

/// The squares of `quick_side` cells in `window` that are wanted, cut to the window. Those in a row
/// are joined, and so are whole rows, since a device is quicker on a large window.
template <typename IsWanted>
[[nodiscard]] std::vector<Window> wanted_parts(const Window& window, IsWanted is_wanted) {
  const std::size_t left = window.column % quick_side;
  const std::size_t top = window.row % quick_side;
  std::vector<Window> parts;
  const auto add = [&](const Window& square) {
    const Window part = overlap(square, window);
    if (!is_wanted(part)) return;
    if (!parts.empty() && parts.back().row == part.row &&
        parts.back().column + parts.back().columns == part.column) {
      parts.back().columns += part.columns;
    } else {
      parts.push_back(part);
    }
    if (parts.size() < 2 || parts.back().columns < window.columns) return;
    Window& above = parts[parts.size() - 2];
    if (above.columns < window.columns || above.row + above.rows < part.row) return;
    above.rows += part.rows;
    parts.pop_back();
  };
  for_each_piece({window.column - left, window.row - top, window.columns + left, window.rows + top},
                 {quick_side, quick_side}, add);
  return parts;
}

}  // namespace idwgrid
