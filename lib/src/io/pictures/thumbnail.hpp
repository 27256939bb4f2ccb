// A band of any size, averaged down as its windows go by.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "idwgrid/grid.hpp"

namespace idwgrid {

class Thumbnail {
 public:
  /// Bearings aren't averaged, since 359 and 1 would give 180: one cell stands for its box.
  explicit Thumbnail(const Grid& grid, bool is_bearing = false);

  /// `cells` is one band of `window`.
  template <typename Cell>
  void add(const Window& window, std::span<const Cell> cells) {
    for (std::size_t row = 0; row < window.rows; ++row) {
      Box* box =
          &boxes_[(window.row + row) / step_.rows * size_.columns + window.column / step_.columns];
      std::size_t left = step_.columns - window.column % step_.columns;
      for (const Cell cell : cells.subspan(row * window.columns, window.columns)) {
        if (!std::isnan(cell) && !(is_bearing_ && box->count > 0))
          *box = {box->sum + cell, box->count + 1};
        if (--left > 0) continue;
        left = step_.columns;
        ++box;
      }
    }
  }

  /// The value at shares of the grid's width and height from its north-west corner, interpolated;
  /// NaN where there is none.
  [[nodiscard]] double at(double right, double down) const;

 private:
  struct Box {
    double sum = 0;
    double count = 0;
  };

  bool is_bearing_;
  GridSize cells_;
  /// The cells in a box. Boxes of unequal size would show as stripes in the shading.
  GridSize step_;
  GridSize size_;
  std::vector<Box> boxes_;
};

}  // namespace idwgrid
