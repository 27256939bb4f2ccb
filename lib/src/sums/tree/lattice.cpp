#include "sums/tree/lattice.hpp"

#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "sums/tree/mercator.hpp"

namespace idwgrid::tree {

Lattice::Lattice(const Task& task, GridSize leaf) : targets_(&task.targets), leaf_(leaf) {
  const Window& whole = task.targets.whole();
  const CellSize cell = task.targets.grid()->cell();
  corner_ = {static_cast<double>(whole.column) * cell.width,
             on_map(task.metric(), -static_cast<double>(whole.row) * cell.height)};
  size_ = {static_cast<double>(leaf.columns) * cell.width,
           -static_cast<double>(leaf.rows) * cell.height};
  GridSize inner = {divide_up(whole.columns, leaf.columns), divide_up(whole.rows, leaf.rows)};
  if (task.metric().is_sphere()) {
    size_.y = -size_.x;
    // A quarter of a cell keeps rounding from leaving the last row out.
    const double south = task.targets.position(0, whole.row + whole.rows - 1).y - cell.height / 4;
    inner.rows = static_cast<std::size_t>(in_leaves({0, south}).y) + 1;
  }
  const Bounds& points = task.sources.bounds();
  const Position first = in_leaves({points.west, points.north});
  const Position last = in_leaves({points.east, points.south});
  // A family and its margin reach from 2 boxes before the corner to 4 after it.
  const double reach = std::max({-first.x / 2, -first.y / 2, last.x / 4, last.y / 4});
  for (double side = 0.5; levels() < 2 || inner.columns * inner.rows > 1 || side <= reach;
       side *= 2) {
    inner = {divide_up(inner.columns, 2), divide_up(inner.rows, 2)};
    families_.push_back({inner.columns + 2, inner.rows + 2});
    firsts_.push_back(firsts_.back() + 4 * (inner.columns + 2) * (inner.rows + 2));
  }
}

Position Lattice::in_leaves(Position position) const {
  const Metric& metric = targets_->metric();
  const double y = metric.is_sphere() ? on_map(metric, position.y) : position.y;
  return {(position.x - corner_.x) / size_.x, (y - corner_.y) / size_.y};
}

std::size_t Lattice::first_row(std::size_t leaves) const {
  const double edge =
      off_map(targets_->metric(), corner_.y + static_cast<double>(leaves) * size_.y);
  return static_cast<std::size_t>(std::llround(-edge / targets_->grid()->cell().height));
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
    : PointList(task), starts_(lattice.boxes() + 1), sources_(task.sources.size()) {
  // A counting sort, in which each thread has a run of the points and counts of its own.
  const std::size_t count = sources_.size();
  const std::size_t grain =
      std::max(divide_up(count, thread_count(task.engine.threads)), 2 * lattice.boxes());
  BigVector<std::uint32_t> boxes(count);
  std::vector<std::vector<std::uint32_t>> places(divide_up(count, grain));
  parallel_for(count, grain, task.engine.threads, [&](std::size_t first, std::size_t last) {
    std::vector<std::uint32_t>& own = places[first / grain];
    own.resize(lattice.boxes());
    for (std::size_t i = first; i < last; ++i)
      boxes[i] = static_cast<std::uint32_t>(lattice.index_at(task.sources.position(i)));
    for (std::size_t i = first; i < last; ++i) ++own[boxes[i]];
  });
  std::uint32_t next = 0;
  for (std::size_t box = 0; box < lattice.boxes(); ++box) {
    for (std::vector<std::uint32_t>& own : places) next += std::exchange(own[box], next);
    starts_[box + 1] = next;
  }
  parallel_for(count, grain, task.engine.threads, [&](std::size_t first, std::size_t last) {
    std::vector<std::uint32_t>& own = places[first / grain];
    for (std::size_t i = first; i < last; ++i)
      sources_[own[boxes[i]]++] = static_cast<std::uint32_t>(i);
  });
}

}  // namespace idwgrid::tree
