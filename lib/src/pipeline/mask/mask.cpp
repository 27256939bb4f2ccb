#include "pipeline/mask/mask.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/progress.hpp"

namespace idwgrid {
namespace {

template <typename Cell>
void read_masked(const CellSource& source, const Mask& mask, const Window& window,
                 std::span<Cell> cells, const Progress& progress) {
  const std::size_t bands = source.band_names.size();
  const std::vector<Window> parts =
      wanted_parts(window, [&](const Window& tile) { return mask.keeps_any(tile); });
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

}  // namespace

Mask::Mask(std::size_t columns, std::vector<Row> rows) : columns_(columns), rows_(std::move(rows)) {
  for (Row& row : rows_) {
    std::ranges::sort(row, {}, &Run::first);
    Row joined;
    for (const Run run : row) {
      if (run.last <= run.first) continue;
      if (joined.empty() || run.first > joined.back().last) joined.push_back(run);
      joined.back().last = std::max(joined.back().last, run.last);
    }
    row = std::move(joined);
    for (const Run run : row) cells_ += run.last - run.first;
  }
}

std::span<const Mask::Run> Mask::runs_in(const Window& window, std::size_t row) const {
  const Row& runs = rows_[window.row + row];
  return {std::ranges::partition_point(runs, [&](Run run) { return run.last <= window.column; }),
          std::ranges::partition_point(
              runs, [&](Run run) { return run.first < window.column + window.columns; })};
}

bool Mask::keeps_any(const Window& window) const {
  for (std::size_t row = 0; row < window.rows; ++row) {
    if (!runs_in(window, row).empty()) return true;
  }
  return false;
}

void Mask::locate(std::span<std::size_t> ranks) const {
  auto rank = ranks.begin();
  std::size_t before = 0;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (const Run run : rows_[row]) {
      const std::size_t after = before + run.last - run.first;
      for (; rank != ranks.end() && *rank < after; ++rank) {
        *rank = row * columns_ + run.first + (*rank - before);
      }
      before = after;
    }
  }
}

CellSource masked(const CellSource& source, const Mask& mask) {
  return {source.grid, source.band_names,
          [source, &mask](const Window& window, CellSpan cells, const Progress& progress) {
            std::visit([&](auto typed) { read_masked(source, mask, window, typed, progress); },
                       cells);
          },
          source.scratch_bands + source.band_names.size()};
}

}  // namespace idwgrid
