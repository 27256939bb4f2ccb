#include "methods/tree/tile_lists.hpp"

namespace idwgrid::tree {
namespace {

double squared(double length) {
  return length * length;
}

/// Walks down the regions. Each sorts the source nodes that were near its parent into far and near.
class Lister {
 public:
  Lister(const TreePoints& points, const Design& design, const Regions& regions, TileLists& lists)
      : points_(points),
        nodes_(points.tree().nodes()),
        design_(design),
        regions_(regions),
        lists_(lists),
        smoothing_(squared(points.job().model.smoothing)),
        source_gap_(squared(design.separation.source_gap)) {}

  /// The candidates are near_ from `first` to `last`.
  void visit(const Region& region, std::size_t first, std::size_t last, std::uint32_t parent) {
    std::array<Region, 4> children;
    const std::size_t child_count = regions_.split(region, children);
    const std::size_t near_start = near_.size();
    run_start_ = lists_.runs.size();
    guard_ = region.guard;
    far_gap_ = far_gap(region);
    // Halving a crowded node makes four sets of proxies of one. Only a leaf gains enough by that.
    widest_crowd_ = child_count > 0 ? longer_side(region.box) : 0;
    far_points_ = far_terms_ = 0;
    for (std::size_t i = first; i < last; ++i) sort_out(near_[i]);

    const bool gains = far_terms_ * design_.box_nodes() < far_points_ * region.targets.cells();
    if (gains) {
      const std::uint32_t generation =
          parent == no_parent ? 0 : lists_.boxes[parent].generation + 1;
      lists_.boxes.push_back({close_task(parent), NodeBox::around(region.box), generation});
      parent = static_cast<std::uint32_t>(lists_.boxes.size() - 1);
    }
    if (gains || far_points_ == 0) {
      first = near_start;
      last = near_.size();
    } else {
      lists_.runs.resize(run_start_);
    }

    if (child_count == 0) {
      run_start_ = lists_.runs.size();
      for (std::size_t i = first; i < last; ++i)
        add_run({nodes_[near_[i]].first, nodes_[near_[i]].last});
      lists_.leaves.push_back({close_task(parent), region.targets});
    }
    for (std::size_t i = 0; i < child_count; ++i) visit(children[i], first, last, parent);
    near_.resize(near_start);
  }

 private:
  /// The least squared gap of a far point.
  [[nodiscard]] double far_gap(const Region& region) const {
    const double reach =
        design_.order > 0 ? squared(design_.separation.target_gap * longer_side(region.box))
                          : squared(design_.dropping_ratio) * (nearest_span(region) + smoothing_);
    // Smoothing acts as a gap. Points on a target or left out by one stay near, and no node comes
    // closer to a point than the arithmetic was chosen for.
    const Job& job = points_.job();
    const bool keeps_a_gap =
        smoothing_ < squared(job.contacts.closest()) || job.targets.leave_out();
    const double least =
        std::max(squared(job.contacts.closest()), std::numeric_limits<double>::min());
    return std::max(reach - smoothing_, keeps_a_gap ? least : 0);
  }

  /// Every target in the region can use a point whose squared distance is at most this.
  [[nodiscard]] double nearest_span(const Region& region) const {
    std::array<double, 2> spans = {HUGE_VAL, HUGE_VAL};
    const std::size_t rank = points_.job().targets.leave_out() ? 1 : 0;
    const Bounds centre = box_at(centre_of(region.box));
    // The bound need not be the least, so the first leaves on the way to the centre will do.
    points_.tree().search(centre, [&](const Quadtree::Node& node, double /*gap*/) {
      if (spans[1] < HUGE_VAL) return false;
      for (std::size_t i = node.first; node.is_leaf() && i < std::min(node.last, node.first + 32);
           ++i) {
        const double span = squared_span(region.box, box_at(points_.tree().entries()[i].position));
        spans = {std::min(spans[0], span), std::min(spans[1], std::max(spans[0], span))};
      }
      return true;
    });
    return spans[rank];
  }

  void sort_out(std::uint32_t index) {
    const Quadtree::Node& node = nodes_[index];
    const double gap = squared_gap(guard_, node.box);
    const bool crowded = points_.has_proxies(node);
    if (gap >= far_gap_) {
      if (design_.order == 0) return;
      if (!crowded) return add_far({node.first, node.last}, node);
      if (gap + smoothing_ >= source_gap_ * squared(longer_side(node.box))) {
        return add_far(points_.proxies(index), node);
      }
    } else if (node.is_leaf() || squared_widest_gap(guard_, node.box) < far_gap_ ||
               (node.size() > 4 * design_.box_nodes() && longer_side(node.box) < widest_crowd_)) {
      return near_.push_back(index);
    }
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child) sort_out(child);
  }

  void add_far(Run run, const Quadtree::Node& node) {
    far_points_ += node.size();
    far_terms_ += run.last - run.first;
    add_run(run);
  }

  void add_run(Run run) {
    if (lists_.runs.size() > run_start_ && lists_.runs.back().last == run.first) {
      lists_.runs.back().last = run.last;
    } else {
      lists_.runs.push_back(run);
    }
  }

  [[nodiscard]] Task close_task(std::uint32_t parent) const {
    return {static_cast<std::uint32_t>(run_start_),
            static_cast<std::uint32_t>(lists_.runs.size() - run_start_), parent};
  }

  const TreePoints& points_;
  std::span<const Quadtree::Node> nodes_;
  const Design& design_;
  const Regions& regions_;
  TileLists& lists_;
  /// Lengths are squared, but for widest_crowd_.
  double smoothing_;
  double source_gap_;
  /// A stack of each open region's near nodes, on top of the root.
  std::vector<std::uint32_t> near_ = {0};

  // Of the region being sorted out.
  Bounds guard_;
  double far_gap_ = 0;
  double widest_crowd_ = 0;
  std::size_t run_start_ = 0;
  std::size_t far_points_ = 0;
  std::size_t far_terms_ = 0;
};

}  // namespace

void list_tile(const TreePoints& points, const Design& design, const Regions& regions,
               const Region& tile, TileLists& lists) {
  lists.boxes.clear();
  lists.leaves.clear();
  lists.runs.clear();
  Lister(points, design, regions, lists).visit(tile, 0, 1, no_parent);
}

}  // namespace idwgrid::tree
