// What several points at one location come to: their weighted mean, and their statistics.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace idwgrid {

/// One band's points at a location, summed so that any one of them can be left out exactly.
class LocationSums {
 public:
  struct Term {
    std::size_t point;
    double weight;
    double value;
  };

  struct Total {
    double weight;
    double mean;
  };

  /// `term(i)` for i below `count`, which is at least 1.
  template <typename TermAt>
  static LocationSums of(std::size_t count, const TermAt& term_at) {
    LocationSums sums;
    sums.weight_ = Sum::of(count, term_at, [](const Term& term) { return term.weight; });
    sums.weighted_ =
        Sum::of(count, term_at, [](const Term& term) { return term.weight * term.value; });
    return sums;
  }

  [[nodiscard]] Total total() const { return without({~std::size_t{0}, 0, 0}); }

  /// `own` is one of its points. The weight is 0 where none is left.
  [[nodiscard]] Total without(const Term& own) const {
    const double weight = weight_.without(own.point, own.weight);
    return {weight, weighted_.without(own.point, own.weight * own.value) / weight};
  }

 private:
  /// The largest part stays apart: taking it back out of a sum would leave only rounding, and
  /// taking out any other leaves at least as much as it takes.
  struct Sum {
    std::size_t largest_point = 0;
    double largest = 0;
    double others = 0;

    template <typename TermAt, typename PartOf>
    static Sum of(std::size_t count, const TermAt& term_at, const PartOf& part_of) {
      Sum sum = {term_at(0).point, part_of(term_at(0))};
      long double rest = 0;
      for (std::size_t i = 1; i < count; ++i) {
        const Term term = term_at(i);
        const double part = part_of(term);
        const bool is_larger = std::abs(part) > std::abs(sum.largest);
        rest += is_larger ? sum.largest : part;
        if (is_larger) sum = {term.point, part};
      }
      sum.others = static_cast<double>(rest);
      return sum;
    }

    [[nodiscard]] double without(std::size_t point, double part) const {
      return point == largest_point ? others : (others - part) + largest;
    }
  };

  Sum weight_;
  Sum weighted_;
};

/// The count, mean, spread and extremes of some values.
struct ValueSummary {
  double count;
  double mean;
  double deviation;
  double lowest;
  double highest;

  static ValueSummary of(double value) { return {1, value, 0, value, value}; }

  /// Of `part(i)` for i below `parts`, which is at least 1. It measures by their own range, so that
  /// no square leaves a double's, and values elsewhere cost it no digits.
  template <typename Part>
  static ValueSummary pooled(std::size_t parts, const Part& part) {
    ValueSummary all = {0, 0, 0, HUGE_VAL, -HUGE_VAL};
    for (std::size_t i = 0; i < parts; ++i) {
      const ValueSummary one = part(i);
      all = {all.count + one.count, one.mean, 0, std::min(all.lowest, one.lowest),
             std::max(all.highest, one.highest)};
    }
    const double centre = all.lowest / 2 + all.highest / 2;
    const double unit = all.highest / 2 - all.lowest / 2;
    if (unit == 0) return all;
    long double sum = 0;
    for (std::size_t i = 0; i < parts; ++i) {
      const ValueSummary one = part(i);
      sum += one.count * ((one.mean - centre) / unit);
    }
    const auto mean = static_cast<double>(sum / all.count);
    long double squares = 0;
    for (std::size_t i = 0; i < parts; ++i) {
      const ValueSummary one = part(i);
      const double within = one.deviation / unit;
      const double between = (one.mean - centre) / unit - mean;
      squares += one.count * (within * within + between * between);
    }
    all.mean = centre + unit * mean;
    all.deviation = unit * std::sqrt(static_cast<double>(squares / all.count));
    return all;
  }
};

}  // namespace idwgrid
