#include "methods/series/stations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/parallel.hpp"
#include "methods/shared/formulas.hpp"
#include "model/checks.hpp"

namespace idwgrid::series {
namespace {

constexpr double diameter = 2 * Metric::earth_radius;
/// In metres, more than rounding changes a chord by.
constexpr double chord_rounding = 2e-8;

Position turned_by(double degrees) {
  const double radians = degrees * (std::numbers::pi / 180);
  return {std::cos(radians), std::sin(radians)};
}

Point3 on_globe(Position longitude, Position latitude) {
  const double parallel = Metric::earth_radius * latitude.x;
  return {parallel * longitude.x, parallel * longitude.y, Metric::earth_radius * latitude.y};
}

Quadtree tree_of(const PointSet& points, const Targets& targets, unsigned threads) {
  std::vector<std::uint32_t> kept;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    if (has_weight(points, i)) kept.push_back(i);
  }
  const auto fill = [&](std::size_t first, std::span<Quadtree::Entry> entries) {
    for (Quadtree::Entry& entry : entries) {
      const std::uint32_t point = kept[first++];
      entry = {targets.in_frame(points.x[point], points.y[point]), point};
    }
  };
  Quadtree tree(kept.size(), fill, 32, threads);
  tree.sort_leaves(threads);
  return tree;
}

}  // namespace

Stations::Stations(const PointSet& points, Model model, const Engine& engine,
                   const Targets& targets)
    : model_(std::move(model)),
      targets_(targets),
      selection_(model_, targets.rounding()),
      weights_(points.weights),
      tree_(tree_of(points, targets, engine.threads)),
      boxes_(tree_.nodes().size()) {
  model_.power = power_of(model_, 0);
  if (selection_.has_barriers()) barriers_.emplace(model_.barriers, targets, engine.threads);
  // A taper magnifies errors in the distances without bound.
  least_chord_ = model_.fit == Fit::plane
                     ? HUGE_VAL
                     : std::pow(1 + 10 * chord_rounding * model_.power /
                                        std::max(engine.tolerance, finest_tolerance),
                                2);

  if (targets.grid() && targets.metric().is_sphere()) {
    const Window& whole = targets.whole();
    for (std::size_t i = 0; i < whole.columns; ++i)
      meridians_.push_back(turned_by(targets.position(whole.column + i, 0).x));
    for (std::size_t i = 0; i < whole.rows; ++i)
      parallels_.push_back(
          turned_by(targets.metric().north() + targets.position(0, whole.row + i).y));
  }

  const auto nodes = tree_.nodes();
  const auto entries = tree_.entries();
  tree_.descend([&](const Quadtree::Node& node) {
    if (!node.is_leaf()) return true;
    Box& box = boxes_[static_cast<std::size_t>(&node - nodes.data())];
    box.first = static_cast<std::uint32_t>(starts_.size());
    for (std::uint32_t i = node.first; i < node.last; ++i) {
      if (i == node.first || entries[i].position != entries[i - 1].position) starts_.push_back(i);
    }
    box.last = static_cast<std::uint32_t>(starts_.size());
    return false;
  });
  in_space_.resize(starts_.size());
  starts_.push_back(static_cast<std::uint32_t>(entries.size()));
  parallel_for(size(), 8192, engine.threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) in_space_[i] = in_space(position(i));
  });

  for (std::size_t i = nodes.size(); i-- > 0;) {
    Box& box = boxes_[i];
    const auto join = [&](const Point3& low, const Point3& high) {
      box.low = {std::min(box.low.x, low.x), std::min(box.low.y, low.y),
                 std::min(box.low.z, low.z)};
      box.high = {std::max(box.high.x, high.x), std::max(box.high.y, high.y),
                  std::max(box.high.z, high.z)};
    };
    for (std::uint32_t own = box.first; own < box.last; ++own) join(in_space_[own], in_space_[own]);
    for (std::uint32_t child = nodes[i].first_child; child < nodes[i].last_child; ++child)
      join(boxes_[child].low, boxes_[child].high);
  }
}

Point3 Stations::in_space(Position position) const {
  const Metric& metric = targets_.metric();
  if (!metric.is_sphere()) {
    const Position mapped = metric.offset({}, position, 0);
    return {mapped.x, mapped.y, 0};
  }
  return on_globe(turned_by(position.x), turned_by(metric.north() + position.y));
}

void Stations::aim(Nearby& nearby, const Window& window, std::size_t target) const {
  const std::size_t column = window.column + target % window.columns;
  const std::size_t row = window.row + target / window.columns;
  nearby.at = targets_.position(column, row);
  nearby.in_space = meridians_.empty() ? in_space(nearby.at)
                                       : on_globe(meridians_[column - targets_.whole().column],
                                                  parallels_[row - targets_.whole().row]);
  nearby.left_out = targets_.left_out(column);
  nearby.candidates.clear();
  nearby.depth = 0;
  nearby.is_whole = false;
  nearby.has_chain = false;
  if (selection_.sectors() > 1) nearby.sector_reach.assign(selection_.sectors(), HUGE_VAL);
}

double Stations::squared(const Nearby& from, std::size_t station) const {
  const Metric& metric = targets_.metric();
  const double chord = squared_chord(from.in_space, in_space_[station]);
  if (metric.is_planar()) return chord;
  const double h = chord * (1 / (diameter * diameter));
  if (!metric.is_sphere() || chord < least_chord_ || h > 0.5)
    return metric.squared(from.at, position(station));
  if (h > 0.01) return std::pow(diameter * std::asin(std::sqrt(h)), 2);
  constexpr std::size_t terms = arc_terms<double>(0.01);
  double sum = 0;
  for (std::size_t k = terms; k-- > 0;) sum = sum * h + arc_series[k];
  return chord * sum;
}

bool Search::is_hidden(const Nearby& nearby, std::size_t station) const {
  return stations_.barriers_ &&
         stations_.barriers_->hides(nearby.at, stations_.targets().metric().short_way(
                                                   nearby.at, stations_.position(station)));
}

bool Search::wants(const Found& station) const {
  if (!choosy_->sector_reach.empty()) {
    const Position heading =
        stations_.targets().metric().heading(choosy_->at, stations_.position(station.index));
    if (station.squared_chord > choosy_->sector_reach[stations_.selection().sector_of(heading)])
      return false;
  }
  return !is_hidden(*choosy_, station.index);
}

bool Search::may_want(const Bounds& box, double squared_gap) const {
  const Metric& metric = stations_.targets().metric();
  const std::vector<double>& reach = choosy_->sector_reach;
  const Bounds headings = metric.headings(choosy_->at, box);
  bool is_open = reach.empty();
  for (std::size_t sector = 0; sector < reach.size() && !is_open; ++sector)
    is_open = squared_gap <= reach[sector] && stations_.selection().may_meet(sector, headings);
  const double turn = metric.turn(choosy_->at.x, box.west);
  return is_open && !(stations_.barriers_ && turn == metric.turn(choosy_->at.x, box.east) &&
                      stations_.barriers_->hides(choosy_->at, moved_east(box, turn)));
}

void Search::trim() {
  if (found_.size() <= depth_) return;
  std::ranges::nth_element(found_, found_.begin() + static_cast<std::ptrdiff_t>(depth_), {},
                           &Found::squared_chord);
  bound_ = found_[depth_].squared_chord;
  found_.resize(depth_);
}

void Search::visit(std::uint32_t node) {
  const Quadtree::Node& own = stations_.tree_.nodes()[node];
  if (own.is_leaf()) {
    const Stations::Box& box = stations_.boxes_[node];
    const std::size_t before = found_.size();
    std::size_t count = before;
    found_.resize(count + box.last - box.first);
    const Point3 from = from_;
    const double bound = bound_;
    passed_ = 0;
    for (std::uint32_t station = box.first; station < box.last; ++station) {
      const double squared = squared_chord(from, stations_.in_space_[station]);
      found_[count] = {squared, station};
      count += squared <= bound ? 1 : 0;
    }
    found_.resize(count);
    if (choosy_ != nullptr) {
      found_.erase(
          std::remove_if(found_.begin() + static_cast<std::ptrdiff_t>(before), found_.end(),
                         [&](const Found& station) { return !wants(station); }),
          found_.end());
    }
    if (found_.size() / 3 > depth_) trim();
    return;
  }
  std::array<Found, 4> children{};
  std::size_t count = 0;
  for (std::uint32_t child = own.first_child; child < own.last_child; ++child) {
    const Stations::Box& box = stations_.boxes_[child];
    const double gap = squared_chord(from_, {std::min(std::max(from_.x, box.low.x), box.high.x),
                                             std::min(std::max(from_.y, box.low.y), box.high.y),
                                             std::min(std::max(from_.z, box.low.z), box.high.z)});
    if (gap > bound_) {
      passed_ = std::min(passed_, gap);
      continue;
    }
    std::size_t place = count++;
    for (; place > 0 && children[place - 1].squared_chord > gap; --place)
      children[place] = children[place - 1];
    children[place] = {gap, child};
  }
  for (std::size_t i = 0; i < count && children[i].squared_chord <= bound_; ++i) {
    const auto [gap, child] = children[i];
    if (choosy_ == nullptr || may_want(stations_.tree_.nodes()[child].box, gap)) visit(child);
  }
}

void Search::find(Nearby& nearby, std::size_t depth) {
  const Metric& metric = stations_.targets().metric();
  const Selection& selection = stations_.selection();
  if (squared_chord(void_centre_, nearby.in_space) < squared_void_) {
    nearby.depth = depth;
    nearby.is_whole = true;
    return;
  }
  const auto slack_at = [&](double length) {
    if (metric.is_sphere()) return 10 * chord_rounding;
    return 1e-14 * metric.elongation() * (std::abs(nearby.at.x) + std::abs(nearby.at.y) + length);
  };
  const double reach = std::sqrt(selection.squared_reach());
  const double widest = std::pow(reach + slack_at(reach), 2);
  // As many stations as the last target had within its bound are within that and the step here.
  const double step = std::sqrt(squared_chord(from_, nearby.in_space));
  const bool has_hint = depth <= depth_ && choosy_ == nullptr;
  choosy_ =
      nearby.depth > 0 && (stations_.barriers_ || selection.sectors() > 1) ? &nearby : nullptr;
  bound_ = has_hint && choosy_ == nullptr ? std::min(widest, std::pow(std::sqrt(bound_) + step, 2))
                                          : widest;
  from_ = nearby.in_space;
  depth_ = nearby.depth = depth;
  found_.clear();
  passed_ = choosy_ == nullptr ? HUGE_VAL : 0;
  visit(0);
  if (passed_ > widest) {
    void_centre_ = from_;
    squared_void_ = std::pow(std::sqrt(passed_) - std::sqrt(widest), 2) * (1 - 1e-9);
  }
  std::ranges::sort(found_, {}, &Found::squared_chord);
  if (found_.size() > depth) {
    bound_ = found_[depth].squared_chord;
    found_.resize(depth);
    nearby.is_whole = false;
  } else {
    nearby.is_whole = bound_ == widest;
  }

  std::vector<Candidate>& candidates = nearby.candidates;
  candidates.clear();
  for (const auto& [chord, station] : found_) {
    const double squared = stations_.squared(nearby, station);
    const Position heading = selection.needs_offsets()
                                 ? metric.heading(nearby.at, stations_.position(station))
                                 : Position{};
    if (!selection.in_area(heading, squared) || is_hidden(nearby, station)) continue;
    const Position offset = stations_.model().fit == Fit::plane
                                ? metric.offset(nearby.at, stations_.position(station), squared)
                                : Position{};
    const auto sector =
        static_cast<std::uint32_t>(selection.sectors() > 1 ? selection.sector_of(heading) : 0);
    candidates.push_back({squared, std::sqrt(squared), 0, offset, station, sector});
  }
  if (!std::ranges::is_sorted(candidates, {}, &Candidate::squared))
    std::ranges::sort(candidates, {}, &Candidate::squared);

  double listed = HUGE_VAL;
  if (!nearby.is_whole) {
    listed = std::sqrt(bound_) - slack_at(std::sqrt(bound_));
    if (metric.is_sphere()) listed = diameter * std::asin(std::min(listed / diameter, 1.0));
  }
  rank_ties(nearby, listed);
}

/// Every station nearer than `listed` is among the candidates.
void Search::rank_ties(Nearby& nearby, double listed) const {
  const Metric& metric = stations_.targets().metric();
  const auto ties = [&](double nearer, double farther) {
    return farther - nearer <= stations_.selection().tie_at(nearer);
  };
  const auto offset_to = [&](const Candidate& candidate) {
    return offset_between(nearby.at,
                          metric.short_way(nearby.at, stations_.position(candidate.station)));
  };
  std::vector<Candidate>& all = nearby.candidates;
  nearby.has_chain = false;
  for (std::size_t first = 0, last = 1; first < all.size(); first = last++) {
    while (last < all.size() && ties(all[last - 1].distance, all[last].distance)) ++last;
    if (ties(all[last - 1].distance, listed)) return all.resize(first);
    if (last == first + 1) continue;
    nearby.has_chain |= !ties(all[first].distance, all[last - 1].distance);
    std::ranges::sort(
        std::span(all).subspan(first, last - first),
        [&](const Candidate& a, const Candidate& b) { return offset_to(a) < offset_to(b); });
  }
}

}  // namespace idwgrid::series
