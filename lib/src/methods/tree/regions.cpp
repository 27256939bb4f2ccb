#include "methods/tree/regions.hpp"

namespace idwgrid::tree {

Regions::Regions(const Task& task, const Window& window, std::size_t leaf_side,
                 std::size_t tile_side)
    : task_(task), window_(window), leaf_side_(leaf_side) {
  if (!task.targets.grid()) {
    places_ = Quadtree::of(
        window.columns, [&](std::size_t i) { return task.targets.position(window.column + i, 0); },
        leaf_side * leaf_side, task.engine.threads);
    find_guards();
    // A place costs many times what a cell does, and threads share out tiles.
    add_tiles(0, tile_side * tile_side / 16);
    return;
  }
  const std::size_t columns = round_up(window.columns, leaf_side);
  const std::size_t rows = round_up(window.rows, leaf_side);
  for (std::size_t row = 0; row < rows; row += tile_side) {
    for (std::size_t column = 0; column < columns; column += tile_side) {
      tiles_.push_back(
          of_cells({window.column + column, window.row + row, std::min(tile_side, columns - column),
                    std::min(tile_side, rows - row)}));
    }
  }
}

void Regions::find_guards() {
  const auto nodes = places_->nodes();
  guards_.resize(nodes.size());
  for (std::size_t index = nodes.size(); index-- > 0;) {
    const Quadtree::Node& node = nodes[index];
    Bounds guard = node.box;
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child) {
      guard = joined(guard, guards_[child]);
    }
    const bool has_own = node.is_leaf() && task_.targets.leave_out();
    for (std::uint32_t rank = node.first; has_own && rank < node.last; ++rank) {
      const std::size_t source = task_.sources.left_out(place(rank));
      if (source != no_point) guard = joined(guard, box_at(task_.sources.position(source)));
    }
    guards_[index] = guard;
  }
}

void Regions::add_tiles(std::uint32_t node, std::size_t most) {
  const Quadtree::Node& own = places_->nodes()[node];
  if (own.is_leaf() || own.size() <= most) return tiles_.push_back(of_places(node));
  for (std::uint32_t child = own.first_child; child < own.last_child; ++child) {
    add_tiles(child, most);
  }
}

Region Regions::of_cells(const Window& cells) const {
  const Position first = task_.targets.position(cells.column, cells.row);
  // The box leaves out what overhangs the grid, which on the sphere could lie beyond a pole.
  const Window whole = task_.targets.whole();
  const Position last = task_.targets.position(
      std::min(cells.column + cells.columns, whole.column + whole.columns) - 1,
      std::min(cells.row + cells.rows, whole.row + whole.rows) - 1);
  const Bounds box = {first.x, last.y, last.x, first.y};
  return {cells, box, box};
}

Region Regions::of_places(std::uint32_t node) const {
  const Quadtree::Node& own = places_->nodes()[node];
  return {{own.first, 0, own.size(), 1}, own.box, guards_[node], node};
}

std::size_t Regions::split(const Region& region, std::array<Region, 4>& children) const {
  std::size_t count = 0;
  if (places_) {
    const Quadtree::Node& own = places_->nodes()[region.node];
    for (std::uint32_t child = own.first_child; child < own.last_child; ++child) {
      children[count++] = of_places(child);
    }
    return count;
  }
  const Window& cells = region.targets;
  if (cells.cells() == leaf_side_ * leaf_side_) return 0;
  // Halving only the longer side of an oblong box makes it squarer.
  const Position sides = task_.metric().sides(region.box);
  const double width = cells.columns > leaf_side_ ? sides.x : 0;
  const double height = cells.rows > leaf_side_ ? sides.y : 0;
  const auto part = [&](std::size_t side, bool halve) {
    return halve ? round_up(side / 2, leaf_side_) : side;
  };
  const std::size_t columns =
      part(cells.columns, cells.columns > leaf_side_ && 1.5 * width >= height);
  const std::size_t rows = part(cells.rows, 1.5 * height > width);
  for (std::size_t row = 0; row < cells.rows; row += rows) {
    for (std::size_t column = 0; column < cells.columns; column += columns) {
      children[count++] =
          of_cells({cells.column + column, cells.row + row,
                    std::min(columns, cells.columns - column), std::min(rows, cells.rows - row)});
    }
  }
  return count;
}

}  // namespace idwgrid::tree
