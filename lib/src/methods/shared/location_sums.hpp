// The points at one location, summed so that any one of them can be left out exactly.
#pragma once

#include <cstddef>
#include <utility>

namespace idwgrid {

/// Of one band. The heaviest point stays apart: taking it back out of a sum would leave only
/// rounding, and taking out any other leaves at least half.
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
    Term heaviest = term_at(0);
    long double weight = 0;
    long double sum = 0;
    for (std::size_t i = 1; i < count; ++i) {
      Term term = term_at(i);
      if (term.weight > heaviest.weight) std::swap(term, heaviest);
      weight += term.weight;
      sum += term.weight * term.value;
    }
    LocationSums sums;
    sums.heaviest_ = heaviest;
    sums.other_weight_ = static_cast<double>(weight);
    sums.other_sum_ = static_cast<double>(sum);
    return sums;
  }

  [[nodiscard]] Total total() const { return without({~std::size_t{0}, 0, 0}); }

  /// `own` is one of its points. The weight is 0 where none is left.
  [[nodiscard]] Total without(const Term& own) const {
    if (own.point == heaviest_.point) return {other_weight_, other_sum_ / other_weight_};
    const double weight = (other_weight_ - own.weight) + heaviest_.weight;
    return {weight,
            ((other_sum_ - own.weight * own.value) + heaviest_.weight * heaviest_.value) / weight};
  }

 private:
  Term heaviest_{};
  double other_weight_ = 0;
  double other_sum_ = 0;
};

}  // namespace idwgrid
