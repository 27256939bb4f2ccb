#include "search/sweep.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.hpp"
#include "estimators/estimate.hpp"
#include "task/arithmetic.hpp"

namespace idwgrid::neighbors {
namespace {

bool suits_vectors(const Task& task, const Selection& selection) {
  return !task.metric().is_sphere() || !selection.needs_offsets();
}

std::size_t targets_in(std::span<const OpenPatch> block) {
  std::size_t count = 0;
  for (const OpenPatch& own : block) count += static_cast<std::size_t>(std::popcount(own.slots));
  return count;
}

/// Clears the slots of `open` that vectors settle.
void sweep_vectors(const Sites& sites, const Sweep& wanted, const Patches& patches,
                   std::span<std::uint64_t> open, const Output& output) {
  const Task& task = sites.task();
  // A visitor is shown exact distances, whatever the tolerance.
  const bool may_be_single = !wanted.make_visit && (!wanted.values || starts_in_single(task));
  const std::size_t run = std::clamp<std::size_t>(
      patches.blocks() / (std::size_t{8} * thread_count(task.engine.threads)), 1, 16);
  const auto sweep_blocks = [&](std::size_t first, std::size_t last) {
    const SweepBlock in_single = block_sweeper(sites, wanted, patches, output, false);
    const SweepBlock in_double = block_sweeper(sites, wanted, patches, output, true);
    std::vector<OpenPatch> block;
    const auto pass = [&](const SweepBlock& sweep_block, std::size_t deeper) {
      if (targets_in(block) > 0) sweep_block(block, deeper);
      for (const OpenPatch& own : block) open[own.patch] = own.slots;
    };
    // A lone target is quicker to search for than to list for, but a query reads all that the
    // circle around an ellipse holds.
    const int fewest = wanted.selection.ellipse() ? 1 : 2;
    const auto drop_lone = [&](int times = 1) {
      std::erase_if(
          block, [&](const OpenPatch& own) { return std::popcount(own.slots) < times * fewest; });
    };
    for (std::size_t index = first; index < last; ++index) {
      block.clear();
      for (const std::size_t patch : patches.in_block(index)) {
        if (open[patch] != 0) block.push_back({patch, patches.box(patch), open[patch]});
      }
      drop_lone();
      if (may_be_single) pass(in_single, 1);
      drop_lone();
      if (!may_be_single || !wanted.selection.has_barriers()) pass(in_double, 1);
      drop_lone(4);
      if (wanted.selection.has_barriers()) pass(in_double, 4);
    }
  };
  parallel_for(patches.blocks(), run, task.engine.threads, sweep_blocks);
}

/// Stores the counts and the distances of one target, and blanks it where it lies in a gap.
void store_figures(const Sweep& wanted, const Target& target, std::span<const Neighbor> selected,
                   const Output& output) {
  double count = 0;
  double nearest = HUGE_VAL;
  for (const Neighbor& neighbor : selected) {
    count += neighbor.taken;
    nearest = std::min(nearest, neighbor.squared);
  }
  const auto store = [&](const std::vector<std::size_t>& indices, double value) {
    for (const std::size_t index : indices)
      output.store_as_is(index, target.column, target.row, value);
  };
  store(wanted.counts, count);
  store(wanted.distances, selected.empty() ? std::nan("") : std::sqrt(nearest));
  if (nearest > wanted.squared_gap) store(wanted.blanked, std::nan(""));
}

/// Vectors show neighbours in any order, and their distances may be off by this share.
constexpr double vectors_error = 5e-10;

void copy_ranked(const Sites& sites, Position target, std::span<const Neighbor> found, double error,
                 std::vector<Neighbor>& ranked) {
  ranked.assign(found.begin(), found.end());
  for (Neighbor& neighbor : std::span(ranked).first(error < vectors_error ? ranked.size() : 0))
    neighbor.squared = sites.task().metric().squared(target, sites.at(neighbor.site));
  const auto is_not_nearer = [](const Neighbor& a, const Neighbor& b) {
    return a.squared >= b.squared;
  };
  if (std::ranges::adjacent_find(ranked, is_not_nearer) != ranked.end())
    sort_by_rank(sites, ranked);
}

/// Places seldom lie densely enough for a vector of them to share its neighbours.
bool lists_by_vectors(const Sites& sites) {
  return sites.task().targets.grid().has_value();
}

}  // namespace

bool starts_in_single(const Task& task) {
  return task.targets.grid() && !is_too_small_to_round(task) &&
         suits_vectors(task, task.selection) && rounding_error(task, false) <= task.tolerance() &&
         least_term(task) >= 0x1p-96;
}

void sweep(const Sites& sites, const Sweep& wanted, const Patches& patches,
           std::span<const std::uint64_t> slots, const Output& output) {
  const Task& task = sites.task();
  std::vector<std::uint64_t> open(slots.begin(), slots.end());
  open.resize(patches.size(), Patches::every_slot);
  for (std::size_t patch = 0; patch < open.size(); ++patch) {
    if (open[patch] != 0) open[patch] &= patches.filled(patch);
  }
  if (wanted.may_use_vectors && suits_vectors(task, wanted.selection) &&
      (!wanted.values || estimator_of(task.model).is_fused))
    sweep_vectors(sites, wanted, patches, open, output);

  std::vector<std::size_t> left;
  for (std::size_t patch = 0; patch < open.size(); ++patch) {
    if (open[patch] != 0) left.push_back(patch);
  }
  // Where few patches are left, they are slow ones.
  const std::size_t grain = std::clamp<std::size_t>(left.size() / 256, 1, 32);
  parallel_for(left.size(), grain, task.engine.threads, [&](std::size_t first, std::size_t last) {
    NeighborQuery query(sites, wanted.selection);
    Estimate estimate(sites, task.model);
    const Visit visit = wanted.make_visit ? wanted.make_visit() : nullptr;
    std::vector<Target> group;
    for (const std::size_t patch : std::span(left).subspan(first, last - first)) {
      patches.list(patch, open[patch], group);
      for (Target& target : group) {
        output.throw_if_cancelled();
        target.left_out = sites.left_out(target.column);
        const std::span<const Neighbor> selected = query.find(target);
        if (wanted.values) estimate.weigh(target, selected);
        for (std::size_t band = 0; wanted.values && band < task.bands(); ++band)
          output.store(band, target.column, target.row, estimate.value(band));
        if (visit) visit(target, selected);
        store_figures(wanted, target, selected, output);
      }
    }
  });
}

void for_each_neighborhood(const Sites& sites, const Selection& selection, const Patches& patches,
                           std::span<const std::uint64_t> slots,
                           const std::function<Visit()>& make_visit) {
  const auto make_ranking_visit = [&]() -> Visit {
    return [&, visit = make_visit(), ranked = std::vector<Neighbor>()](
               const Target& target, std::span<const Neighbor> found) mutable {
      copy_ranked(sites, target.at, found, 0, ranked);
      visit(target, ranked);
    };
  };
  sweep(sites,
        {.selection = selection,
         .make_visit = make_ranking_visit,
         .may_use_vectors = lists_by_vectors(sites)},
        patches, slots, {{}, {}, {}});
}

NeighborTable::NeighborTable(const Sites& sites, const Selection& selection, const Window& window,
                             double error, const Output& output)
    : sites_(sites), window_(window), rows_(window.cells()) {
  const Visit keep = [&](const Target& target, std::span<const Neighbor> found) {
    const std::size_t row = target.row - window.row;
    copy_ranked(sites, target.at, found, error,
                rows_[row * window.columns + target.column - window.column]);
  };
  // With the area's reach as the gap, the sweep passes over whole voids at once.
  sweep(sites,
        {.selection = selection,
         .make_visit = [&] { return keep; },
         .squared_gap = selection.squared_reach(),
         .may_use_vectors = lists_by_vectors(sites)},
        Patches(sites.task(), window), {}, output);
}

}  // namespace idwgrid::neighbors
