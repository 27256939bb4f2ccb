#include "estimators/fixed_lines.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace idwgrid::lines {
namespace {

/// In the targets' frame. An edge without length is no part of a line.
std::vector<LineSegment> edges_of(const std::vector<Line>& lines, const Targets& targets) {
  std::vector<LineSegment> edges;
  for (const auto& [x, y, z] : lines) {
    for (std::size_t i = 1; i < x.size(); ++i) {
      LineSegment edge = {targets.in_frame(x[i - 1], y[i - 1]), targets.in_frame(x[i], y[i])};
      if (targets.metric().is_sphere()) {
        const double east = std::remainder(x[i] - x[i - 1], 360);
        edge.end.x += 360 * std::round((edge.start.x + east - edge.end.x) / 360);
      }
      if (edge.start != edge.end) edges.push_back(edge);
    }
  }
  return edges;
}

/// Where a function rises through 0, to within `precision`, by the Illinois method. It is below 0
/// at `low` and not at `high`. Each call lies between the last that was below 0 and the last that
/// wasn't.
template <typename Function>
double root_of(const Function& function, double low, double at_low, double high, double at_high,
               double precision) {
  int last_side = 0;
  while (high - low > precision) {
    const double x = std::clamp(low + (high - low) * (at_low / (at_low - at_high)),
                                low + precision / 4, high - precision / 4);
    const double value = function(x);
    if (value == 0) return x;
    const int side = value < 0 ? -1 : 1;
    (side < 0 ? low : high) = x;
    (side < 0 ? at_low : at_high) = value;
    if (side == last_side) (side < 0 ? at_high : at_low) /= 2;
    last_side = side;
  }
  return (low + high) / 2;
}

EdgeIndex::Nearest nearest_in_plane(const LineSegment& edge, const LocalMap& map) {
  const Position start = map.offset(edge.start, 0);
  const Position along = offset_between(start, map.offset(edge.end, 0));
  const double towards = -(start.x * along.x + start.y * along.y);
  const double share = towards > 0 ? std::min(towards / squared_distance({}, along), 1.0) : 0;
  return {squared_distance({}, {start.x + share * along.x, start.y + share * along.y}),
          {std::lerp(edge.start.x, edge.end.x, share), std::lerp(edge.start.y, edge.end.y, share)}};
}

EdgeIndex::Nearest nearest_on_sphere(const LineSegment& edge, const Metric& metric,
                                     const LocalMap& map, Position target) {
  constexpr double radians = std::numbers::pi / 180;
  const Position along = offset_between(edge.start, edge.end);
  const auto at = [&](double share) {
    const double x = edge.start.x + share * along.x;
    return Position{x + map.turn(x), edge.start.y + share * along.y};
  };
  // Of the haversine of the distance.
  const double parallel = std::cos((metric.north() + target.y) * radians);
  const auto slope = [&](double share) {
    const Position offset = offset_between(target, at(share));
    const double latitude = (metric.north() + at(share).y) * radians;
    const double across = std::sin(offset.x * radians / 2);
    return along.y * std::sin(offset.y * radians) +
           parallel * (along.x * std::cos(latitude) * std::sin(offset.x * radians) -
                       2 * along.y * std::sin(latitude) * across * across);
  };
  EdgeIndex::Nearest best;
  const auto offer = [&](double share) {
    const double squared = metric.squared(target, at(share));
    if (squared < best.squared) best = {squared, at(share)};
  };
  offer(0);
  offer(1);
  // Within a degree, a line is straight enough to come nearest only once.
  const double steps = std::ceil(std::max(std::abs(along.x), std::abs(along.y)));
  double before = slope(0);
  for (int step = 0; step < steps; ++step) {
    const double after = slope((step + 1) / steps);
    if (before < 0 && after >= 0) {
      offer(root_of(slope, step / steps, before, (step + 1) / steps, after, 2e-15));
    }
    before = after;
  }
  return best;
}

}  // namespace

EdgeIndex::EdgeIndex(const std::vector<Line>& lines, const Targets& targets)
    : edges_(edges_of(lines, targets)) {
  constexpr std::size_t longest_run = 6;
  for (std::size_t i = 0; i < edges_.size(); ++i) {
    if (i == 0 || i - starts_.back() == longest_run || edges_[i].start != edges_[i - 1].end) {
      starts_.push_back(i);
      run_boxes_.push_back(no_box);
    }
    run_boxes_.back() = joined(run_boxes_.back(), edges_[i].box());
  }
  starts_.push_back(edges_.size());
  if (edges_.empty()) return;

  tree_ = Quadtree::of(
      run_boxes_.size(), [&](std::size_t i) { return centre_of(run_boxes_[i]); }, 6, 1);
  for (const Quadtree::Node& node : tree_->nodes()) {
    Bounds& box = node_boxes_.emplace_back(no_box);
    for (const Quadtree::Entry& entry : tree_->entries().subspan(node.first, node.size())) {
      box = joined(box, run_boxes_[entry.index]);
    }
  }
}

EdgeIndex::Nearest EdgeIndex::nearest(const Metric& metric, Position target,
                                      double squared_reach) const {
  Nearest best;
  if (!tree_) return best;
  const LocalMap map(metric, target);
  const auto gap_to = [&](const Bounds& box) {
    const double turn = map.turn(centre_of(box).x);
    return metric.squared_gap(box_at({target.x - turn, target.y}), box);
  };
  const auto search = [&](const auto& deeper, const Quadtree::Node& node) -> void {
    const auto entries = tree_->entries().subspan(node.first, node.is_leaf() ? node.size() : 0);
    for (const Quadtree::Entry& entry : entries) {
      if (gap_to(run_boxes_[entry.index]) > squared_reach) continue;
      for (const LineSegment& edge : run(entry.index)) {
        if (gap_to(edge.box()) > squared_reach) continue;
        const Nearest own = metric.is_sphere() ? nearest_on_sphere(edge, metric, map, target)
                                               : nearest_in_plane(edge, map);
        if (own.squared > squared_reach) continue;
        best = own;
        squared_reach = own.squared;
      }
    }
    std::array<std::pair<double, std::uint32_t>, 4> children;
    children.fill({HUGE_VAL, 0});
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child) {
      children[child - node.first_child] = {gap_to(node_boxes_[child]), child};
    }
    std::ranges::sort(children);
    for (const auto& [gap, child] : children) {
      if (child > 0 && gap <= squared_reach) deeper(deeper, tree_->nodes()[child]);
    }
  };
  search(search, tree_->nodes()[0]);
  return best;
}

FixedLines::FixedLines(const Model& model, const Targets& targets)
    : model_(model),
      targets_(targets),
      selection_(model, targets.rounding()),
      taper_(model, selection_, HUGE_VAL) {
  for (const Fixed& fixed : model.fixed) files_.emplace_back(fixed.lines, targets);
  if (!model.barriers.empty()) barriers_.emplace(model.barriers, targets, 1);
}

double FixedLines::squared_gap(const Metric& metric, Position target, double squared_reach) const {
  double least = HUGE_VAL;
  for (const EdgeIndex& file : files_) {
    least = std::min(least, file.nearest(metric, target, squared_reach).squared);
  }
  return least;
}

Weight FixedLines::weight_at(double squared, Position heading, double factor) const {
  // Never quite 0, so that what lies on the boundary alone still gives a value.
  if (model_.fit == Fit::plane) factor *= std::max(taper_.at(std::sqrt(squared), heading), 1e-30);
  const double on = targets_.coincidence_radius();
  return {(squared <= on * on ? 0 : squared) + model_.smoothing * model_.smoothing, factor};
}

void FixedLines::find_terms(Position target, std::vector<Term>& terms) const {
  const Metric& metric = targets_.metric();
  terms.clear();
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const auto [squared, at] = files_[i].nearest(metric, target, selection_.squared_reach());
    if (std::isinf(squared)) continue;
    const Position heading = selection_.needs_offsets() ? metric.heading(target, at) : Position{};
    if (!selection_.in_area(heading, squared)) continue;
    if (barriers_ && barriers_->hides(target, at)) continue;
    terms.push_back({weight_at(squared, heading), model_.fixed[i].value});
  }
}

FixedLines::Term FixedLines::joined_terms(const std::vector<Term>& terms, double power) {
  Term all = {{}, std::nan("")};
  for (const Term& term : terms) {
    all.value = blend(all.value, term.value, term.weight.over(all.weight, power));
    all.weight.add(term.weight, power);
  }
  return all;
}

}  // namespace idwgrid::lines
