#include "search/patches.hpp"

#include "geometry/quadtree.hpp"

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
  const auto add = [&](std::size_t slot, std::size_t column, std::size_t row, std::size_t length) {
    for (std::size_t i = 0; i < length; ++i)
      targets.push_back({column + i, row, targets_.position(column + i, row), slot + i});
  };
  for_each_run(patch, slots & filled(patch), add);
}

std::size_t Patches::list_together(std::size_t patch, std::uint64_t slots,
                                   std::array<std::uint8_t, side * side>& listed,
                                   std::array<Position, side * side>& positions) const {
  std::size_t count = 0;
  if (!targets_.grid()) {
    for_each_run(patch, slots, [&](std::size_t slot, std::size_t place, std::size_t, std::size_t) {
      listed[count] = static_cast<std::uint8_t>(slot);
      positions[count++] = targets_.position(place, 0);
    });
    return count;
  }
  static constexpr auto morton_order = [] {
    std::array<std::uint8_t, side * side> order{};
    for (std::size_t i = 1; i < order.size(); ++i)
      order[i] =
          static_cast<std::uint8_t>(2 * std::size_t{order[i / 4]} + i % 2 + i / 2 % 2 * side);
    return order;
  }();
  const Window own = cells_of(patch);
  std::array<Position, side> diagonal;
  for (std::size_t i = 0; i < side; ++i)
    diagonal[i] = targets_.position(own.column + i, own.row + i);
  for (const std::uint8_t slot : morton_order) {
    if ((slots >> slot) % 2 == 0) continue;
    listed[count] = slot;
    positions[count++] = {diagonal[slot % side].x, diagonal[slot / side].y};
  }
  return count;
}

Target Patches::target(std::size_t patch, std::size_t slot) const {
  Target found{};
  for_each_run(patch, std::uint64_t{1} << slot,
               [&](std::size_t, std::size_t column, std::size_t row, std::size_t) {
                 found = {column, row, targets_.position(column, row), slot};
               });
  return found;
}

std::uint64_t Patches::filled(std::size_t patch) const {
  if (!targets_.grid()) {
    const auto own = std::span(places_).subspan(patch * place_slots, place_slots);
    return (std::uint64_t{1} << (std::ranges::find(own, no_point) - own.begin())) - 1;
  }
  const Window own = cells_of(patch);
  const std::uint64_t first_column = 0x0101'0101'0101'0101U >> (side * (side - own.rows));
  return first_column * ((1U << own.columns) - 1);
}

Bounds Patches::box(std::size_t patch) const {
  if (targets_.grid()) {
    const Window own = cells_of(patch);
    return joined(box_at(targets_.position(own.column, own.row)),
                  box_at(targets_.position(own.column + own.columns - 1, own.row + own.rows - 1)));
  }
  Bounds around = no_box;
  for_each_run(patch, filled(patch), [&](std::size_t, std::size_t place, std::size_t, std::size_t) {
    around = joined(around, box_at(targets_.position(place, 0)));
  });
  return around;
}

std::size_t Patches::blocks() const {
  if (!targets_.grid()) return divide_up(size(), side * side);
  return divide_up(window_.columns, side * side) * divide_up(window_.rows, side * side);
}

std::vector<std::size_t> Patches::in_block(std::size_t block) const {
  const std::size_t across = targets_.grid() ? divide_up(window_.columns, side) : side;
  const std::size_t left = block % divide_up(across, side) * side;
  const std::size_t top = block / divide_up(across, side) * side;
  const std::size_t count = size();
  std::vector<std::size_t> patches;
  for (std::size_t row = top; row < top + side; ++row) {
    for (std::size_t column = left; column < std::min(left + side, across); ++column) {
      if (row * across + column < count) patches.push_back(row * across + column);
    }
  }
  return patches;
}

Window Patches::cells_of(std::size_t patch) const {
  const std::size_t left = patch % divide_up(window_.columns, side) * side;
  const std::size_t top = patch / divide_up(window_.columns, side) * side;
  return {window_.column + left, window_.row + top, std::min(side, window_.columns - left),
          std::min(side, window_.rows - top)};
}

}  // namespace idwgrid::neighbors
