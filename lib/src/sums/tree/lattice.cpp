#include "sums/tree/lattice.hpp"

#include <cmath>
#include <numeric>

#include "base/parallel.hpp"

namespace idwgrid::tree {

Lattice::Lattice(const Task& task, GridSize leaf) : leaf_(leaf) {
  const Window& whole = task.targets.whole();
  const CellSize cell = task.targets.grid()->cell();
  corner_ = {static_cast<double>(whole.column) * cell.width,
             -static_cast<double>(whole.row) * cell.height};
  size_ = {static_cast<double>(leaf.columns) * cell.width,
           -static_cast<double>(leaf.rows) * cell.height};
  const Bounds& points = task.sources.bounds();
  const Position first = in_leaves({points.west, points.north});
  const Position last = in_leaves({points.east, points.south});
  // A family and its margin reach from 2 boxes before the corner to 4 after it.
  const double reach = std::max({-first.x / 2, -first.y / 2, last.x / 4, last.y / 4});
  GridSize inner = {divide_up(whole.columns, leaf.columns), divide_up(whole.rows, leaf.rows)};
  for (double side = 0.5; levels() < 2 || inner.columns * inner.rows > 1 || side <= reach;
       side *= 2) {
    inner = {divide_up(inner.columns, 2), divide_up(inner.rows, 2)};
    families_.push_back({inner.columns + 2, inner.rows + 2});
    firsts_.push_back(firsts_.back() + 4 * (inner.columns + 2) * (inner.rows + 2));
  }
}

NodeBox Lattice::box(std::size_t level, std::size_t column, std::size_t row) const {
  const auto leaves = static_cast<double>(std::uint64_t{1} << level);
  return {{corner_.x + (static_cast<double>(column) - 1.5) * leaves * size_.x,
           corner_.y + (static_cast<double>(row) - 1.5) * leaves * size_.y},
          {leaves * size_.x / 2, leaves * size_.y / 2}};
}

std::size_t Lattice::index_at(Position position) const {
  const auto below = [](double at) {
    const auto whole = static_cast<std::int64_t>(at);
    return whole - (static_cast<double>(whole) > at ? 1 : 0);
  };
  const Position at = in_leaves(position);
  for (std::size_t level = 0;; ++level) {
    const auto column = static_cast<std::size_t>((below(at.x) >> level) + 2);
    const auto row = static_cast<std::size_t>((below(at.y) >> level) + 2);
    if (column / 2 < families_[level].columns && row / 2 < families_[level].rows) {
      return index(level, column, row);
    }
  }
}

LatticePoints::LatticePoints(const Task& task, const Lattice& lattice)
    : PointList(task), starts_(lattice.boxes() + 2), sources_(task.sources.size()) {
  BigVector<std::uint32_t> boxes(sources_.size());
  parallel_for(boxes.size(), 1U << 15U, task.engine.threads,
               [&](std::size_t first, std::size_t last) {
                 for (std::size_t i = first; i < last; ++i) {
                   // This also faults in the pages that one thread will fill below.
                   sources_[i] = boxes[i] =
                       static_cast<std::uint32_t>(lattice.index_at(task.sources.position(i)));
                 }
               });
  // A counting sort. Placing the points moves each start back to its own box's slot.
  for (const std::uint32_t box : boxes) ++starts_[box + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t i = 0; i < boxes.size(); ++i) sources_[starts_[boxes[i] + 1]++] = i;
}

}  // namespace idwgrid::tree
