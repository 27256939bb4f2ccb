#include "methods/tree/design.hpp"

#include <limits>
#include <vector>

#include "methods/shared/costs.hpp"

namespace idwgrid::tree {
namespace {

/// Above this, weights fall so steeply that dropping far points is quicker than interpolating.
constexpr double steepest_interpolated = 16;

/// The pairs that are summed for each target, if the points lie evenly.
double pairs_per_target(const Task& task, const Design& design, double density) {
  const auto points = static_cast<double>(task.sources.size());
  const Position cell = costs::cell_sides(task);
  const double stretch = std::max(cell.x / cell.y, cell.y / cell.x);
  const auto leaf = static_cast<double>(design.leaf_side);
  const double gap =
      design.order > 0 ? design.separation.target_gap
                       : design.dropping_ratio * (0.7 + 1 / (leaf * std::sqrt(density * stretch)));
  // In boxes; points are sorted out in small groups, which widens the near zone a little.
  const double zone = 1.15 * (1 + 4 * gap + std::numbers::pi * gap * gap);
  double pairs = std::min(points, zone * stretch * leaf * leaf * density);
  const auto nodes = static_cast<double>(design.box_nodes());
  for (std::size_t side = design.leaf_side; side <= tile_cells; side *= 2) {
    const auto cells = static_cast<double>(std::min(side * side, task.targets.size()));
    const double ring = std::min(3 * zone * stretch * cells * density, 6 * zone * nodes);
    // A tile takes every ring outside it.
    const double rings = side == tile_cells ? 3 : 1;
    pairs += std::min(points, rings * ring) * nodes / cells * costs::node_pair_ratio;
  }
  return pairs;
}

/// Interpolation gets most of the tolerance, or what rounding leaves of it.
std::optional<Design> interpolating_design(const Task& task, const Arithmetic& arithmetic,
                                           std::size_t order) {
  const double power = task.model.power;
  if (power > steepest_interpolated || arithmetic.scaled) return std::nullopt;
  const double half_ulp = arithmetic.double_precision ? std::numeric_limits<double>::epsilon() / 2
                                                      : std::numeric_limits<float>::epsilon() / 2;
  for (const double share : {0.7, 0.3}) {
    // A relative error e in every weight moves a value by at most e / (1 - e) of half the range.
    const double allowed = std::min(2 * share * task.tolerance(), 0.01);
    const auto separation = separation_for(Chebyshev(order), power, allowed / (1 + allowed));
    if (!separation) break;
    // An estimate, which tests/methods/tree_test.cpp holds to at least twice the worst it finds.
    const double rounding =
        (3 * power * task.metric().elongation() + 16) * half_ulp * separation->magnification;
    if (rounding <= (1 - share) * task.tolerance()) {
      return Design{arithmetic, order, *separation, rounding};
    }
  }
  return std::nullopt;
}

Design dropping_design(const Task& task, const Processor& processor) {
  // All the dropped points together weigh at most this share of the nearest one.
  constexpr double share = 0.1;
  const double ratio = static_cast<double>(task.sources.size()) * task.sources.weight_ratio() /
                       (share * task.tolerance());
  return {.arithmetic = choose_arithmetic(task, processor, 1 - share),
          .dropping_ratio = std::min(std::pow(ratio, 1 / task.model.power), 1e100)};
}

std::vector<std::size_t> leaf_sides(const Task& task, const Processor& processor) {
  if (!task.targets.grid()) return {12};
  // A GPU's work-items run in step by the 32, and all of them should share one list.
  if (processor && !processor->traits().is_cpu()) return {32};
  return {8, 16, 32};
}

}  // namespace

std::optional<Design> design_for(const Task& task, const Processor& processor) {
  if (task.engine.tolerance < finest_tolerance) return std::nullopt;
  std::vector<Design> designs;
  for (const std::size_t order : {8, 16}) {
    auto design = interpolating_design(task, choose_arithmetic(task, processor), order);
    if (!design) design = interpolating_design(task, arithmetic_in(task, true), order);
    if (design) designs.push_back(*design);
  }
  if (designs.empty()) designs = {dropping_design(task, processor)};

  const double density = costs::density(task);
  const auto targets = static_cast<double>(task.targets.size());
  std::optional<Design> best;
  for (Design design : designs) {
    for (const std::size_t side : leaf_sides(task, processor)) {
      design.leaf_side = side;
      design.leaf_points = processor && !processor->traits().is_cpu() ? 32 : 8;
      const double pairs = targets * pairs_per_target(task, design, density);
      design.seconds = costs::transfers(task, processor) +
                       costs::tree_upkeep(task, design.box_nodes(), side, density) +
                       pairs * costs::leaf_pair(task, processor, design.arithmetic, side);
      if (!best || design.seconds < best->seconds) best = design;
    }
  }
  return best;
}

}  // namespace idwgrid::tree
