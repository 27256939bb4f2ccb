#include "estimators/kriging/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace idwgrid::kriging {

void Descent::start(const Block& root) {
  if (parents_.empty()) parents_.emplace_back();
  parents_[0].cells = sites_.quadrants(root.side / cells_per_side);
  chosen_.clear();
  offer(parents_[0], root.side / cells_per_side);
}

bool Descent::enter(const Block& block, std::size_t depth) {
  const Parent& parent = parents_[depth];
  std::size_t inside = 0;
  std::size_t cells = 0;
  own_cells_.resize(std::max(own_cells_.size(), parent.cells.size()));
  // These copies stay in registers.
  const Block square = block;
  Cell* const found = own_cells_.data();
  for (const Cell& cell : parent.cells) {
    const std::size_t is_own = square.square_holds(cell.centre) ? 1 : 0;
    found[cells] = cell;
    cells += is_own;
    inside += is_own * (cell.last - cell.first);
  }
  const std::span own = std::span(own_cells_).first(cells);

  if (inside > most_inside) {
    choose(block, parent.offers, most_members, false);
    Parent& next = depth + 1 < parents_.size() ? parents_[depth + 1] : parents_.emplace_back();
    sites_.split(own, 2 * block.side / cells_per_side, next.cells);
    offer(next, block.side / cells_per_side);
    return true;
  }

  auto& [own_block, count, own_inside, members] = patch_;
  own_block = block;
  count = 0;
  for (const Cell& cell : own) {
    for (std::uint32_t site = cell.first; site < cell.last; ++site) members[count++] = site;
  }
  own_inside = count;
  choose(block, parent.offers, most_members - inside, true);
  for (const Chosen& chosen : chosen_) members[count++] = chosen.site;
  for (const std::uint32_t site : sites_.reserve()) {
    if (count == most_members) break;
    if (std::ranges::count(std::span(members).first(count), site) == 0) members[count++] = site;
  }
  return false;
}

void Descent::choose(const Block& block, const Offers& offers, std::size_t count,
                     bool outside_only) {
  ranks_.resize(offers.inverse_scales.size());
  auto [last, ties] = offers.cut(block, outside_only, count, ranks_);
  chosen_.resize(count + 1);
  std::size_t taken = 0;
  for (std::size_t i = 0; i < offers.sites.size(); ++i) {
    chosen_[taken] = {offers.sites[i], offers.inverse_scales[i]};
    const std::size_t is_tie = ranks_[i] == last && ties > 0 ? 1 : 0;
    taken += is_tie + (ranks_[i] < last ? 1 : 0);
    ties -= is_tie;
  }
  chosen_.resize(taken);
}

void Descent::offer(Parent& parent, double cell_side) const {
  auto& [sites, inverse_scales, spots] = parent.offers;
  sites.resize(parent.cells.size() + chosen_.size());
  inverse_scales.resize(sites.size() + Offers::widest_vector);
  // The two lists are merged. A site that is in both keeps the scale that it came with.
  std::size_t count = 0;
  const double own_scale = 1 / cell_side;
  for (std::size_t cell = 0, member = 0; cell < parent.cells.size() || member < chosen_.size();
       ++count) {
    const std::uint32_t own = cell < parent.cells.size() ? parent.cells[cell].offered : Sites::none;
    const Chosen chosen = member < chosen_.size() ? chosen_[member] : Chosen{Sites::none, 0};
    sites[count] = std::min(own, chosen.site);
    inverse_scales[count] = std::array{own_scale, chosen.inverse_scale}[chosen.site <= own ? 1 : 0];
    cell += own <= chosen.site ? 1 : 0;
    member += chosen.site <= own ? 1 : 0;
  }
  sites.resize(count);
  inverse_scales.resize(count);
  inverse_scales.resize(count + Offers::widest_vector - count % Offers::widest_vector, 1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    spots[axis].resize(count);
    for (std::size_t i = 0; i < count; ++i) spots[axis][i] = sites_.spots()[sites[i]][axis];
    spots[axis].resize(inverse_scales.size(), HUGE_VAL);
  }
}

TargetList::TargetList(const TargetList& all, const Block& block) {
  if (block.square_holds(all.box_.low) && block.square_holds(all.box_.high)) {
    entries_ = all.entries_;
    box_ = all.box_;
    return;
  }
  if (all.box_.gap({block.centre, block.centre}) > block.side) return;
  for (const Entry& entry : all.entries_) {
    if (!block.square_holds(entry.spot)) continue;
    own_.push_back(entry);
    box_.add(entry.spot);
  }
  entries_ = own_;
}

Box TargetWindow::box() const {
  Box box;
  box.add(spot_of_target(*targets, window.column, window.row));
  box.add(
      spot_of_target(*targets, window.column + window.columns - 1, window.row + window.rows - 1));
  return box;
}

TargetWindow TargetWindow::within(const Block& block) const {
  // A cell that rounding puts on the wrong side of an edge has next to no weight in the patch.
  const auto clipped = [&](double centre, double size, std::size_t first, std::size_t count) {
    const auto index = [&](double offset) {
      return static_cast<std::size_t>(std::clamp(offset / size + 0.5, static_cast<double>(first),
                                                 static_cast<double>(first + count)));
    };
    const std::size_t from = index(centre - block.side);
    return std::pair(from, index(centre + block.side) - from);
  };
  const Position centre = targets->in_frame(block.centre[0], block.centre[1]);
  const CellSize cell = targets->grid()->cell();
  const auto [column, columns] = clipped(centre.x, cell.width, window.column, window.columns);
  const auto [row, rows] = clipped(-centre.y, cell.height, window.row, window.rows);
  return {targets, {column, row, columns, rows}};
}

}  // namespace idwgrid::kriging
