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
        metric_(points.task().metric()),
        minds_antipodes_(metric_.is_sphere() && design.order > 0),
        smoothing_(minds_antipodes_ ? 0 : squared(points.task().model.smoothing)) {}

  /// The candidates are near_ from `first` to `last`.
  void visit(const Region& region, std::size_t first, std::size_t last, std::uint32_t parent) {
    std::array<Region, 4> children;
    const std::size_t child_count = regions_.split(region, children);
    const std::size_t near_start = near_.size();
    run_start_ = lists_.runs.size();
    guard_ = region.guard;
    const double half_turn =
        centre_of(guard_).x > points_.task().targets.middle_longitude() ? -180 : 180;
    const double mirror = -2 * metric_.north();
    antipodes_ = {guard_.west + half_turn, mirror - guard_.north, guard_.east + half_turn,
                  mirror - guard_.south};
    far_gap_ = far_gap(region);
    // Halving a crowded node makes four sets of proxies of one. Only a leaf gains enough by that.
    widest_crowd_ = child_count > 0 ? longer_side(region.box) : 0;
    far_points_ = far_terms_ = 0;
    for (std::size_t i = first; i < last; ++i) sort_out(near_[i]);

    const bool gains = far_terms_ * design_.box_nodes() < far_points_ * region.targets.cells();
    if (gains) {
      const std::uint32_t generation =
          parent == no_parent ? 0 : lists_.boxes[parent].generation + 1;
      lists_.boxes.push_back({close_list(parent), NodeBox::around(region.box), generation});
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
      lists_.leaves.push_back({close_list(parent), region.targets});
    }
    for (std::size_t i = 0; i < child_count; ++i) visit(children[i], first, last, parent);
    near_.resize(near_start);
  }

 private:
  /// The least squared gap of a far point.
  [[nodiscard]] double far_gap(const Region& region) const {
    const double reach =
        design_.order > 0 ? squared(clearance(metric_, region.box, design_.separation.target_gap))
                          : squared(design_.dropping_ratio) * anchor_span(region);
    // Smoothing acts as a gap. Points on a target or left out by one stay near, and no node comes
    // closer to a point than the arithmetic was chosen for.
    const Task& task = points_.task();
    const bool keeps_a_gap =
        smoothing_ < squared(task.coincident.closest()) || task.targets.leave_out();
    const double least =
        std::max(squared(task.coincident.closest()), std::numeric_limits<double>::min());
    return std::max(reach - smoothing_, keeps_a_gap ? least : 0);
  }

  /// In each band, every target in the region can use a point that counts for as much as one at
  /// this squared distance would: by its weight, and by its weight times its value.
  [[nodiscard]] double anchor_span(const Region& region) const {
    double span = 0;
    for (std::size_t band = 0; band < points_.task().bands(); ++band) {
      span = std::max(span, anchor_span(region, band, nodes_[0]));
    }
    return span;
  }

  /// The bound need not be the least, so the points on the way to the centre will do.
  [[nodiscard]] double anchor_span(const Region& region, std::size_t band,
                                   const Quadtree::Node& node) const {
    const Task& task = points_.task();
    if (!node.is_leaf()) {
      const Bounds centre = box_at(centre_of(region.box));
      const auto children = nodes_.subspan(node.first_child, node.last_child - node.first_child);
      const auto nearest = std::ranges::min_element(children, {}, [&](const Quadtree::Node& child) {
        return metric_.squared_gap(centre, child.box);
      });
      if (const double span = anchor_span(region, band, *nearest); span < HUGE_VAL) return span;
    }
    // The bound by size allows ten times the tolerance. Dropping takes twice, not a tenth of it.
    const SourceBand& range = task.sources.bands()[band];
    const double ample = std::max(-range.lowest, range.highest) / 20;
    std::array<double, 2> spans = {HUGE_VAL, HUGE_VAL};
    for (std::size_t i = node.first; i < node.last; i += divide_up(node.size(), 32)) {
      const Quadtree::Entry& entry = points_.tree().entries()[i];
      const double size = std::abs(task.sources.given_value(entry.index, band));
      const double farther = size >= ample ? 1 : std::pow(ample / size, 2 / task.model.power);
      if (std::isinf(farther)) continue;
      const double span =
          farther * (metric_.squared_span(region.box, box_at(entry.position)) + smoothing_);
      spans = {std::min(spans[0], span), std::min(spans[1], std::max(spans[0], span))};
    }
    return spans[task.targets.leave_out() ? 1 : 0];
  }

  /// To where the weights aren't smooth: the targets, and on the sphere their antipodes too.
  [[nodiscard]] double gap_to(const Bounds& box) const {
    const double gap = metric_.squared_gap(guard_, box);
    return minds_antipodes_ ? std::min(gap, metric_.squared_gap(antipodes_, box)) : gap;
  }

  /// Only saves looking inside the box, so it need not be exact.
  [[nodiscard]] bool is_all_near(const Bounds& box, double gap) const {
    if (metric_.is_planar()) return squared_widest_gap(guard_, box) < far_gap_;
    const Position sides = metric_.sides(box);
    return squared(std::sqrt(gap) + std::max(sides.x, sides.y)) < far_gap_;
  }

  void sort_out(std::uint32_t index) {
    const Quadtree::Node& node = nodes_[index];
    const double gap = gap_to(node.box);
    if (gap >= far_gap_) {
      if (design_.order == 0) return;
      if (!points_.has_proxies(node)) return add_far({node.first, node.last}, node);
      if (gap + smoothing_ >=
          squared(clearance(metric_, node.box, design_.separation.source_gap))) {
        return add_far(points_.proxies(index), node);
      }
    } else if (node.is_leaf() || is_all_near(node.box, gap) ||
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

  [[nodiscard]] Interactions close_list(std::uint32_t parent) const {
    return {static_cast<std::uint32_t>(run_start_),
            static_cast<std::uint32_t>(lists_.runs.size() - run_start_), parent};
  }

  const TreePoints& points_;
  std::span<const Quadtree::Node> nodes_;
  const Design& design_;
  const Regions& regions_;
  TileLists& lists_;
  Metric metric_;
  bool minds_antipodes_;
  /// Lengths are squared, but for widest_crowd_.
  double smoothing_;
  /// A stack of each open region's near nodes, on top of the root.
  std::vector<std::uint32_t> near_ = {0};

  // Of the region being sorted out.
  Bounds guard_;
  Bounds antipodes_;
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
