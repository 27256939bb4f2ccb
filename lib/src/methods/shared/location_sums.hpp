// The points at one location, summed so that any one of them can be left out exactly.
#pragma once

#include <cmath>
#include <cstddef>

namespace idwgrid {

/// Of one band.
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

}  // namespace idwgrid
