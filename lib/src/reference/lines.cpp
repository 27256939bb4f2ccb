#include "reference/lines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/checks.hpp"
#include "reference/plane.hpp"

namespace idwgrid {
namespace {

double length_of(Position offset) {
  return std::hypot(offset.x, offset.y);
}

/// Above 0 where `to` is counter-clockwise of `from`.
double turning(Position from, Position to) {
  return from.x * to.y - from.y * to.x;
}

}  // namespace

Position ReferenceLines::Stroke::at(double share) const {
  return {std::lerp(start.x, end.x, share), std::lerp(start.y, end.y, share)};
}

ReferenceLines::Stroke ReferenceLines::Stroke::between(double from, double to) const {
  return {at(from),
          at(to),
          {std::lerp(values[0], values[1], from), std::lerp(values[0], values[1], to)},
          weight};
}

double ReferenceLines::Stroke::length() const {
  return length_of(offset_between(start, end));
}

double ReferenceLines::Stroke::foot(Position position) const {
  const Position along = offset_between(start, end);
  const Position offset = offset_between(start, position);
  return std::clamp((along.x * offset.x + along.y * offset.y) / squared_distance(start, end), 0.0,
                    1.0);
}

double ReferenceLines::Stroke::gap(Position position) const {
  return length_of(offset_between(at(foot(position)), position));
}

double ReferenceLines::Stroke::side(Position position) const {
  return turning(offset_between(start, end), offset_between(start, position)) / length();
}

std::optional<ReferenceLines::Stroke> ReferenceLines::Stroke::within(double reach) const {
  if (std::max(length_of(start), length_of(end)) <= reach) return *this;
  if (gap({}) >= reach) return std::nullopt;
  const Position along = offset_between(start, end);
  const double middle = -(along.x * start.x + along.y * start.y) / squared_distance(start, end);
  const double half = std::sqrt(reach * reach - side({}) * side({})) / length();
  const Stroke part = between(std::max(middle - half, 0.0), std::min(middle + half, 1.0));
  return part.length() > 0 ? std::optional(part) : std::nullopt;
}

ReferenceLines::ReferenceLines(const PointSet& points, std::size_t band, const Model& model,
                               const Targets& targets, std::size_t column, std::size_t row)
    : model_(model),
      targets_(targets),
      power_(power_of(model, band)),
      range_(value_range(points, band, model)),
      target_(targets.position(column, row)),
      map_(targets.metric(), target_),
      rounding_(line_rounding(targets)),
      breaklines_(strokes_of(model.breaklines)) {
  if (!model.line_spacing) return;
  const auto is_used = [&](std::size_t i) {
    return takes_part(points, points.bands[band], i) && i != targets.left_out(column);
  };
  for (const auto& [from, to] : joined_points(points)) {
    if (!is_used(from) || !is_used(to)) continue;
    add_stroke({{points.x[from], points.y[from]},
                {points.x[to], points.y[to]},
                {points.bands[band].values[from], points.bands[band].values[to]},
                points.weights.empty() ? 1 : points.weights[from]},
               contours_);
  }
}

void ReferenceLines::add_stroke(Stroke given, Strokes& strokes) const {
  const double east = std::remainder(given.end.x - given.start.x, 360);
  given.start = targets_.in_frame(given.start.x, given.start.y);
  given.end = targets_.in_frame(given.end.x, given.end.y);
  if (targets_.metric().is_sphere()) {
    given.end.x -= 360 * std::round((given.end.x - given.start.x - east) / 360);
  }
  if (given.length() > 0) strokes.push_back(given);
}

ReferenceLines::Strokes ReferenceLines::strokes_of(const std::vector<Line>& lines) const {
  Strokes strokes;
  for (const Line& line : lines) {
    const auto z = [&](std::size_t i) { return i < line.z.size() ? line.z[i] : 0; };
    for (std::size_t i = 1; i < line.x.size(); ++i) {
      add_stroke({{line.x[i - 1], line.y[i - 1]}, {line.x[i], line.y[i]}, {z(i - 1), z(i)}},
                 strokes);
    }
  }
  return strokes;
}

ReferenceLines::Strokes ReferenceLines::on_map(const Strokes& strokes, double reach) const {
  Strokes mapped;
  for (Stroke stroke : strokes) {
    const double turn = map_.turn(stroke.at(0.5).x);
    stroke.start = map_.offset(stroke.start, turn);
    stroke.end = map_.offset(stroke.end, turn);
    if (stroke.length() > 0 && stroke.gap({}) < reach) mapped.push_back(stroke);
  }
  return mapped;
}

ReferenceLines::Nearest ReferenceLines::nearest_of(const Strokes& strokes,
                                                   const Metric& metric) const {
  Nearest best;
  const auto squared_to = [&](Position at) {
    at.x += map_.turn(at.x);
    const double squared = metric.squared(target_, at);
    if (squared < best.squared) best = {at, squared};
    return squared;
  };
  const LocalMap map(metric, target_);
  for (const Stroke& stroke : strokes) {
    if (!metric.is_sphere()) {
      squared_to(
          stroke.at(Stroke{map.offset(stroke.start, 0), map.offset(stroke.end, 0)}.foot({})));
      continue;
    }
    // A search by thirds, in each stretch of up to half a degree.
    const double stretches = std::ceil(2 * stroke.length());
    for (int stretch = 0; stretch < stretches; ++stretch) {
      double from = stretch / stretches;
      double to = (stretch + 1) / stretches;
      for (int step = 0; step < 96; ++step) {
        const double third = (to - from) / 3;
        if (squared_to(stroke.at(from + third)) < squared_to(stroke.at(to - third))) {
          to -= third;
        } else {
          from += third;
        }
      }
    }
  }
  return best;
}

double ReferenceLines::squared_gap() const {
  const Metric on_ground = targets_.metric().is_sphere() ? targets_.metric() : Metric();
  double least = std::min(nearest_of(contours_, on_ground).squared,
                          nearest_of(breaklines_, on_ground).squared);
  for (const Fixed& fixed : model_.fixed) {
    least = std::min(least, nearest_of(strokes_of(fixed.lines), on_ground).squared);
  }
  return least;
}

std::optional<double> ReferenceLines::value_on_line() const {
  std::vector<double> values;
  for (const Strokes* strokes : {&breaklines_, &contours_}) {
    if (strokes == &contours_ && model_.smoothing > 0) continue;
    for (const Stroke& stroke : on_map(*strokes)) {
      if (stroke.gap({}) > rounding_) continue;
      values.push_back(std::lerp(stroke.values[0], stroke.values[1], stroke.foot({})));
    }
  }
  if (values.empty()) return std::nullopt;
  return std::midpoint(std::ranges::min(values), std::ranges::max(values));
}

ReferenceLines::Strokes ReferenceLines::visible(const Strokes& strokes) const {
  Strokes seen;
  for (const Stroke& whole : on_map(strokes, reach_)) {
    const std::optional<Stroke> stroke = whole.within(reach_);
    if (!stroke) continue;
    std::vector<std::array<double, 2>> shadows = {{1, 1}};
    for (const Stroke& wall : walls_) {
      if (std::abs(wall.side({})) <= rounding_) continue;
      // A position is hidden where it lies between the rays to the wall's ends, and behind it.
      const double way = wall.side({}) > 0 ? 1 : -1;
      const auto measures = [&](Position at) {
        return std::array{way * turning(wall.start, at) / length_of(wall.start) + rounding_,
                          -way * turning(wall.end, at) / length_of(wall.end) + rounding_,
                          -way * wall.side(at) - rounding_};
      };
      const std::array first = measures(stroke->start);
      const std::array last = measures(stroke->end);
      std::array shadow = {0.0, 1.0};
      for (std::size_t i = 0; i < first.size(); ++i) {
        if (first[i] <= 0 && last[i] <= 0) shadow[1] = 0;
        if (first[i] < 0) shadow[0] = std::max(shadow[0], first[i] / (first[i] - last[i]));
        if (last[i] < 0) shadow[1] = std::min(shadow[1], first[i] / (first[i] - last[i]));
      }
      if (shadow[0] < shadow[1]) shadows.push_back(shadow);
    }
    std::ranges::sort(shadows);
    double lit = 0;
    for (const auto& [from, to] : shadows) {
      const Stroke part = stroke->between(lit, from);
      const double least = lit == 0 && from == 1 ? 0 : sliver_roundings * rounding_;
      if (from > lit && part.length() > least) seen.push_back(part);
      lit = std::max(lit, to);
    }
  }
  return seen;
}

void ReferenceLines::look(double reach) {
  Strokes lines = on_map(contours_);
  const auto holds_enough = [&](double distance) {
    double length = 0;
    for (const Stroke& line : lines) length += line.within(distance).value_or(Stroke()).length();
    return length > gathered_length(model_);
  };
  if (model_.line_spacing && holds_enough(HUGE_VAL)) {
    double low = 0;
    double high = gathered_length(model_);
    while (!holds_enough(high)) high *= 2;
    lines = on_map(contours_, high);
    while (high - low > 1e-15 * high) {
      const double middle = (low + high) / 2;
      (holds_enough(middle) ? high : low) = middle;
    }
    reach = std::min(reach, line_reach_ratio * high);
  }
  reach_ = reach;
  walls_ = on_map(breaklines_, reach);
  for (const Stroke& wall : on_map(strokes_of(model_.barriers), reach)) walls_.push_back(wall);
  seen_contours_ = visible(contours_);
  seen_breaklines_ = visible(breaklines_);
}

double ReferenceLines::taper(double distance) const {
  return std::pow(std::max(1 - distance / reach_, 0.0), 2);
}

double ReferenceLines::clearance(Position offset) const {
  const double distance = length_of(offset);
  const double rounding = rounding_ + 1e-13 * distance;
  if (model_.breaklines.empty() || distance <= rounding) return 1;
  const Stroke sight = {{}, offset};
  for (const Stroke& wall : walls_) {
    if (std::abs(wall.side({})) > rounding_ && std::abs(wall.side(offset)) > rounding &&
        wall.side({}) * wall.side(offset) < 0 && sight.side(wall.start) * sight.side(wall.end) <= 0)
      return 0;
  }
  // The least slope is at an end of a stroke, or abreast of the middle of the line of sight.
  double least = fading_slope;
  const auto along = [&](Position at) { return (at.x * offset.x + at.y * offset.y) / distance; };
  for (const Stroke& stroke : seen_breaklines_) {
    const double abreast =
        (distance / 2 - along(stroke.start)) / (along(stroke.end) - along(stroke.start));
    for (const double share : {0.0, 1.0, abreast > 0 && abreast < 1 ? abreast : 0}) {
      const Position at = stroke.at(share);
      const double run = std::min(along(at), distance - along(at));
      if (run > rounding) least = std::min(least, std::abs(sight.side(at)) / run);
    }
  }
  return 3 * std::pow(least / fading_slope, 2) - 2 * std::pow(least / fading_slope, 3);
}

void ReferenceLines::integrate(const Stroke& stroke, bool is_breakline,
                               std::vector<Sample>& samples) const {
  const double smoothing = is_breakline ? 0 : model_.smoothing;
  if (stroke.length() == 0) return;
  if (stroke.length() * (8 + power_) > std::max({stroke.gap({}), 1e-7 * smoothing, rounding_})) {
    integrate(stroke.between(0, 0.5), is_breakline, samples);
    integrate(stroke.between(0.5, 1), is_breakline, samples);
    return;
  }
  // Gauss's rule of five nodes.
  const double inner = std::sqrt(5 - 2 * std::sqrt(10.0 / 7)) / 3;
  const double outer = std::sqrt(5 + 2 * std::sqrt(10.0 / 7)) / 3;
  const double more = (322 + 13 * std::sqrt(70.0)) / 900;
  const double less = (322 - 13 * std::sqrt(70.0)) / 900;
  for (const auto& [node, weight] : std::array<std::array<double, 2>, 5>{
           {{-outer, less}, {-inner, more}, {0, 128.0 / 225}, {inner, more}, {outer, less}}}) {
    const Position at = stroke.at((1 + node) / 2);
    const double distance = length_of(at);
    const double squared = distance * distance + smoothing * smoothing;
    const double facing = is_breakline ? std::pow(stroke.side({}) / distance, 2) : stroke.weight;
    samples.push_back({at, squared, std::lerp(stroke.values[0], stroke.values[1], (1 + node) / 2),
                       facing * taper(distance) * weight * stroke.length() / 2 / std::sqrt(squared),
                       is_breakline ? plane_ridge : contour_ridge});
  }
}

std::vector<ReferenceLines::Sample> ReferenceLines::samples() const {
  std::vector<Sample> samples;
  for (const Stroke& stroke : seen_contours_) integrate(stroke, false, samples);
  for (const Stroke& stroke : seen_breaklines_) integrate(stroke, true, samples);
  if (samples.empty()) return samples;
  const Strokes near = on_map(breaklines_, reach_);
  for (const Stroke& stroke : near) {
    for (std::size_t end = 0; end < 2; ++end) {
      const Position at = end == 0 ? stroke.start : stroke.end;
      const auto touches = [&](const Stroke& other) { return other.gap(at) < rounding_; };
      if (std::ranges::count_if(near, touches) > 1) continue;
      samples.push_back({at, squared_distance({}, at) + model_.smoothing * model_.smoothing,
                         stroke.values[end], taper(length_of(at)) * clearance(at)});
    }
  }
  return samples;
}

double ReferenceLines::fitted(const std::vector<Sample>& samples, Fit fit) const {
  const double nearest = std::ranges::min(samples, {}, &Sample::squared).squared;
  std::vector<PlaneTerm> terms;
  double weights = 0;
  double ridges = 0;
  for (const Sample& sample : samples) {
    const double ratio = sample.squared == nearest ? 1 : nearest / sample.squared;
    // A plane through terms at the target itself is their mean.
    terms.push_back({fit == Fit::plane ? sample.offset : Position{},
                     sample.weight * std::pow(ratio, power_ / 2), sample.value});
    weights += terms.back().weight;
    ridges += terms.back().weight * sample.ridge;
  }
  return std::clamp(reference_plane(terms, reach_, ridges / weights), range_[0], range_[1]);
}

double ReferenceLines::with_integrated(const OfPoints& points) {
  if (const std::optional<double> on_line = value_on_line()) return *on_line;
  look(std::min(points.reach, model_.radius.value_or(HUGE_VAL)));
  std::vector<Sample> all = samples();
  if (all.empty()) return points.value;
  for (const Point& point : points.selected) {
    all.push_back({targets_.metric().offset(target_, point.position, point.squared),
                   point.squared + model_.smoothing * model_.smoothing, point.value,
                   point.weight * taper(std::sqrt(point.squared)) *
                       clearance(map_.offset(point.position, map_.turn(point.position.x)))});
  }
  const double value = fitted(all, model_.fit);
  return std::isnan(value) ? points.value : value;
}

double ReferenceLines::value(const OfPoints& points,
                             const std::function<bool(Position)>& is_hidden) {
  const double others = integrates_lines(model_) ? with_integrated(points) : points.value;

  const Metric& metric = targets_.metric();
  const Selection selection(model_, targets_.rounding());
  const Taper area(model_, selection, HUGE_VAL);
  std::vector<Sample> terms;
  const auto add = [&](Position at, double squared, double value, double weight) {
    if (std::isinf(squared) || std::isnan(value)) return;
    const Position heading = metric.heading(target_, at);
    if (!selection.in_area(heading, squared)) return;
    if (model_.fit == Fit::plane) weight *= std::max(area.at(std::sqrt(squared), heading), 1e-30);
    if (std::sqrt(squared) <= targets_.coincidence_radius()) squared = 0;
    terms.push_back({{}, squared + model_.smoothing * model_.smoothing, value, weight});
  };
  for (const Fixed& fixed : model_.fixed) {
    const auto [at, squared] = nearest_of(strokes_of(fixed.lines), metric);
    if (!is_hidden(at)) add(at, squared, fixed.value, 1);
  }
  if (terms.empty()) return others;
  // All the rest weighs as the points do, and its lines as one more at their nearest.
  for (const Point& point : points.selected)
    add(point.position, point.squared, others, point.weight);
  Strokes integrated = contours_;
  integrated.insert(integrated.end(), breaklines_.begin(), breaklines_.end());
  const auto [at, squared] = nearest_of(integrated, metric);
  add(at, squared, others, 1);
  const bool is_on_other =
      model_.smoothing == 0 && power_ > 0 && std::sqrt(squared) <= targets_.coincidence_radius();
  return is_on_other ? others : fitted(terms, Fit::mean);
}

}  // namespace idwgrid
