// The host's sums over the lists of tile_lists.hpp. A thread lists and sums one tile at a time.
#include "base/parallel.hpp"
#include "sums/tree/products.hpp"
#include "sums/tree/tile_lists.hpp"

namespace idwgrid::tree {
namespace {

/// Sums one tile's lists. Boxes are summed as leaves come to need them, so only a line of ancestors
/// is ever held.
class TileSummer {
 public:
  TileSummer(const TreePoints& points, const HostSums& sums, const TileLists& lists)
      : rule_(points.rule()), channels_(points.task().channels()), sums_(sums), lists_(lists) {}

  /// Adds all points to the sums of a patch that holds the leaf's targets.
  void sum(const TileLists::Leaf& leaf, HostPatch& patch) {
    sum_ancestors(leaf.interactions.parent);
    add(leaf.interactions, patch);
  }

 private:
  struct Summed {
    std::uint32_t index = no_parent;
    /// In the unit of the patches.
    NodeBox box;
    HostPatch nodes;
  };

  void sum_ancestors(std::uint32_t index) {
    if (index == no_parent) return;
    const TileLists::Box& box = lists_.boxes[index];
    if (ancestors_.size() <= box.generation) ancestors_.resize(box.generation + 1);
    if (ancestors_[box.generation].index == index) return;
    sum_ancestors(box.interactions.parent);
    Summed& own = ancestors_[box.generation];
    own.index = index;
    own.box = {sums_.scaled(box.nodes.centre), sums_.scaled(box.nodes.half)};
    own.nodes.centre = own.box.centre;
    own.nodes.x.resize(rule_.order());
    own.nodes.y.resize(rule_.order());
    for (std::size_t i = 0; i < rule_.order(); ++i) {
      own.nodes.x[i] = own.box.half.x * rule_.nodes()[i];
      own.nodes.y[i] = own.box.half.y * rule_.nodes()[i];
    }
    own.nodes.clear_sums(channels_);
    add(box.interactions, own.nodes);
  }

  void add(const Interactions& interactions, HostPatch& patch) {
    if (interactions.parent != no_parent) {
      const Summed& parent = ancestors_[lists_.boxes[interactions.parent].generation];
      rule_.order() == 8 ? inherit<8>(parent, patch) : inherit<16>(parent, patch);
    }
    sums_.add(patch, lists_.runs_of(interactions));
  }

  /// Interpolates the parent's sums onto the patch.
  template <std::size_t Order>
  void inherit(const Summed& parent, HostPatch& patch) {
    const std::size_t pitch = patch.pitch();
    across_.reset(Order, pitch);
    down_.reset(patch.y.size(), Order);
    Chebyshev::Values shares{};
    for (std::size_t i = 0; i < patch.x.size(); ++i) {
      rule_.shares_at<Order>(parent.box.within(patch.centre, {patch.x[i], 0}).x, shares);
      for (std::size_t k = 0; k < Order; ++k) across_.at(k, i) = shares[k];
    }
    for (std::size_t i = 0; i < patch.y.size(); ++i) {
      rule_.shares_at<Order>(parent.box.within(patch.centre, {0, patch.y[i]}).y, shares);
      std::copy_n(shares.begin(), Order, &down_.at(i, 0));
    }
    if (patch.is_crossed) {
      return add_between(down_, parent.nodes.sums.data(), across_, Order, channels_,
                         patch.sums.data());
    }
    Matrix nodes(channels_ * Order, Order);
    nodes.values = parent.nodes.sums;
    Matrix along(nodes.rows, pitch);
    add_product(nodes, across_.values.data(), Order, pitch, along.values.data());
    for (std::size_t line = 0; line < nodes.rows; ++line) {
      for (std::size_t i = 0; i < patch.x.size(); ++i) {
        patch.sums[line / Order * pitch + i] += down_.at(i, line % Order) * along.at(line, i);
      }
    }
  }

  const Chebyshev& rule_;
  std::size_t channels_;
  const HostSums& sums_;
  const TileLists& lists_;
  /// The last box that was summed in each generation.
  std::vector<Summed> ancestors_;
  Matrix across_;
  Matrix down_;
};

class HostTree : public Evaluator {
 public:
  HostTree(const Task& task, const Design& design)
      : task_(task), design_(design), points_(task, design), sums_(points_, design.arithmetic) {}

  [[nodiscard]] std::size_t batch_size() const override {
    return 16 * tile_cells * tile_cells * thread_count(task_.engine.threads);
  }

  void evaluate(const Window& window, const Output& output) override {
    const Regions regions(task_, window, design_.leaf_side, tile_cells);
    parallel_for(regions.tiles().size(), 1, task_.engine.threads,
                 [&](std::size_t tile, std::size_t) {
                   TileLists lists;
                   list_tile(points_, design_, regions, regions.tiles()[tile], lists);
                   task_.targets.grid() ? sum_cells(lists, window, output)
                                        : sum_places(lists, regions, output);
                 });
  }

 private:
  void sum_cells(const TileLists& lists, const Window& window, const Output& output) const {
    TileSummer summer(points_, sums_, lists);
    HostPatch patch;
    for (const TileLists::Leaf& leaf : lists.leaves) {
      Window own = leaf.targets;
      own.columns = std::min(own.columns, window.column + window.columns - own.column);
      own.rows = std::min(own.rows, window.row + window.rows - own.row);
      sums_.place(patch, own);
      summer.sum(leaf, patch);
      sums_.store(patch, output, own);
    }
  }

  void sum_places(const TileLists& lists, const Regions& regions, const Output& output) const {
    TileSummer summer(points_, sums_, lists);
    HostPatch patch;
    std::vector<std::size_t> places;
    for (const TileLists::Leaf& leaf : lists.leaves) {
      places.resize(leaf.targets.columns);
      for (std::size_t i = 0; i < places.size(); ++i) {
        places[i] = regions.place(leaf.targets.column + i);
      }
      sums_.place(patch, places);
      summer.sum(leaf, patch);
      sums_.store(patch, output, places);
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
