#include "search/neighbor_table.hpp"

#include <algorithm>

#include "search/sweep.hpp"

namespace idwgrid::neighbors {
namespace {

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

std::vector<Window> NeighborTable::strips_of(const Window& window, std::size_t most) {
  const std::size_t columns = std::clamp<std::size_t>(most, 1, window.columns);
  std::size_t rows = std::max<std::size_t>(most / columns, 1);
  if (rows > Patches::side) rows -= rows % Patches::side;
  std::vector<Window> strips;
  for (std::size_t row = 0; row < window.rows; row += rows) {
    for (std::size_t column = 0; column < window.columns; column += columns) {
      strips.push_back({window.column + column, window.row + row,
                        std::min(columns, window.columns - column),
                        std::min(rows, window.rows - row)});
    }
  }
  return strips;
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
