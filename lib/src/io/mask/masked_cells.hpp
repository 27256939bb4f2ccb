// Computes only the tiles that a mask reaches.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/progress.hpp"
#include "io/mask/mask.hpp"
#include "model/cell_source.hpp"

namespace idwgrid {

/// The tiles of `window` that have a kept cell, joined along their rows; or the window itself where
/// all of them have one.
[[nodiscard]] inline std::vector<Window> parts_to_compute(const Mask& mask, const Window& window) {
  std::vector<Window> parts;
  bool all = true;
  for_each_piece(window, {quick_side, quick_side}, [&](const Window& tile) {
    if (!mask.keeps_any(tile)) {
      all = false;
    } else if (!parts.empty() && parts.back().row == tile.row &&
               parts.back().column + parts.back().columns == tile.column) {
      parts.back().columns += tile.columns;
    } else {
      parts.push_back(tile);
    }
  });
  return all ? std::vector{window} : parts;
}

template <typename Cell>
void read_masked(const CellSource& source, const Mask& mask, const Window& window,
                 std::span<Cell> cells, const Progress& progress) {
  const std::size_t bands = source.band_names.size();
  const std::vector<Window> parts = parts_to_compute(mask, window);
  std::vector<Cell> computed;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Window& part = parts[i];
    const Progress overall = part_of(progress, i, 1, parts.size());
    if (part.cells() == window.cells()) {
      source.read(window, cells, overall);
      break;
    }
    computed.resize(part.cells() * bands);
    source.read(part, std::span(computed), overall);
    paste<Cell>(part, computed, window, cells);
  }
  if (parts.empty()) report_progress(progress, 1);
  mask.blank(window, cells);
}

/// `source` with NaN outside `mask`, which must outlive it.
[[nodiscard]] inline CellSource masked(const CellSource& source, const Mask& mask) {
  return {source.grid, source.band_names,
          [source, &mask](const Window& window, CellSpan cells, const Progress& progress) {
            std::visit([&](auto typed) { read_masked(source, mask, window, typed, progress); },
                       cells);
          },
          source.scratch_bands + source.band_names.size()};
}

}  // namespace idwgrid
