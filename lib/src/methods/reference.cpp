#include "methods/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "base/big_vector.hpp"
#include "methods/reference_lines.hpp"
#include "methods/reference_plane.hpp"
#include "model/checks.hpp"
#include "model/plane_fit.hpp"
#include "model/selection.hpp"

namespace idwgrid {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

struct Term {
  double squared_distance;
  Position position;
  double value;
  double weight;
  /// Of one place in the selection.
  double share = 1;
};

/// Faulting in a plain vector's pages would take longer than the sums.
using Terms = BigVector<Term>;

/// Neumaier's compensated sum.
class Sum {
 public:
  void add(double term) {
    const double total = total_ + term;
    lost_ += std::abs(total_) >= std::abs(term) ? (total_ - total) + term : (term - total) + total_;
    total_ = total;
  }
  [[nodiscard]] double total() const { return total_ + lost_; }

 private:
  double total_ = 0;
  double lost_ = 0;
};

/// The barriers, as one target sees them.
class Horizon {
 public:
  Horizon(const std::vector<Line>& barriers, const Targets& targets, Position target)
      : target_(target), is_sphere_(targets.metric().is_sphere()) {
    for (const Line& line : barriers) {
      for (std::size_t i = 1; i < line.x.size(); ++i) {
        const double rounding =
            std::max({is_sphere_ ? Metric::degree_rounding : targets.coincidence_radius(),
                      1e-15 * std::abs(line.x[i - 1]), 1e-15 * std::abs(line.y[i - 1]),
                      1e-15 * std::abs(line.x[i]), 1e-15 * std::abs(line.y[i])});
        const Position start = offset_to(targets.in_frame(line.x[i - 1], line.y[i - 1]));
        const Position end = offset_to(targets.in_frame(line.x[i], line.y[i]));
        if (!is_sphere_) {
          edges_.push_back({start, end, rounding});
          continue;
        }
        double east = line.x[i] - line.x[i - 1];
        if (std::abs(east) > 180 + rounding) east = std::remainder(east, 360);
        for (const double x : {start.x - 360, start.x, start.x + 360}) {
          edges_.push_back({{x, start.y}, {x + east, end.y}, rounding});
        }
      }
    }
  }

  /// In the coordinates' units; on the sphere the short way, and west where both are as long.
  [[nodiscard]] Position offset_to(Position position) const {
    Position offset = {position.x - target_.x, position.y - target_.y};
    if (!is_sphere_) return offset;
    offset.x = std::remainder(offset.x, 360);
    if (offset.x >= 180 - Metric::degree_rounding) offset.x -= 360;
    return offset;
  }

  [[nodiscard]] bool hides(Position position) const {
    const Position point = offset_to(position);
    return std::ranges::any_of(edges_, [&](const Edge& edge) {
      const auto side = [&](Position from, Position to, Position at) {
        const double area = (to.x - from.x) * (at.y - from.y) - (to.y - from.y) * (at.x - from.x);
        if (area * area <= edge.rounding * edge.rounding * squared_distance(from, to)) return 0;
        return area > 0 ? 1 : -1;
      };
      return side(edge.start, edge.end, {}) * side(edge.start, edge.end, point) < 0 &&
             side({}, point, edge.start) * side({}, point, edge.end) <= 0;
    });
  }

 private:
  /// Its ends are offsets from the target.
  struct Edge {
    Position start;
    Position end;
    double rounding;
  };

  Position target_;
  bool is_sphere_;
  std::vector<Edge> edges_;
};

/// The points at one location, and how many places in the selection they have.
struct Group {
  double distance;
  /// From the target.
  Position offset;
  Terms terms;
  std::size_t places = 0;
};

/// Those of the `limit` nearest points that the target sees, and of all that tie with the last.
std::vector<Group> nearest_groups(Terms terms, std::size_t limit, const Selection& selection,
                                  const Horizon& horizon) {
  // A heap gives them up nearest first, without the cost of sorting them all.
  const auto ranks_after = [](const Term& a, const Term& b) {
    return std::tie(b.squared_distance, b.position) < std::tie(a.squared_distance, a.position);
  };
  std::ranges::make_heap(terms, ranks_after);
  std::vector<Group> groups;
  std::size_t count = 0;
  double cut = 0;
  while (!terms.empty()) {
    const Position location = terms.front().position;
    Group group = {std::sqrt(terms.front().squared_distance), horizon.offset_to(location), {}};
    if (count >= limit && group.distance - cut > selection.tie_at(cut)) break;
    for (; !terms.empty() && terms.front().position == location; terms.pop_back()) {
      std::ranges::pop_heap(terms, ranks_after);
      group.terms.push_back(terms.back());
    }
    if (horizon.hides(location)) continue;
    if (count < limit) cut = group.distance;
    count += group.places = group.terms.size();
    groups.push_back(std::move(group));
  }
  return groups;
}

/// Gives out `limit` places by distance, and by x and then y among ties with the last place.
void give_places(std::vector<Group>& groups, std::size_t limit, const Selection& selection) {
  std::ranges::sort(groups, {}, &Group::distance);
  double cut = 0;
  for (std::size_t i = 0, count = 0; i < groups.size() && count < limit;
       count += groups[i++].places) {
    cut = groups[i].distance;
  }
  const auto rank = [&](const Group& group) {
    const bool ties = std::abs(group.distance - cut) <= selection.tie_at(cut);
    return std::pair(ties ? cut : group.distance, group.offset);
  };
  std::ranges::sort(groups, [&](const Group& a, const Group& b) { return rank(a) < rank(b); });
  for (Group& group : groups) limit -= group.places = std::min(group.places, limit);
  std::erase_if(groups, [](const Group& group) { return group.places == 0; });
}

Terms selected(Terms terms, const Selection& selection, const Targets& targets,
               const std::vector<Line>& barriers, Position target) {
  if (!selection.is_local()) return terms;
  const Horizon horizon(barriers, targets, target);
  const auto heading_to = [&](const Term& term) {
    return selection.needs_offsets() ? targets.metric().heading(target, term.position) : Position{};
  };
  std::erase_if(terms, [&](const Term& term) {
    return !selection.in_area(heading_to(term), term.squared_distance);
  });
  if (selection.limit() == Selection::unlimited) {
    std::erase_if(terms, [&](const Term& term) {
      return selection.has_barriers() && horizon.hides(term.position);
    });
    return terms;
  }

  std::vector<Group> groups;
  if (selection.sectors() == 1) {
    groups = nearest_groups(std::move(terms), selection.limit(), selection, horizon);
  } else {
    std::vector<Terms> sectors(selection.sectors());
    for (const Term& term : terms) sectors[selection.sector_of(heading_to(term))].push_back(term);
    for (Terms& sector : sectors) {
      std::vector<Group> own =
          nearest_groups(std::move(sector), selection.per_sector(), selection, horizon);
      give_places(own, selection.per_sector(), selection);
      groups.insert(groups.end(), own.begin(), own.end());
    }
  }
  give_places(groups, selection.limit(), selection);
  Terms kept;
  for (const Group& group : groups) {
    for (Term term : group.terms) {
      term.share = static_cast<double>(group.places) / static_cast<double>(group.terms.size());
      kept.push_back(term);
    }
  }
  return kept;
}

/// The mean of `measure(term)`, each weighing `weight(term)`.
template <typename Measure, typename Weight>
double mean_of(const Terms& terms, const Measure& measure, const Weight& weight) {
  Sum weights;
  Sum weighted;
  for (const Term& term : terms) {
    const double own = term.share * weight(term);
    weights.add(own);
    weighted.add(own * measure(term));
  }
  return weighted.total() / weights.total();
}

template <typename Weight>
double mean_value(const Terms& terms, const Weight& weight) {
  const auto [lowest, highest] = std::ranges::minmax(terms, {}, &Term::value);
  // An offset from here is within both the range and the value's own size, and so is its rounding.
  const double centre = std::clamp(0.0, lowest.value, highest.value);
  // This power of two leaves room for the greatest weights, and keeps the least products normal.
  const double scale = std::ldexp(
      1, 700 - std::ilogb(std::max({centre - lowest.value, highest.value - centre, 1e-90})));
  const auto centred = [&](const Term& term) { return (term.value - centre) * scale; };
  return std::clamp(centre + mean_of(terms, centred, weight) / scale, lowest.value, highest.value);
}

double evenly(const Term& /*term*/) {
  return 1;
}

double nearest_of(const Terms& terms) {
  return std::ranges::min(terms, {}, &Term::squared_distance).squared_distance;
}

double statistic_of(Statistic statistic, const Terms& terms) {
  if (terms.empty()) return statistic == Statistic::count ? 0 : no_value;
  if (statistic == Statistic::count) {
    Sum count;
    for (const Term& term : terms) count.add(term.share);
    return std::round(count.total());
  }
  if (statistic == Statistic::nearest) return std::sqrt(nearest_of(terms));
  if (statistic == Statistic::mean_distance) {
    return mean_of(
        terms, [](const Term& term) { return std::sqrt(term.squared_distance); }, evenly);
  }
  if (statistic == Statistic::min) return std::ranges::min(terms, {}, &Term::value).value;
  if (statistic == Statistic::max) return std::ranges::max(terms, {}, &Term::value).value;
  const double mean = mean_value(terms, evenly);
  // Halves can't overflow, and nor can squares in units of the largest.
  const auto half_offset = [&](const Term& term) { return std::abs(term.value / 2 - mean / 2); };
  const double unit = half_offset(std::ranges::max(terms, {}, half_offset));
  if (unit == 0) return 0;
  const auto square = [&](const Term& term) { return std::pow(half_offset(term) / unit, 2); };
  return 2 * std::sqrt(mean_of(terms, square, evenly)) * unit;
}

/// As reference_values, from the points alone, but for `gap`, the squared one to the nearest line.
/// Fills `for_lines` where lines may still change the value.
std::vector<double> values_of_points(const PointSet& points, std::size_t band_index,
                                     const Model& model, const Targets& targets, std::size_t column,
                                     std::size_t row, double gap,
                                     std::optional<ReferenceLines::OfPoints>& for_lines) {
  const Band& band = points.bands[band_index];
  const double power = power_of(model, band_index);
  const Position target = targets.position(column, row);
  const double smoothing = model.smoothing * model.smoothing;
  const double squared_radius = targets.coincidence_radius() * targets.coincidence_radius();
  Terms terms;
  Terms on_target;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  terms.reserve(points.size());
  const auto add = [&](Position given, double value, double weight, bool is_left_out) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    if (is_left_out) return;
    const Position point = targets.in_frame(given.x, given.y);
    terms.push_back({targets.metric().squared(target, point), point, value, weight});
    const double on_ground = targets.metric().squared_on_ground(target, point);
    if (on_ground <= squared_radius) on_target.push_back(terms.back());
    gap = std::min(gap, on_ground);
  };
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!takes_part(points, band, i) || is_vertex(points, model, i)) continue;
    add({points.x[i], points.y[i]}, band.values[i], points.weights.empty() ? 1 : points.weights[i],
        i == targets.left_out(column));
  }
  for (const FixedPoint& point : fixed_points(model)) add(point.at, point.value, 1, false);
  std::vector<double> results(1 + model.statistics.size(), no_value);
  const Selection selection(model, targets.rounding());
  if (model.max_gap && gap > std::pow(*model.max_gap + selection.rounding_at(*model.max_gap), 2))
    return results;

  Terms plane_terms;
  if (model.fit == Fit::plane)
    plane_terms = selected(terms, selection, targets, model.barriers, target);
  terms = selected(std::move(terms), Selection::counted(model, targets.rounding()), targets,
                   model.barriers, target);
  for (std::size_t i = 1; i < results.size(); ++i) {
    results[i] = statistic_of(model.statistics[i - 1], terms);
  }
  if (terms.empty() && model.min_points == 1) for_lines.emplace();
  const bool has_enough = model.min_points == 1 ? !terms.empty()
                                                : statistic_of(Statistic::count, terms) >=
                                                      static_cast<double>(model.min_points);
  if (!has_enough) return results;
  if (smoothing == 0 && power > 0 && !on_target.empty()) {
    results[0] = mean_value(on_target, [](const Term& term) { return term.weight; });
    return results;
  }
  for_lines.emplace();
  for (const Term& term : std::span(terms).first(has_lines(model) ? terms.size() : 0)) {
    for_lines->selected.push_back(
        {term.position, term.squared_distance, term.value, term.share * term.weight});
  }
  // Relative to the nearest point's, a weight can't overflow, and underflows only if negligible.
  const double nearest = nearest_of(terms);
  const auto weight_of = [&](const Term& term) {
    const double ratio = (nearest + smoothing) / (term.squared_distance + smoothing);
    return term.weight * (power == 2 ? ratio : std::pow(ratio, power / 2));
  };
  results[0] = mean_value(terms, weight_of);
  if (model.fit == Fit::mean) return results;

  const bool is_full =
      statistic_of(Statistic::count, plane_terms) >= static_cast<double>(selection.limit());
  const double farthest =
      std::ranges::max(plane_terms, {}, &Term::squared_distance).squared_distance;
  const Taper taper(model, selection, is_full ? std::sqrt(farthest) : HUGE_VAL);
  for_lines->reach = taper.radius();
  std::vector<PlaneTerm> tapered;
  for (const Term& term : plane_terms) {
    const double weight =
        term.share * weight_of(term) *
        taper.at(std::sqrt(term.squared_distance), targets.metric().heading(target, term.position));
    if (!(weight > 0)) continue;
    tapered.push_back({targets.metric().offset(target, term.position, term.squared_distance),
                       weight, term.value});
  }
  if (tapered.empty()) return results;
  results[0] = std::clamp(reference_plane(tapered, taper.radius()), lowest, highest);
  return results;
}

}  // namespace

std::vector<double> reference_values(const PointSet& points, std::size_t band, const Model& model,
                                     const Targets& targets, std::size_t column, std::size_t row) {
  std::optional<ReferenceLines> lines;
  if (has_lines(model)) lines.emplace(points, band, model, targets, column, row);
  std::optional<ReferenceLines::OfPoints> of_points;
  std::vector<double> results =
      values_of_points(points, band, model, targets, column, row,
                       lines && model.max_gap ? lines->squared_gap() : HUGE_VAL, of_points);
  if (!lines || !of_points) return results;
  of_points->value = results[0];
  const Horizon horizon(model.barriers, targets, targets.position(column, row));
  results[0] = lines->value(*of_points, [&](Position at) { return horizon.hides(at); });
  return results;
}

}  // namespace idwgrid
