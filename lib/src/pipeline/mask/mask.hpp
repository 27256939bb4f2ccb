// The cells of a grid that are to have values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "model/cell_source.hpp"

namespace idwgrid {

/// Held as runs of cells along each row, so that its size follows the outline and not the area.
class Mask {
 public:
  /// The columns from `first` up to, and without, `last`.
  struct Run {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };
  using Row = std::vector<Run>;

  /// A row's runs may overlap, be empty and come in any order.
  Mask(std::size_t columns, std::vector<Row> rows);

  [[nodiscard]] std::size_t cells() const { return cells_; }
  [[nodiscard]] bool keeps_any(const Window& window) const;

  /// Turns ascending ranks among the kept cells into places in the grid, both row after row.
  void locate(std::span<std::size_t> ranks) const;

  /// Sets the cells that aren't kept to NaN, in each band of a window as Raster::read gives it.
  template <typename Cell>
  void blank(const Window& window, std::span<Cell> cells) const {
    constexpr Cell none = std::numeric_limits<Cell>::quiet_NaN();
    for (std::size_t i = 0; i < cells.size() / window.columns; ++i) {
      Cell* line = &cells[i * window.columns];
      std::size_t done = 0;
      for (const Run run : runs_in(window, i % window.rows)) {
        std::fill(line + done,
                  line + (std::max<std::size_t>(run.first, window.column) - window.column), none);
        done = std::min(run.last - window.column, window.columns);
      }
      std::fill(line + done, line + window.columns, none);
    }
  }

 private:
  /// Those that reach into a row of `window`, counted from its top.
  [[nodiscard]] std::span<const Run> runs_in(const Window& window, std::size_t row) const;

  std::size_t columns_;
  std::vector<Row> rows_;
  std::size_t cells_ = 0;
};

/// `source` with NaN outside `mask`, which must outlive it. Only the tiles that have a kept cell
/// are computed.
[[nodiscard]] CellSource masked(const CellSource& source, const Mask& mask);

}  // namespace idwgrid
