#include "engine/tiler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <queue>
#include <utility>

#include "base/message.hpp"
#include "model/selection.hpp"

namespace idwgrid {

std::uint32_t block_holding(std::span<const BlockCut> cuts, Position position) {
  const BlockCut* cut = cuts.data();
  while (cut->sides[0] > 0)
    cut = &cuts[cut->sides[(cut->axis == 0 ? position.x : position.y) < cut->at ? 0 : 1]];
  return cut->block;
}

Tiler::Tiler(TileJob job, PointSet sample, std::size_t tile_points)
    : job_(std::move(job)),
      sample_(std::move(sample)),
      tile_points_(static_cast<double>(tile_points)),
      index_(Quadtree::of(
          sample_.size(),
          [&](std::size_t i) {
            return Position{sample_.x[i], sample_.y[i]};
          },
          8, job_.engine_.threads)) {
  index_.sort_leaves(job_.engine_.threads);
  std::vector entries(index_.entries().begin(), index_.entries().end());
  add_blocks(entries, job_.summary_.bounds);
}

std::uint32_t Tiler::add_blocks(std::span<Quadtree::Entry> entries, const Bounds& box) {
  const auto node = static_cast<std::uint32_t>(cuts_.size());
  cuts_.push_back({.block = static_cast<std::uint32_t>(boxes_.size())});
  Bounds spread = no_box;
  double points = 0;
  for (const auto& [position, index] : entries) {
    spread = joined(spread, box_at(position));
    points += sample_.weights[index];
  }
  if (points <= tile_points_ / 2 || longer_side(spread) == 0) {
    boxes_.push_back(box);
    return node;
  }
  const bool is_tall = spread.north - spread.south > spread.east - spread.west;
  const auto along = [&](const Quadtree::Entry& entry) {
    return is_tall ? entry.position.y : entry.position.x;
  };
  std::ranges::sort(entries, {}, along);
  auto median = entries.begin();
  while ((points -= 2 * sample_.weights[median->index]) > 0) ++median;
  // Neither side may be empty.
  median = std::max(median, std::ranges::upper_bound(entries, along(entries[0]), {}, along));
  const double at = along(*median);
  median = std::ranges::lower_bound(entries, at, {}, along);
  Bounds low = box;
  Bounds high = box;
  (is_tall ? low.north : low.east) = (is_tall ? high.south : high.west) = at;
  const std::array sides = {add_blocks({entries.begin(), median}, low),
                            add_blocks({median, entries.end()}, high)};
  cuts_[node] = {at, is_tall ? 1U : 0U, sides};
  return node;
}

std::vector<RasterTile> Tiler::tiles(const Window& window) const {
  std::vector<Disc> discs = discs_over(window);
  if (is_worth_halving(window, discs)) {
    const auto [column, row, columns, rows] = window;
    // Multiples of 256 cells are the quickest.
    const std::size_t half = std::bit_floor(std::max(columns, rows) - 1);
    const bool is_wide = columns > rows;
    auto all = tiles({column, row, is_wide ? half : columns, is_wide ? rows : half});
    const auto rest = tiles(is_wide ? Window{column + half, row, columns - half, rows}
                                    : Window{column, row + half, columns, rows - half});
    all.insert(all.end(), rest.begin(), rest.end());
    return all;
  }
  RasterTile tile{window};
  const Bounds centres = job_.centres(window);
  for (std::size_t block = 0; block < boxes_.size(); ++block) {
    if (serves(boxes_[block], centres, discs)) tile.blocks.push_back(block);
  }
  if (!job_.proxy_gap_) tile.discs = std::move(discs);
  return {tile};
}

bool Tiler::is_worth_halving(const Window& window, std::span<const Disc> discs) const {
  const double needed = points_in(discs);
  if (needed <= tile_points_) return false;
  // No halving would reduce what the middle cell needs.
  const double least = points_in(
      discs_over({window.column + window.columns / 2, window.row + window.rows / 2, 1, 1}));
  if (least > tile_points_) {
    throw UsageError(prose("a single cell may need ", std::round(least), " points, and ",
                           "task-points"_option, " is ", tile_points_,
                           "\nRaise it, or select fewer points."));
  }
  return needed > 2 * least;
}

double Tiler::points_in(std::span<const Disc> discs) const {
  double points = 0;
  for (const std::uint32_t index : entries_in(index_, discs)) points += sample_.weights[index];
  return points;
}

std::vector<Disc> Tiler::discs_over(const Window& window) const {
  // More would fit the tile's needs more closely.
  constexpr std::size_t discs_a_side = 24;
  const Bounds centres = job_.centres(window);
  const std::size_t across = std::min(window.columns, discs_a_side);
  const std::size_t down = std::min(window.rows, discs_a_side);
  const double width = (centres.east - centres.west) / static_cast<double>(across);
  const double height = (centres.north - centres.south) / static_cast<double>(down);
  // Every cell is this close to the centre of a disc, with room for distances that tie.
  const double slack =
      std::hypot(width, height) / 2 + 8 * job_.rounding_ * job_.metric_.elongation();
  std::vector<Disc> discs;
  for (std::size_t row = 0; row < down; ++row) {
    for (std::size_t column = 0; column < across; ++column) {
      const Position at = {centres.west + width * (static_cast<double>(column) + 0.5),
                           centres.south + height * (static_cast<double>(row) + 0.5)};
      discs.push_back({at.x, at.y, 1.000001 * (reach(at, slack) + slack)});
    }
  }
  return discs;
}

double Tiler::reach(Position place, double slack) const {
  const Model& model = job_.model_;
  const double least = job_.metric_.least_stretch();
  const double elongation = job_.metric_.elongation();
  if (job_.proxy_gap_) return job_.proxy_gap_->least / least;
  if (job_.uses_all_points_) {
    // All the points beyond, together, weigh only a share of the tolerance of one near point, and
    // their weights times their values come to half the tolerance of its own.
    const PointSummary& all = job_.summary_;
    const double excess = static_cast<double>(all.count) * all.weight_ratio /
                          (TileJob::far_share * job_.engine_.tolerance);
    const double ample = std::max(-all.lowest, all.highest) / 5;
    return ranked(1, place, [&](double distance, double value) {
      // Merging may put any other value in its place.
      if (job_.duplicates_ != Duplicates::keep) value = std::clamp(0.0, all.lowest, all.highest);
      // A weight under 1e-300 of the nearest point's may count as 0.
      const double ratio = std::min(excess * std::fmax(1, ample / std::abs(value)), 1e300);
      return std::hypot(elongation * (distance + slack), model.smoothing / least) *
             std::pow(ratio, 1 / model.power);
    });
  }
  const double area = std::max(job_.area_radius_, model.max_gap.value_or(0));
  if (model.neighbors == 0 || model.ellipse || model.sectors > 0 || !model.barriers.empty())
    return area;
  const auto reach_for = [&](double distance, double) { return elongation * (distance + slack); };
  return std::min(area, ranked(Selection(model).limit(), place, reach_for));
}

template <typename ReachFor>
double Tiler::ranked(std::size_t rank, Position place, const ReachFor& reach_for) const {
  // A reach, with its node or else nothing for a point.
  using Next = std::pair<double, const Quadtree::Node*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  queue.emplace(0, index_.nodes().data());
  while (!queue.empty()) {
    const auto [least, node] = queue.top();
    queue.pop();
    if (node == nullptr && --rank == 0) return least;
    if (node == nullptr) continue;
    for (auto child = node->first_child; child < node->last_child; ++child) {
      const double gap = std::sqrt(squared_gap(box_at(place), index_.nodes()[child].box));
      queue.emplace(reach_for(gap, HUGE_VAL), &index_.nodes()[child]);
    }
    for (auto i = node->first; node->is_leaf() && i < node->last; ++i) {
      const auto [at, index] = index_.entries()[i];
      const bool is_merged = job_.duplicates_ != Duplicates::keep && i > node->first &&
                             at == index_.entries()[i - 1].position;
      if (is_merged) continue;
      queue.emplace(
          reach_for(std::sqrt(squared_distance(place, at)), sample_.bands[0].values[index]),
          nullptr);
    }
  }
  return HUGE_VAL;
}

bool Tiler::serves(const Bounds& block, const Bounds& centres, std::span<const Disc> discs) const {
  if (const auto& gap = job_.proxy_gap_) {
    return std::sqrt(squared_gap(block, centres)) - job_.rounding_ <=
           std::max(gap->ratio * longer_side(block) * job_.metric_.elongation(),
                    gap->least / job_.metric_.least_stretch());
  }
  return std::ranges::any_of(discs, [&](const Disc& disc) {
    return squared_gap(block, box_at({disc[0], disc[1]})) <= disc[2] * disc[2];
  });
}

}  // namespace idwgrid
