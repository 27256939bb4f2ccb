#include "base/parallel.hpp"
#include "methods/shared/host_sums.hpp"
#include "methods/tree/evaluators.hpp"
#include "methods/tree/tile_lists.hpp"

namespace idwgrid::tree {
namespace {

class HostTree : public Evaluator {
 public:
  HostTree(const Task& task, const Design& design)
      : task_(task), design_(design), points_(task, design), sums_(points_, design.arithmetic) {}

  [[nodiscard]] std::size_t batch_size() const override {
    return 8 * tile_cells * tile_cells * thread_count(task_.engine.threads);
  }

  void evaluate(const Window& window, const Output& output) override {
    const Regions regions(task_, window, design_.leaf_side, tile_cells);
    parallel_for(regions.tiles().size(), 1, task_.engine.threads,
                 [&](std::size_t tile, std::size_t) {
                   TileLists lists;
                   list_tile(points_, design_, regions, regions.tiles()[tile], lists);
                   // Boxes are summed as leaves come to need them, so only a line of ancestors is
                   // ever held.
                   std::vector<Summed> ancestors;
                   for (const TileLists::Leaf& leaf : lists.leaves) {
                     sum_ancestors(lists, leaf.interactions.parent, ancestors);
                     sum_leaf(regions, lists, leaf, ancestors, window, output);
                   }
                 });
  }

 private:
  struct Summed {
    std::uint32_t index;
    /// In the arithmetic's unit.
    NodeBox box;
    std::vector<double> sums;
  };

  /// Leaves `ancestors` as the line that ends in this box.
  void sum_ancestors(const TileLists& lists, std::uint32_t index,
                     std::vector<Summed>& ancestors) const {
    if (index == no_parent) return ancestors.clear();
    const TileLists::Box& box = lists.boxes[index];
    if (box.generation < ancestors.size() && ancestors[box.generation].index == index) {
      return ancestors.resize(box.generation + 1);
    }
    sum_ancestors(lists, box.interactions.parent, ancestors);
    const NodeBox nodes = {sums_.packer().scaled(box.nodes.centre),
                           sums_.packer().scaled(box.nodes.half)};
    HostPatch patch = {.centre = nodes.centre};
    for (std::size_t node = 0; node < design_.box_nodes(); ++node) {
      const Position offset = nodes.node_offset(points_.rule(), node);
      patch.x.push_back(offset.x);
      patch.y.push_back(offset.y);
    }
    sum(patch, lists.runs_of(box.interactions), ancestors);
    ancestors.push_back({index, nodes, std::move(patch.sums)});
  }

  void sum_leaf(const Regions& regions, const TileLists& lists, const TileLists::Leaf& leaf,
                const std::vector<Summed>& ancestors, const Window& window,
                const Output& output) const {
    HostPatch patch;
    Window own = leaf.targets;
    if (task_.targets.grid()) {
      own.columns = std::min(own.columns, window.column + window.columns - own.column);
      own.rows = std::min(own.rows, window.row + window.rows - own.row);
      for (std::size_t i = 0; i < own.cells(); ++i) {
        sums_.add_target(patch, own.column + i % own.columns, own.row + i / own.columns);
      }
      sum(patch, lists.runs_of(leaf.interactions), ancestors);
      return patch.store(output, own, 0);
    }
    for (std::size_t i = 0; i < own.columns; ++i) {
      sums_.add_target(patch, regions.place(own.column + i), 0);
    }
    sum(patch, lists.runs_of(leaf.interactions), ancestors);
    for (std::size_t band = 0; band < task_.bands(); ++band) {
      for (std::size_t i = 0; i < own.columns; ++i) {
        output.store(band, regions.place(own.column + i), 0, patch.value(band, i));
      }
    }
  }

  /// Over the runs, and what the last ancestor's nodes hold.
  void sum(HostPatch& patch, std::span<const Run> runs,
           const std::vector<Summed>& ancestors) const {
    sums_.sum(patch, runs);
    if (ancestors.empty()) return;
    const Summed& parent = ancestors.back();
    const std::size_t order = design_.order;
    Chebyshev::Values shares{};
    // The parent's sums along the target's row, which the next target usually shares.
    std::vector<Chebyshev::Values> along(task_.channels());
    for (std::size_t target = 0; target < patch.size(); ++target) {
      const Position at = parent.box.within(patch.centre, {patch.x[target], patch.y[target]});
      if (target == 0 || patch.y[target] != patch.y[target - 1]) {
        points_.rule().shares_at(at.y, shares);
        std::ranges::fill(along, Chebyshev::Values{});
        for (std::size_t line = 0; line < along.size() * order; ++line) {
          for (std::size_t i = 0; i < order; ++i) {
            along[line / order][i] += shares[line % order] * parent.sums[line * order + i];
          }
        }
      }
      points_.rule().shares_at(at.x, shares);
      for (std::size_t c = 0; c < along.size(); ++c) {
        double total = 0;
        for (std::size_t i = 0; i < order; ++i) total += shares[i] * along[c][i];
        patch.sums[c * patch.size() + target] += total;
      }
    }
  }

  const Task& task_;
  Design design_;
  TreePoints points_;
  HostSums sums_;
};

}  // namespace

std::unique_ptr<Evaluator> on_host(const Task& task, const Design& design) {
  return std::make_unique<HostTree>(task, design);
}

}  // namespace idwgrid::tree
