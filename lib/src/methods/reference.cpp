#include "methods/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "model/checks.hpp"
#include "model/selection.hpp"
#include "model/sight.hpp"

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

std::vector<Term> selected(std::vector<Term> terms, const Selection& selection,
                           const Targets& targets, const std::vector<Segment>& barriers,
                           Position target) {
  const Metric& metric = targets.metric();
  const auto is_hidden = [&](Position point) {
    return std::ranges::any_of(
        barriers, [&](const Segment& barrier) { return barrier.blocks(target, point); });
  };
  const auto offset_to = [&](Position point) {
    return selection.needs_offsets() ? metric.heading(target, point) : Position{};
  };
  std::erase_if(terms, [&](const Term& term) {
    return !selection.in_area(offset_to(term.position), term.squared_distance);
  });
  if (selection.limit() == Selection::unlimited) {
    std::erase_if(terms, [&](const Term& term) { return is_hidden(term.position); });
    return terms;
  }

  // A heap gives them up nearest first, without the cost of sorting them all.
  const auto ranks_after = [](const Term& a, const Term& b) {
    return std::tie(b.squared_distance, b.position) < std::tie(a.squared_distance, a.position);
  };
  std::ranges::make_heap(terms, ranks_after);
  std::vector<Term> kept;
  std::size_t left = selection.limit();
  std::vector<std::size_t> left_in_sector(selection.sectors(), selection.per_sector());
  while (left > 0 && !terms.empty()) {
    const Position location = terms.front().position;
    std::vector<Term> here;
    for (; !terms.empty() && terms.front().position == location; terms.pop_back()) {
      std::ranges::pop_heap(terms, ranks_after);
      here.push_back(terms.back());
    }
    if (is_hidden(location)) continue;
    std::size_t& room = left_in_sector[selection.sector_of(offset_to(location))];
    const std::size_t taken = std::min({here.size(), left, room});
    left -= taken;
    room -= taken;
    for (Term& term : here) {
      term.share = static_cast<double>(taken) / static_cast<double>(here.size());
      if (taken > 0) kept.push_back(term);
    }
  }
  return kept;
}

/// The mean of `measure(term)`, each weighing `weight(term)`.
template <typename Measure, typename Weight>
double mean_of(const std::vector<Term>& terms, const Measure& measure, const Weight& weight) {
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
double mean_value(const std::vector<Term>& terms, const Weight& weight) {
  const auto [lowest, highest] = std::ranges::minmax(terms, {}, &Term::value);
  const double centre = lowest.value / 2 + highest.value / 2;
  const auto centred = [&](const Term& term) { return term.value - centre; };
  return std::clamp(centre + mean_of(terms, centred, weight), lowest.value, highest.value);
}

double evenly(const Term& /*term*/) {
  return 1;
}

double nearest_of(const std::vector<Term>& terms) {
  return std::ranges::min(terms, {}, &Term::squared_distance).squared_distance;
}

double statistic_of(Statistic statistic, const std::vector<Term>& terms) {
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
  return std::sqrt(mean_of(
      terms, [&](const Term& term) { return std::pow(term.value - mean, 2); }, evenly));
}

}  // namespace

std::vector<double> reference_values(const PointSet& points, std::size_t band_index,
                                     const Model& model, const Targets& targets, std::size_t column,
                                     std::size_t row) {
  const Band& band = points.bands[band_index];
  const double power = power_of(model, band_index);
  const Position target = targets.position(column, row);
  const double smoothing = model.smoothing * model.smoothing;
  const double squared_radius = targets.coincidence_radius() * targets.coincidence_radius();
  std::vector<Term> terms;
  std::vector<Term> on_target;
  double gap = HUGE_VAL;
  terms.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!takes_part(points, band, i) || i == targets.left_out(column)) continue;
    const Position point = targets.in_frame(points.x[i], points.y[i]);
    terms.push_back({targets.metric().squared(target, point), point, band.values[i],
                     points.weights.empty() ? 1 : points.weights[i]});
    const double on_ground = targets.metric().squared_on_ground(target, point);
    if (on_ground <= squared_radius) on_target.push_back(terms.back());
    gap = std::min(gap, on_ground);
  }
  std::vector<double> results(1 + model.statistics.size(), no_value);
  if (model.max_gap && gap > *model.max_gap * *model.max_gap) return results;

  terms = selected(std::move(terms), Selection(model), targets,
                   segments_of(model.barriers, targets), target);
  for (std::size_t i = 1; i < results.size(); ++i) {
    results[i] = statistic_of(model.statistics[i - 1], terms);
  }
  if (statistic_of(Statistic::count, terms) < static_cast<double>(model.min_points)) return results;
  if (smoothing == 0 && power > 0 && !on_target.empty()) {
    results[0] = mean_value(on_target, [](const Term& term) { return term.weight; });
    return results;
  }
  // Relative to the nearest point's, a weight can't overflow, and underflows only if negligible.
  const double nearest = nearest_of(terms);
  results[0] = mean_value(terms, [&](const Term& term) {
    return term.weight *
           std::pow((nearest + smoothing) / (term.squared_distance + smoothing), power / 2);
  });
  return results;
}

}  // namespace idwgrid
