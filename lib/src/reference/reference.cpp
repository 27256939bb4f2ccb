#include "reference/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "base/big_vector.hpp"
#include "base/compiler.hpp"
#include "model/checks.hpp"
#include "model/flats.hpp"
#include "model/plane_fit.hpp"
#include "model/selection.hpp"
#include "model/variogram.hpp"
#include "reference/kriging.hpp"
#include "reference/lines.hpp"
#include "reference/plane.hpp"
#include "reference/tin.hpp"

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

/// It keeps what each addition rounds off, by Knuth's rule.
class Sum {
 public:
  void add(double term) {
    const double total = total_ + term;
    const double added = total - total_;
    lost_ += (total_ - (total - added)) + (term - added);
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

/// The terms that may be among the `count` nearest or tie with them, and few others.
class Nearest {
 public:
  Nearest(std::size_t count, const Selection& selection) : count_(count), selection_(selection) {}

  void offer(const Term& term) {
    if (term.squared_distance > squared_reach_) return;
    terms.push_back(term);
    if (terms.size() / 2 > std::max(count_, kept_)) drop_far();
  }

  Terms terms;

 private:
  void drop_far() {
    const auto last = terms.begin() + static_cast<std::ptrdiff_t>(count_ - 1);
    std::ranges::nth_element(terms, last, {}, &Term::squared_distance);
    const double cut = std::sqrt(last->squared_distance);
    squared_reach_ = std::max(std::pow(2 * (cut + selection_.tie_at(cut)), 2), 1e-300);
    std::erase_if(terms, [&](const Term& term) { return term.squared_distance > squared_reach_; });
    kept_ = terms.size();
  }

  std::size_t count_;
  const Selection& selection_;
  double squared_reach_ = HUGE_VAL;
  std::size_t kept_ = 0;
};

struct ValueRange {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  void add(double value) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
};

/// A walk shows each of some terms to a function.
auto walk_over(const Terms& terms) {
  return [&](const auto& visit) { std::ranges::for_each(terms, visit); };
}

/// The mean of `measure(term)`, each weighing `weight(term)`.
template <typename Walk, typename Measure, typename Weight>
double mean_of(const Walk& walk, const Measure& measure, const Weight& weight) {
  Sum weights;
  Sum weighted;
  walk([&](const Term& term) {
    const double own = term.share * weight(term);
    weights.add(own);
    weighted.add(own * measure(term));
  });
  return weighted.total() / weights.total();
}

template <typename Walk, typename Weight>
double mean_value(const Walk& walk, ValueRange range, const Weight& weight) {
  // An offset from here is within both the range and the value's own size, and so is its rounding.
  const double centre = std::clamp(0.0, range.lowest, range.highest);
  // This power of two leaves room for the greatest weights, and keeps the least products normal.
  const double scale = std::ldexp(
      1, 700 - std::ilogb(std::max({centre - range.lowest, range.highest - centre, 1e-90})));
  const auto centred = [&](const Term& term) { return (term.value - centre) * scale; };
  return std::clamp(centre + mean_of(walk, centred, weight) / scale, range.lowest, range.highest);
}

template <typename Weight>
double mean_value(const Terms& terms, const Weight& weight) {
  ValueRange range;
  for (const Term& term : terms) range.add(term.value);
  return mean_value(walk_over(terms), range, weight);
}

double evenly(const Term& /*term*/) {
  return 1;
}

double nearest_of(const Terms& terms) {
  return std::ranges::min(terms, {}, &Term::squared_distance).squared_distance;
}

double statistic_of(Statistic statistic, const Terms& terms) {
  if (statistic == Statistic::error) return no_value;
  if (terms.empty()) return statistic == Statistic::count ? 0 : no_value;
  if (statistic == Statistic::count) {
    Sum count;
    for (const Term& term : terms) count.add(term.share);
    return std::round(count.total());
  }
  if (statistic == Statistic::nearest) return std::sqrt(nearest_of(terms));
  if (statistic == Statistic::mean_distance) {
    return mean_of(
        walk_over(terms), [](const Term& term) { return std::sqrt(term.squared_distance); },
        evenly);
  }
  if (statistic == Statistic::min) return std::ranges::min(terms, {}, &Term::value).value;
  if (statistic == Statistic::max) return std::ranges::max(terms, {}, &Term::value).value;
  const double mean = mean_value(terms, evenly);
  // Halves can't overflow, and nor can squares in units of the largest.
  const auto half_offset = [&](const Term& term) { return std::abs(term.value / 2 - mean / 2); };
  const double unit = half_offset(std::ranges::max(terms, {}, half_offset));
  if (unit == 0) return 0;
  const auto square = [&](const Term& term) { return std::pow(half_offset(term) / unit, 2); };
  return 2 * std::sqrt(mean_of(walk_over(terms), square, evenly)) * unit;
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
  const Metric metric = targets.metric();
  const std::size_t left_out = targets.left_out(column);
  const std::vector<FixedPoint> fixed = fixed_points(model);
  const auto has_term = [&](std::size_t i) { return takes_part(points, band, i); };
  const auto term_of = [&](Position given, double value, double weight) {
    const Position point = targets.in_frame(given.x, given.y);
    return Term{metric.squared(target, point), point, value, weight};
  };
  const auto walk_over_all = [&](const auto& visit) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (i == left_out || !has_term(i)) continue;
      visit(term_of({points.x[i], points.y[i]}, band.values[i],
                    points.weights.empty() ? 1 : points.weights[i]));
    }
    for (const FixedPoint& point : fixed) visit(term_of(point.at, point.value, 1));
  };

  // Listing millions of terms would take longer than summing them, so a plain mean of all lists
  // only the nearest.
  const Selection selection(model, targets.rounding());
  const bool is_mean_of_all = !selection.is_local() && model.fit == Fit::mean &&
                              model.statistics.empty() && model.min_points == 1 &&
                              !has_lines(model);
  const bool takes_nearest = model.sectors == 0 && !selection.ellipse() && model.barriers.empty();
  Nearest listed(is_mean_of_all || model.fit == Fit::tin ? 1
                 : takes_nearest                         ? selection.limit()
                                                         : Selection::unlimited,
                 selection);
  Terms on_target;
  ValueRange range;
  walk_over_all([&](const Term& term) IDWGRID_ALWAYS_INLINE {
    listed.offer(term);
    range.add(term.value);
    const double on_ground =
        metric.is_sphere() ? term.squared_distance : squared_distance(target, term.position);
    if (on_ground <= squared_radius) on_target.push_back(term);
    gap = std::min(gap, on_ground);
  });
  Terms terms = std::move(listed.terms);
  std::vector<double> results(1 + model.statistics.size(), no_value);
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
  if (terms.empty() && model.min_points == 1 && model.fit != Fit::tin) for_lines.emplace();
  const bool has_enough = model.min_points == 1 ? !terms.empty()
                                                : statistic_of(Statistic::count, terms) >=
                                                      static_cast<double>(model.min_points);
  if (!has_enough) return results;
  if (smoothing == 0 && power > 0 && !on_target.empty()) {
    results[0] = mean_value(on_target, [](const Term& term) { return term.weight; });
    return results;
  }
  if (model.fit == Fit::tin) {
    results[0] = reference_tin(points, band, model, targets, column, row);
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
  results[0] =
      is_mean_of_all ? mean_value(walk_over_all, range, weight_of) : mean_value(terms, weight_of);
  if (model.fit == Fit::mean) return results;

  const bool is_full =
      statistic_of(Statistic::count, plane_terms) >= static_cast<double>(selection.limit());
  const double farthest =
      std::ranges::max(plane_terms, {}, &Term::squared_distance).squared_distance;
  const Taper taper(model, selection, is_full ? std::sqrt(farthest) : HUGE_VAL);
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
  if (left_out < points.size() && has_term(left_out)) range.add(band.values[left_out]);
  results[0] = std::clamp(reference_plane(tapered, taper.radius()), range.lowest, range.highest);
  return results;
}

std::vector<double> weighed_values(const PointSet& points, std::size_t band, const Model& model,
                                   const Targets& targets, std::size_t column, std::size_t row) {
  const ReferenceLines lines(model, targets, column, row);
  std::optional<ReferenceLines::OfPoints> of_points;
  std::vector<double> results =
      values_of_points(points, band, model, targets, column, row,
                       model.max_gap ? lines.squared_gap() : HUGE_VAL, of_points);
  if (model.fixed.empty() || !of_points) return results;
  of_points->value = results[0];
  const Horizon horizon(model.barriers, targets, targets.position(column, row));
  results[0] = lines.value(*of_points, power_of(model, band),
                           [&](Position at) { return horizon.hides(at); });
  return results;
}

/// As reference_values, for what lines_as_points gives.
std::vector<double> values_of_cells(const PointSet& points, std::size_t band, const Model& model,
                                    const Targets& targets, std::span<const Window> cells) {
  // Kriging's gaps and statistics are those of the nearest point.
  const bool is_kriged = model.fit == Fit::kriging;
  const std::size_t error_part = error_part_of(model);
  Model weighed = model;
  if (is_kriged) weighed.fit = Fit::mean;
  if (is_kriged) weighed.neighbors = 1;
  if (!has_any_value(points, points.bands[band])) weighed.fixed = {};
  const std::size_t parts = 1 + model.statistics.size();
  std::vector<double> results(cells.size() * parts);
  const bool needs_search = !is_kriged || model.max_gap || parts > (error_part > 0 ? 2 : 1);
  for (std::size_t i = 0; needs_search && i < cells.size(); ++i) {
    std::ranges::copy(weighed_values(points, band, weighed, targets, cells[i].column, cells[i].row),
                      &results[i * parts]);
  }

  if (is_kriged) {
    const std::vector<Kriged> kriged =
        reference_kriging(points, band, variogram_of(model, band), targets, cells);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::isnan(results[i * parts])) continue;
      results[i * parts] = kriged[i].value;
      if (error_part > 0) results[i * parts + error_part] = kriged[i].error;
    }
  }
  const Flats flats(model, targets.metric().is_sphere());
  for (std::size_t i = 0; i < cells.size() && has_flats(model); ++i) {
    if (const auto level = flats.level_at(targets.location(cells[i].column, cells[i].row)))
      results[i * parts] = *level;
  }
  if (!is_kriged && error_part > 0) {
    const std::vector<double> kriged =
        reference_values(points, band, kriging_for_errors(model), targets, cells);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      results[i * parts + error_part] =
          error_beside(results[i * parts], kriged[2 * i], kriged[2 * i + 1]);
    }
  }
  return results;
}

}  // namespace

std::vector<double> reference_values(const PointSet& points, std::size_t band, const Model& model,
                                     const Targets& targets, std::span<const Window> cells) {
  const auto plain = lines_as_points(points, model);
  return values_of_cells(plain ? plain->points : points, band, plain ? plain->model : model,
                         targets, cells);
}

}  // namespace idwgrid
