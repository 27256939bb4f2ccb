// The squared distance at which each lane has counted so many points, without sorting them.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_RANKING_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_RANKING_HPP
#undef IDWGRID_RANKING_HPP
#else
#define IDWGRID_RANKING_HPP
#endif

#include <cstddef>

#include "methods/neighbors/vectors/frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE::nearby {

/// A vector of squared distances for each candidate, infinite in the lanes that can't use it.
template <typename Real>
struct Ranking {
  using V = Vector<Real>;
  static constexpr Tag<Real> d{};

  [[nodiscard]] HWY_INLINE V square(std::size_t i) const { return load(squares + i * lanes<Real>); }
  [[nodiscard]] HWY_INLINE V points(std::size_t i) const {
    return counts == nullptr ? all<Real>(1) : load(counts + i * lanes<Real>);
  }

  [[nodiscard]] HWY_INLINE V count_up_to(V bound) const {
    if (counts != nullptr) {
      V sum = hn::Zero(d);
      for (std::size_t i = 0; i < size; ++i)
        sum = sum + hn::IfThenElseZero(square(i) <= bound, points(i));
      return sum;
    }
    // Squares rank as their bits do, and whole numbers add sooner. A vector's true is -1.
    const hn::RebindToSigned<Tag<Real>> whole;
    const auto is_past = [&](std::size_t i) HWY_ATTR {
      return hn::VecFromMask(whole, hn::BitCast(whole, square(i)) > hn::BitCast(whole, bound));
    };
    auto sum = hn::Set(whole, static_cast<hwy::MakeSigned<Real>>(size));
    std::size_t i = 0;
    for (; i + 4 <= size; i += 4)
      sum = sum + ((is_past(i) + is_past(i + 1)) + (is_past(i + 2) + is_past(i + 3)));
    for (; i < size; ++i) sum = sum + is_past(i);
    // The number stands in the lowest bits of this power of two.
    const V carrier = all<Real>(1 / std::numeric_limits<Real>::epsilon());
    return hn::BitCast(d, sum + hn::BitCast(whole, carrier)) - carrier;
  }

  /// The square of the point in the last of these places; infinite where they aren't all filled.
  /// The finite squares lie from `low` to `high`, and stand for `total` points.
  ///
  /// Counts grow about evenly with the square, so a few rounds of interpolation bring a bound next
  /// to that point. Then each round also moves an end of the interval onto a point, so ties end
  /// too.
  [[nodiscard]] V last_of(std::size_t places, V low, V high, V total, V guess) const {
    const V wanted = all<Real>(static_cast<double>(places));
    const V one = all<Real>(1);
    const V none = all<Real>(HUGE_VAL);
    const auto is_short = total < wanted;
    V below = hn::Zero(d);
    V above = total;
    const auto between = [&]() HWY_ATTR {
      const V share = (wanted - all<Real>(0.25) - below) / hn::Max(above - below, one);
      const V bound = hn::MulAdd(high - low, hn::Max(share, all<Real>(0.06)), low);
      return hn::IfThenElse(bound < high, bound, low);
    };
    V bound = hn::IfThenElse(hn::And(guess > low, guess < high), guess, between());
    V count = count_up_to(bound);
    for (int round = 0;; ++round) {
      const auto is_next = hn::Or(is_short, hn::And(count <= wanted, count + one >= wanted));
      const auto is_over = count >= wanted;
      V under = bound;
      V over = bound;
      if (round >= 5 || hn::AllTrue(d, is_next)) {
        under = hn::Zero(d);
        over = none;
        for (std::size_t i = 0; i < size; ++i) {
          const auto is_within = square(i) <= bound;
          under = hn::Max(under, hn::IfThenElseZero(is_within, square(i)));
          over = hn::Min(over, hn::IfThenElse(is_within, none, square(i)));
        }
        const auto is_found = hn::Or(
            is_next, hn::IfThenElse(is_over, low, over) >= hn::IfThenElse(is_over, under, high));
        if (hn::AllTrue(d, is_found))
          return hn::IfThenElse(is_short, none, hn::IfThenElse(is_over, under, over));
      }
      low = hn::IfThenElse(is_over, low, over);
      high = hn::IfThenElse(is_over, under, high);
      below = hn::IfThenElse(is_over, below, count);
      above = hn::IfThenElse(is_over, count, above);
      bound = hn::IfThenElse(is_next, bound, between());
      count = count_up_to(bound);
    }
  }

  const Real* squares;
  /// The points that each stands for; nothing where that is always 1.
  const Real* counts;
  std::size_t size;
};

}  // namespace idwgrid::HWY_NAMESPACE::nearby
HWY_AFTER_NAMESPACE();

#endif
