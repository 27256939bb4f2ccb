#include "sums/tree/design.hpp"

#include <limits>
#include <vector>

#include "sums/tree/lattice.hpp"
#include "sums/tree/mercator.hpp"
#include "task/costs.hpp"

namespace idwgrid::tree {
namespace {

/// Above this, weights fall so steeply that dropping far points is quicker than interpolating.
constexpr double steepest_interpolated = 16;
/// All the dropped points together weigh at most this share of the tolerance, beside the nearest.
constexpr double dropped_share = 0.1;

/// The pairs that are summed for each target, if the points lie evenly.
double pairs_per_target(const Task& task, const Design& design, double density) {
  const auto points = static_cast<double>(task.sources.size());
  const Position cell = costs::cell_sides(task);
  const double stretch = std::max(cell.x / cell.y, cell.y / cell.x);
  const auto leaf = static_cast<double>(design.leaf_side);
  const double gap =
      design.order > 0 ? design.separation.target_gap
                       : design.dropping_ratio * (0.7 + 1 / (leaf * std::sqrt(density * stretch)));
  // The area of the near zone, in boxes. Points are listed in small groups, which widens it a
  // little.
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

/// The relative error that interpolation may make in every weight. An error e moves a value by at
/// most e / (1 - e) of half the range, and by more where sources of both signs cancel.
double weight_error(const Task& task, double tolerance) {
  const double allowed = std::min(2 * tolerance, 0.01) / task.sources.cancellation();
  return allowed / (1 + allowed);
}

/// The tree's rounding as a share of the range. It is an estimate, which
/// tests/methods/tree_test.cpp holds to at least twice the worst that it finds.
double rounding_estimate(const Task& task, const Arithmetic& arithmetic) {
  const double half_ulp = arithmetic.double_precision ? std::numeric_limits<double>::epsilon() / 2
                                                      : std::numeric_limits<float>::epsilon() / 2;
  return (3 * task.model.power * distance_rounding(task) + 16) * half_ulp;
}

/// Interpolation gets most of `tolerance`, or what rounding leaves of it.
std::optional<Design> interpolating_design(const Task& task, const Arithmetic& arithmetic,
                                           std::size_t order, double tolerance) {
  if (arithmetic.scaled) return std::nullopt;
  for (const double share : {0.7, 0.3}) {
    const auto separation =
        separation_for(Chebyshev(order), task.model.power, weight_error(task, share * tolerance));
    if (!separation) break;
    const double rounding = rounding_estimate(task, arithmetic) * separation->magnification;
    if (rounding <= (1 - share) * tolerance) {
      return Design{arithmetic, order, *separation, rounding};
    }
  }
  return std::nullopt;
}

Design dropping_design(const Task& task, const Processor& processor) {
  double share = dropped_share;
  // Without doubles, dropping makes do with what single precision leaves of the tolerance.
  if (processor && !processor->traits().info.double_precision)
    share = std::clamp(0.99 - rounding_error(task, false) / task.tolerance(), 1e-3, share);
  const double ratio = static_cast<double>(task.sources.size()) * task.sources.weight_ratio() *
                       task.sources.cancellation() / (share * task.tolerance());
  return {.arithmetic = choose_arithmetic(task, processor, 1 - share),
          .dropping_ratio = std::min(std::pow(ratio, 1 / task.model.power), 1e100)};
}

std::vector<std::size_t> leaf_sides(const Task& task, const Processor& processor) {
  if (!task.targets.grid()) return {12};
  // A GPU's work-items run in step by the 32, and all of them should share one list.
  if (processor && !processor->traits().is_cpu()) return {32};
  return {8, 16, 32};
}

/// The quickest of the designs, each tried with every size of leaf.
std::optional<Design> quickest(const Task& task, const Processor& processor,
                               const std::vector<Design>& designs) {
  const double density = costs::density(task);
  const auto targets = static_cast<double>(task.targets.size());
  std::optional<Design> best;
  for (Design design : designs) {
    for (const std::size_t side : leaf_sides(task, processor)) {
      design.leaf_side = side;
      // A GPU sums more points sooner than the host could list them or make their proxies.
      const bool is_gpu = processor && !processor->traits().is_cpu();
      design.leaf_points = is_gpu ? 32 : 8;
      design.least_crowd = is_gpu ? 160 : 0;
      design.has_proxies_at_leaves = !processor;
      const double pairs = targets * pairs_per_target(task, design, density);
      design.seconds = costs::transfers(task, processor) +
                       costs::tree_upkeep(task, design.box_nodes(), side, density) +
                       pairs * costs::leaf_pair(task, processor, design.arithmetic, side);
      if (!best || design.seconds < best->seconds) best = design;
    }
  }
  return best;
}

}  // namespace

std::optional<Design> design_for(const Task& task, const Processor& processor) {
  if (task.engine.tolerance < finest_tolerance) return std::nullopt;
  std::vector<Design> designs;
  for (const std::size_t order : {8, 16}) {
    if (task.model.power > steepest_interpolated) break;
    auto design =
        interpolating_design(task, choose_arithmetic(task, processor), order, task.tolerance());
    if (!design && (!processor || processor->traits().info.double_precision))
      design = interpolating_design(task, arithmetic_in(task, true), order, task.tolerance());
    if (design) designs.push_back(*design);
  }
  if (designs.empty()) designs = {dropping_design(task, processor)};
  return quickest(task, processor, designs);
}

std::optional<Design> interpolating_too(const Task& task, const Design& dropping) {
  auto design = interpolating_design(task, arithmetic_in(task, true), 16,
                                     (1 - dropped_share) * task.tolerance());
  if (!design) return std::nullopt;
  design->dropping_ratio = dropping.dropping_ratio;
  return quickest(task, {}, {*design});
}

std::optional<LatticeDesign> lattice_design_for(const Task& task) {
  const auto& grid = task.targets.grid();
  const Metric& metric = task.metric();
  if (!grid || metric.kind() == Metric::Kind::stretched ||
      task.engine.tolerance < finest_tolerance) {
    return std::nullopt;
  }
  const double error = weight_error(task, 0.7 * task.tolerance());
  LatticeDesign design = {.arithmetic = choose_arithmetic(task, {})};
  if (design.arithmetic.scaled ||
      rounding_estimate(task, design.arithmetic) > 0.3 * task.tolerance()) {
    design.arithmetic = arithmetic_in(task, true);
  }
  // A series' terms are as large as the nearest weight between two boxes, and so is their rounding.
  // The farthest weight is at 3.6 times that distance.
  design.double_transfers = design.arithmetic.double_precision ||
                            rounding_estimate(task, design.arithmetic) +
                                    std::pow(3.6, task.model.power) * task.sources.cancellation() *
                                        std::numeric_limits<float>::epsilon() / 2 >
                                0.3 * task.tolerance();
  // A position's place in its box must be good to far less than the tolerance.
  const Bounds all = joined(task.sources.bounds(), joined(task.targets.bounds(), {}));
  const CellSize cell = grid->cell();
  const double cells =
      (metric.is_sphere() ? 1000 : longer_side(all)) / std::min(cell.width, cell.height);
  if (design.arithmetic.scaled || cells * 1e-14 > error) return std::nullopt;

  std::optional<LatticeDesign> best;
  for (const std::size_t columns : {4, 8, 12, 16, 24, 32, 48, 64}) {
    const double width = static_cast<double>(columns) * cell.width;
    const double square = width / cell.height;
    double rows = std::clamp(std::round(square), 1.0, 128.0);
    double gap = std::min(rows / square, square / rows);
    design.error = error;
    if (metric.is_sphere()) {
      design.error -= mercator_error(task, width).value_or(error);
      if (design.error < error / 2 || square > 128 || square < 1) continue;
      rows = std::ceil(square * metric.parallel(centre_of(task.targets.bounds()).y));
      gap = 1;
    }
    // At their worst, the four sides of two boxes err less than three times as much as one.
    design.order = gap > 0.85 ? order_for(task.model.power, gap, design.error / 5) : 0;
    if (design.order == 0) continue;
    design.leaf = {columns, static_cast<std::size_t>(rows)};
    const Lattice lattice(task, design.leaf);
    // What is kept of the boxes grows with the points, as the other tree's memory does.
    const double bytes = 5 * static_cast<double>(design.order * design.order * lattice.boxes());
    if (bytes > std::max(0x1p25, 50 * static_cast<double>(task.sources.size()))) continue;
    design.seconds =
        costs::lattice(task, design.arithmetic, design.leaf, design.order,
                       task.model.smoothing > 0 || metric.is_sphere() ? lattice.levels() : 1);
    if (!best || design.seconds < best->seconds) best = design;
  }
  return best;
}

}  // namespace idwgrid::tree
