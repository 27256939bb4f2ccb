// The cheapest arithmetic that keeps the promise. It is settled before anything is computed, from
// the least and the greatest distance in the task, so the inner loops carry no guards.
// docs/contributing/methods.md derives the bounds.
#pragma once

#include "task/method.hpp"

namespace idwgrid {

struct Arithmetic {
  bool double_precision = true;
  /// Weights would leave the type's range, so each is taken relative to the nearest point's.
  bool scaled = false;
  /// How many points may share one reciprocal: 1, or at power 2 up to 4.
  int sharing = 1;
  /// A length whose multiples are squared and raised to the power: within a factor of two of the
  /// middle of the task's distances.
  double unit = 1;

  [[nodiscard]] std::size_t real_bytes() const {
    return double_precision ? sizeof(double) : sizeof(float);
  }
};

/// The powers of two either side of 1 that leave room for 2^30 terms, and for every digit of the
/// least.
[[nodiscard]] constexpr double safe_log2_range(bool double_precision) {
  return double_precision ? 960 : 96;
}

/// The least weight times scaled value that a target's value may depend on, where the nearest
/// point's distance weighs 1.
[[nodiscard]] double least_term(const Task& task);

/// The rounding in a distance, as a multiple of that on the plain plane.
[[nodiscard]] double distance_rounding(const Task& task);

/// The most that rounding in a sum over points moves a value, as a share of the range.
[[nodiscard]] double rounding_error(const Task& task, bool double_precision);

[[nodiscard]] Arithmetic arithmetic_in(const Task& task, bool double_precision);

/// Whether the job takes the host only milliseconds, and the method is ours to choose. The host
/// then keeps double precision, as single would save nothing.
[[nodiscard]] bool is_too_small_to_round(const Task& task);

/// Single precision where the targets allow it and its rounding stays within `share`
/// of the tolerance. Otherwise double.
[[nodiscard]] Arithmetic choose_arithmetic(const Task& task, const Processor& processor,
                                           double share = 1);

/// What Output::store_weight takes, from a sum of weights that were measured in `unit`, and taken
/// relative to the weight at `squared_scale`.
[[nodiscard]] double log_weight(const Task& task, double unit, double sum, double squared_scale);

/// Twice the exponent where that is a whole number worth multiplying out; otherwise -1.
[[nodiscard]] int whole_halves(double exponent);

}  // namespace idwgrid
