// The tree method: every point onto every target, at a cost of about points plus targets. Far from
// a point its weight is smooth, so it can be interpolated. A crowded box of points is replaced by
// proxies at its Chebyshev nodes, and a box of targets sums far points only at its own nodes and
// interpolates between them. Near points are summed directly.
//
// design.cpp chooses the order and the gaps that keep the tolerance, and tile_lists.cpp decides
// which points each box sums. on_host.cpp and on_device.cpp sum those lists. on_lattice.cpp is a
// quicker way for the host, where the targets are a plain grid.
#include "sums/tree/tile_lists.hpp"
#include "task/costs.hpp"
#include "task/device_task.hpp"

namespace idwgrid {
namespace {

/// The design for a lattice, where there is one and it is quicker than `design`.
std::optional<tree::LatticeDesign> better_lattice(const Task& task, const tree::Design& design) {
  const auto lattice = tree::lattice_design_for(task);
  return lattice && lattice->seconds < design.seconds ? lattice : std::nullopt;
}

/// What dropping saves depends on how the points lie, which shows in the lists of a few leaves.
double seconds_by_dropping(const Task& task, const tree::Design& design) {
  constexpr std::size_t samples = 64;
  const tree::TreePoints points(task, design);
  const Window& whole = task.targets.whole();
  tree::TileLists lists;
  double terms = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const Window target = {whole.column + whole.columns * i / samples,
                           whole.row + whole.rows * (i * 27 % samples) / samples, 1, 1};
    const tree::Regions regions(task, target, design.leaf_side, tree::tile_cells);
    list_tile(points, design, regions, regions.tiles().front(), lists);
    for (const Run& run : lists.runs) terms += run.last - run.first;
  }
  return terms / samples * static_cast<double>(whole.cells()) *
         costs::leaf_pair(task, {}, design.arithmetic, design.leaf_side);
}

/// On the host, a steep power is interpolated after all where dropping would leave too many points.
std::optional<tree::Design> tried_design(const Task& task, const Processor& processor) {
  auto design = tree::design_for(task, processor);
  if (processor || !design || design->order > 0) return design;
  const auto both = tree::interpolating_too(task, *design);
  if (!both) return design;
  const double even = design->seconds;
  const double dropping = seconds_by_dropping(task, *design);
  // Dropping spares the other design most of the pairs that its estimate counts.
  if (both->seconds < 4 * dropping) design = both;
  // Devices only drop, and their estimates take the points to lie evenly.
  design->seconds = std::min(design->seconds, even);
  return design;
}

Offer offer_tree(const Task& task, const Processor& processor) {
  const Prose refusal = refusal_of_long_loops(processor, static_cast<double>(task.sources.size()));
  if (!refusal.empty()) return {.refusal = refusal};
  const auto design = tried_design(task, processor);
  if (!design)
    return {.refusal = prose("a ", "tolerance"_option, " under 1e-12 allows no approximation")};
  if (const auto lattice = processor ? std::nullopt : better_lattice(task, *design)) {
    return offer_on(task, processor, lattice->arithmetic, lattice->seconds);
  }
  Offer offer = offer_on(task, processor, design->arithmetic, design->seconds);
  if (processor) offer.programs = tree::recipes(task, *design, *processor);
  return offer;
}

std::unique_ptr<Evaluator> prepare_tree(const Task& task, const Processor& processor) {
  const tree::Design design = tried_design(task, processor).value();
  if (processor) return tree::on_device(task, design, *processor);
  if (const auto lattice = better_lattice(task, design)) {
    if (auto evaluator = tree::on_lattice(task, *lattice)) return evaluator;
  }
  return tree::on_host(task, design);
}

}  // namespace

const MethodEntry tree_method = {Method::tree, false, summing_options(), offer_tree, prepare_tree};

}  // namespace idwgrid
