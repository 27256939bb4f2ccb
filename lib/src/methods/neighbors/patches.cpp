#include "methods/neighbors/patches.hpp"

#include "model/quadtree.hpp"

namespace idwgrid::neighbors {

Patches::Patches(const Task& task, const Window& window) : targets_(task.targets), window_(window) {
  if (targets_.grid()) return;
  const Quadtree tree = Quadtree::of(
      window.columns, [&](std::size_t i) { return targets_.position(window.column + i, 0); },
      place_slots, task.engine.threads);
  places_.reserve(2 * window.columns);
  tree.descend([&](const Quadtree::Node& node) {
    if (!node.is_leaf()) return true;
    for (const auto& entry : tree.entries().subspan(node.first, node.size())) {
      places_.push_back(window.column + entry.index);
    }
    places_.resize(round_up(places_.size(), place_slots), no_point);
    return false;
  });
}

std::size_t Patches::size() const {
  if (!targets_.grid()) return places_.size() / place_slots;
  return divide_up(window_.columns, side) * divide_up(window_.rows, side);
}

void Patches::list(std::size_t patch, std::uint64_t slots, std::vector<Target>& targets) const {
  targets.clear();
  const auto add = [&](std::size_t slot, std::size_t column, std::size_t row) {
    if ((slots >> slot) % 2 == 1)
      targets.push_back({column, row, targets_.position(column, row), slot});
  };
  if (!targets_.grid()) {
    for (std::size_t slot = 0; slot < place_slots; ++slot) {
      const std::size_t place = places_[patch * place_slots + slot];
      if (place != no_point) add(slot, place, 0);
    }
    return;
  }
  const std::size_t left = patch % divide_up(window_.columns, side) * side;
  const std::size_t top = patch / divide_up(window_.columns, side) * side;
  const std::size_t columns = std::min(side, window_.columns - left);
  for (std::size_t row = 0; row < std::min(side, window_.rows - top); ++row) {
    for (std::size_t step = 0; step < columns; ++step) {
      const std::size_t column = row % 2 == 0 ? step : columns - 1 - step;
      add(row * side + column, window_.column + left + column, window_.row + top + row);
    }
  }
}

}  // namespace idwgrid::neighbors
