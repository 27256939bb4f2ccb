// Two trees are walked together: the boxes of targets from the tile down, and the quadtree of
// points. Each box of targets takes the quadtree's nodes that were too near its parent, and sorts
// them into far and near, opening those that are partly both. It sums the far ones onto its
// Chebyshev nodes, if that is less work than leaving them to its children, and hands the near ones
// on. A leaf sums whatever is left directly. At steep powers, nodes that are too far to matter are
// dropped.
#include "sums/tree/tile_lists.hpp"

namespace idwgrid::tree {
namespace {

double squared(double length) {
  return length * length;
}

/// A lower bound on the sine of an angle up to 90 degrees, which is within 2e-4 of it.
double low_sine(double degrees) {
  const double x = degrees * (std::numbers::pi / 180);
  return x * (1 - x * x * (1.0 / 6 - x * x * (1.0 / 120 - x * x * (1.0 / 5040))));
}

/// On the sphere, bounds on the gaps from one box that are several times quicker than the metric's.
class SphereGaps {
 public:
  SphereGaps() = default;
  SphereGaps(const Metric& metric, const Bounds& box)
      : box_(box), north_(metric.north()), parallel_(least_parallel(box)) {}

  [[nodiscard]] double squared_to(const Bounds& other) const {
    const double apart = std::max({box_.west - other.east, other.west - box_.east, 0.0});
    const double round = 360 - std::max(other.east - box_.west, box_.east - other.west);
    const double east = std::max(std::min(apart, round), 0.0);
    const double north = std::max({box_.south - other.north, other.south - box_.north, 0.0});
    const double haversine = squared(low_sine(north / 2)) +
                             parallel_ * least_parallel(other) * squared(low_sine(east / 2));
    return (1 - 1e-7) * squared(2 * Metric::earth_radius) * haversine * (1 + haversine / 3);
  }

  /// An estimate in metres, for a box at about the same latitude.
  [[nodiscard]] double longer_side_of(const Bounds& other) const {
    return std::max(parallel_ * (other.east - other.west), other.north - other.south) *
           (Metric::earth_radius * std::numbers::pi / 180);
  }

 private:
  [[nodiscard]] double least_parallel(const Bounds& box) const {
    return low_sine(std::max(0.0, 90 - std::max(north_ + box.north, -(north_ + box.south))));
  }

  Bounds box_;
  double north_ = 0;
  double parallel_ = 0;
};

/// Where this holds, a point may lie nearer to a target's antipode than to the target.
bool spans_a_right_angle(const Task& task) {
  const Bounds all = joined(task.sources.bounds(), task.targets.bounds());
  return task.metric().is_sphere() &&
         task.metric().squared_span(all, all) > squared(1.5 * Metric::earth_radius);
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
        minds_antipodes_(design.order > 0 && spans_a_right_angle(points.task())),
        smoothing_(squared(points.task().model.smoothing)),
        smoothing_gap_(metric_.is_sphere() && design.order > 0 ? 0 : smoothing_) {
    // Points on a target or left out by one stay near, and no node comes closer to a point than the
    // arithmetic was chosen for.
    const double closest = squared(points.task().coincident.closest());
    if (smoothing_gap_ <= closest || points.task().targets.leave_out()) {
      least_gap_ = std::max(closest, std::numeric_limits<double>::min());
    }
  }

  /// Lists the region and those below it. Its parent left it near_ from `first` to `last`.
  void visit(const Region& region, std::size_t first, std::size_t last, std::uint32_t parent) {
    std::array<Region, 4> children;
    const std::size_t child_count = regions_.split(region, children);
    const std::size_t near_start = near_.size();
    run_start_ = lists_.runs.size();
    find_gaps(region);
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
    const bool keeps_far = !gains && child_count == 0 && design_.has_proxies_at_leaves;
    if (gains || keeps_far || far_points_ == 0) {
      first = near_start;
      last = near_.size();
    } else {
      lists_.runs.resize(run_start_);
    }

    if (child_count == 0) {
      if (!keeps_far) run_start_ = lists_.runs.size();
      for (std::size_t i = first; i < last; ++i) add_near(near_[i]);
      lists_.leaves.push_back({close_list(parent), region.targets});
    }
    for (std::size_t i = 0; i < child_count; ++i) visit(children[i], first, last, parent);
    near_.resize(near_start);
  }

 private:
  void find_gaps(const Region& region) {
    guard_ = region.guard;
    if (metric_.is_sphere()) on_sphere_ = {metric_, guard_};
    if (minds_antipodes_) {
      const double half_turn =
          centre_of(guard_).x > points_.task().targets.middle_longitude() ? -180 : 180;
      const double mirror = -2 * metric_.north();
      antipodes_ = {metric_,
                    {guard_.west + half_turn, mirror - guard_.north, guard_.east + half_turn,
                     mirror - guard_.south}};
    }
    if (design_.dropping_ratio > 0) {
      dropping_gap_ =
          std::max(squared(design_.dropping_ratio) * anchor_span(region) - smoothing_, least_gap_);
    }
    far_gap_ = design_.order == 0
                   ? dropping_gap_
                   : std::min(dropping_gap_, gap_for(region.box, design_.separation.target_gap));
  }

  /// The least squared gap at which the box may be interpolated.
  [[nodiscard]] double gap_for(const Bounds& box, double ratio) const {
    return std::max(squared(clearance(metric_, box, ratio)) - smoothing_gap_, least_gap_);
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

  /// Any point gives a valid bound, so it tries only a few, in the box nearest the region's centre.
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
      if (task.sources.is_proxy(entry.index)) continue;
      const double size = std::abs(task.sources.given_value(entry.index, band));
      const double farther = size >= ample ? 1 : std::pow(ample / size, 2 / task.model.power);
      if (std::isinf(farther)) continue;
      const double span =
          farther * (metric_.squared_span(region.box, box_at(entry.position)) + smoothing_);
      spans = {std::min(spans[0], span), std::min(spans[1], std::max(spans[0], span))};
    }
    return spans[task.targets.leave_out() ? 1 : 0];
  }

  /// The squared gap to where weights aren't smooth: the targets, and on the sphere their
  /// antipodes.
  [[nodiscard]] double gap_to(const Bounds& box) const {
    if (!metric_.is_sphere()) return metric_.squared_gap(guard_, box);
    const double gap = on_sphere_.squared_to(box);
    return minds_antipodes_ ? std::min(gap, antipodes_.squared_to(box)) : gap;
  }

  /// The answer only saves opening the box, so it need not be exact.
  [[nodiscard]] bool is_all_near(const Bounds& box, double gap) const {
    if (metric_.is_planar()) return squared_widest_gap(guard_, box) < far_gap_;
    const double side =
        metric_.is_sphere() ? on_sphere_.longer_side_of(box) : clearance(metric_, box, 1);
    return squared(std::sqrt(gap) + side) < far_gap_;
  }

  void sort_out(std::uint32_t index) {
    const Quadtree::Node& node = nodes_[index];
    const double gap = gap_to(node.box);
    if (gap >= far_gap_) {
      if (gap >= dropping_gap_) return;
      if (!points_.has_proxies(node)) return add_far({node.first, node.last}, node);
      if (gap >= gap_for(node.box, design_.separation.source_gap)) {
        return add_far(points_.proxies(index), node);
      }
      if (node.is_leaf()) return add_far({node.first, node.last}, node);
    } else if (node.is_leaf() || is_all_near(node.box, gap) ||
               (node.size() > 4 * design_.box_nodes() && longer_side(node.box) < widest_crowd_)) {
      return near_.push_back(index);
    }
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child) sort_out(child);
  }

  /// A tight cluster may be near a leaf, and yet far from it beside its own size.
  void add_near(std::uint32_t index) {
    const Quadtree::Node& node = nodes_[index];
    const bool may_replace = design_.has_proxies_at_leaves && points_.has_proxies(node);
    if (may_replace && gap_to(node.box) >= gap_for(node.box, design_.separation.source_gap)) {
      return add_run(points_.proxies(index));
    }
    if (!may_replace || node.is_leaf()) return add_run({node.first, node.last});
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child) add_near(child);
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
  /// On a plane, smoothing acts as a gap.
  double smoothing_gap_;
  double least_gap_ = 0;
  /// A stack of each open region's near nodes, on top of the root.
  std::vector<std::uint32_t> near_ = {0};

  // These describe the region that is being listed.
  Bounds guard_;
  SphereGaps on_sphere_;
  SphereGaps antipodes_;
  double dropping_gap_ = HUGE_VAL;
  double far_gap_ = 0;
  double widest_crowd_ = 0;
  std::size_t run_start_ = 0;
  std::size_t far_points_ = 0;
  std::size_t far_terms_ = 0;
};

}  // namespace

Regions::Regions(const Task& task, const Window& window, std::size_t leaf_side,
                 std::size_t tile_side)
    : task_(task), window_(window), leaf_side_(leaf_side) {
  if (!task.targets.grid()) {
    places_ = Quadtree::of(
        window.columns, [&](std::size_t i) { return task.targets.position(window.column + i, 0); },
        leaf_side * leaf_side, task.engine.threads);
    find_guards();
    // A place costs many times what a cell does, and threads share out tiles.
    add_tiles(0, tile_side * tile_side / 16);
    return;
  }
  const std::size_t columns = round_up(window.columns, leaf_side);
  const std::size_t rows = round_up(window.rows, leaf_side);
  for (std::size_t row = 0; row < rows; row += tile_side) {
    for (std::size_t column = 0; column < columns; column += tile_side) {
      tiles_.push_back(
          of_cells({window.column + column, window.row + row, std::min(tile_side, columns - column),
                    std::min(tile_side, rows - row)}));
    }
  }
}

void Regions::find_guards() {
  const auto nodes = places_->nodes();
  guards_.resize(nodes.size());
  for (std::size_t index = nodes.size(); index-- > 0;) {
    const Quadtree::Node& node = nodes[index];
    Bounds guard = node.box;
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child) {
      guard = joined(guard, guards_[child]);
    }
    const bool has_own = node.is_leaf() && task_.targets.leave_out();
    for (std::uint32_t rank = node.first; has_own && rank < node.last; ++rank) {
      const std::size_t source = task_.sources.left_out(place(rank));
      if (source != no_point) guard = joined(guard, box_at(task_.sources.position(source)));
    }
    guards_[index] = guard;
  }
}

void Regions::add_tiles(std::uint32_t node, std::size_t most) {
  const Quadtree::Node& own = places_->nodes()[node];
  if (own.is_leaf() || own.size() <= most) return tiles_.push_back(of_places(node));
  for (std::uint32_t child = own.first_child; child < own.last_child; ++child) {
    add_tiles(child, most);
  }
}

Region Regions::of_cells(const Window& cells) const {
  const Position first = task_.targets.position(cells.column, cells.row);
  // The box leaves out what overhangs the grid, which on the sphere could lie beyond a pole.
  const Window whole = task_.targets.whole();
  const Position last = task_.targets.position(
      std::min(cells.column + cells.columns, whole.column + whole.columns) - 1,
      std::min(cells.row + cells.rows, whole.row + whole.rows) - 1);
  const Bounds box = {first.x, last.y, last.x, first.y};
  return {cells, box, box};
}

Region Regions::of_places(std::uint32_t node) const {
  const Quadtree::Node& own = places_->nodes()[node];
  return {{own.first, 0, own.size(), 1}, own.box, guards_[node], node};
}

std::size_t Regions::split(const Region& region, std::array<Region, 4>& children) const {
  std::size_t count = 0;
  if (places_) {
    const Quadtree::Node& own = places_->nodes()[region.node];
    for (std::uint32_t child = own.first_child; child < own.last_child; ++child) {
      children[count++] = of_places(child);
    }
    return count;
  }
  const Window& cells = region.targets;
  if (cells.cells() == leaf_side_ * leaf_side_) return 0;
  // Halving only the longer side of an oblong box makes it squarer.
  const Position sides = task_.metric().sides(region.box);
  const double width = cells.columns > leaf_side_ ? sides.x : 0;
  const double height = cells.rows > leaf_side_ ? sides.y : 0;
  const auto part = [&](std::size_t side, bool halve) {
    return halve ? round_up(side / 2, leaf_side_) : side;
  };
  const std::size_t columns =
      part(cells.columns, cells.columns > leaf_side_ && 1.5 * width >= height);
  const std::size_t rows = part(cells.rows, 1.5 * height > width);
  for (std::size_t row = 0; row < cells.rows; row += rows) {
    for (std::size_t column = 0; column < cells.columns; column += columns) {
      children[count++] =
          of_cells({cells.column + column, cells.row + row,
                    std::min(columns, cells.columns - column), std::min(rows, cells.rows - row)});
    }
  }
  return count;
}

void list_tile(const TreePoints& points, const Design& design, const Regions& regions,
               const Region& tile, TileLists& lists) {
  lists.boxes.clear();
  lists.leaves.clear();
  lists.runs.clear();
  Lister(points, design, regions, lists).visit(tile, 0, 1, no_parent);
}

}  // namespace idwgrid::tree
