// The squared distance at which each lane has counted so many points. A few places among single
// points are found by a sorting network, and any others by counting.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_RANKING_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_RANKING_HPP
#undef IDWGRID_RANKING_HPP
#else
#define IDWGRID_RANKING_HPP
#endif

#include <array>
#include <cstddef>

#include "search/vectors/frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE::nearby {

/// Batcher's odd-even merge sort of so many: the pairs that are put in order, one after another.
inline constexpr std::size_t network_size = 16;
inline constexpr auto network_pairs = [] {
  std::array<std::array<std::size_t, 2>, 63> pairs{};
  std::size_t count = 0;
  for (std::size_t sorted = 1; sorted < network_size; sorted *= 2) {
    for (std::size_t step = sorted; step > 0; step /= 2) {
      for (std::size_t i = step % sorted; i + step < network_size; ++i) {
        const bool is_lower = (i - step % sorted) / step % 2 == 0;
        if (is_lower && i / (2 * sorted) == (i + step) / (2 * sorted))
          pairs[count++] = {i, i + step};
      }
    }
  }
  return pairs;
}();

/// A vector of squared distances for each candidate, infinite in the lanes that can't use it.
template <typename Real>
struct Ranking {
  using V = Vector<Real>;
  static constexpr Tag<Real> d{};
  /// Few processors compare long whole numbers quickly, and the widest vectors have one unit
  /// for comparing short ones.
  static constexpr std::size_t steps = sizeof(Real) == sizeof(double) ? 2 : lanes<Real> > 8 ? 4 : 5;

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

  /// Going down from the bound, which counts, or up from it: the square that comes after `skipped`
  /// others, which are fewer than `steps`.
  [[nodiscard]] HWY_INLINE V square_beside(V bound, Mask<Real> goes_down, V skipped) const {
    // The steps between bits, which wrap round to the greatest numbers on the wrong side.
    const hn::RebindToUnsigned<Tag<Real>> bits;
    const auto start = hn::BitCast(bits, bound);
    const auto flip = hn::BitCast(bits, hn::VecFromMask(d, hn::Not(goes_down)));
    std::array<hn::Vec<decltype(bits)>, steps> least;
    least.fill(hn::Not(hn::Zero(bits)));
    for (std::size_t i = 0; i < size; ++i) {
      auto way = hn::Xor(start - hn::BitCast(bits, square(i)), flip);
      IDWGRID_UNROLL(8)
      for (auto& kept : least) {
        const auto more = hn::Max(kept, way);
        kept = hn::Min(kept, way);
        way = more;
      }
    }
    V found = bound;
    for (std::size_t k = 0; k < steps; ++k) {
      found = hn::IfThenElse(skipped == all<Real>(static_cast<double>(k)),
                             hn::BitCast(d, start - hn::Xor(least[k], flip)), found);
    }
    return found;
  }

  /// The least `network_size` squares of the candidates from `first` up to `end`, in rising order.
  HWY_NOINLINE void sort_run(std::size_t first, std::size_t end,
                             std::array<V, network_size>& sorted) const {
    alignas(64) static constexpr auto none = [] {
      std::array<Real, lanes<Real>> far;
      far.fill(infinity<Real>);
      return far;
    }();
    std::array<V, network_size> own;
    IDWGRID_UNROLL(16)
    for (std::size_t i = 0; i < network_size; ++i)
      own[i] = load(first + i < end ? squares + (first + i) * lanes<Real> : none.data());
    const auto put_in_order = [](V& low, V& high) HWY_ATTR {
      const V least = hn::Min(low, high);
      high = hn::Max(low, high);
      low = least;
    };
    IDWGRID_UNROLL(64)
    for (const auto& [low, high] : network_pairs) put_in_order(own[low], own[high]);
    for (std::size_t next = first + network_size; next < end; ++next) {
      V more = square(next);
      IDWGRID_UNROLL(16)
      for (V& kept : own) put_in_order(kept, more);
    }
    IDWGRID_UNROLL(16)
    for (std::size_t i = 0; i < network_size; ++i) sorted[i] = own[i];
  }

  [[nodiscard]] bool suits_network(std::size_t places) const {
    return counts == nullptr && places <= network_size;
  }

  /// As last_of, with no branch that depends on the squares.
  [[nodiscard]] HWY_INLINE V last_by_network(std::size_t places) const {
    std::array<V, network_size> first;
    std::array<V, network_size> second;
    sort_run(0, std::min(size, network_size), first);
    if (size <= network_size) return first[places - 1];
    sort_run(network_size, size, second);
    // The lesser of each such pair are the nearest of both lists.
    V last = hn::Zero(d);
    for (std::size_t i = 0; i < places; ++i)
      last = hn::Max(last, hn::Min(first[i], second[places - 1 - i]));
    return last;
  }

  /// The square of the point in the last of these places; infinite where they aren't all filled.
  /// The finite squares lie from `low` to `high`, and stand for `total` points.
  ///
  /// Counts grow about evenly with the square, so a few rounds of interpolation bring a bound
  /// within some steps of that point. Then each round also moves an end of the interval onto a
  /// point, so ties end too.
  [[nodiscard]] V last_of(std::size_t places, V low, V high, V total, V guess) const {
    const V wanted = all<Real>(static_cast<double>(places));
    const V one = all<Real>(1);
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
      const auto is_over = count >= wanted;
      const V skipped = hn::IfThenElse(is_over, count - wanted, wanted - one - count);
      const auto is_next = hn::Or(is_short, skipped < all<Real>(counts == nullptr ? steps : 1));
      V end = bound;
      if (round >= 5 || hn::AllTrue(d, is_next)) {
        end = square_beside(bound, is_over, hn::IfThenElseZero(is_next, skipped));
        const auto is_found = hn::Or(
            is_next, hn::IfThenElse(is_over, low, end) >= hn::IfThenElse(is_over, end, high));
        if (hn::AllTrue(d, is_found)) return hn::IfThenElse(is_short, all<Real>(HUGE_VAL), end);
      }
      low = hn::IfThenElse(is_over, low, end);
      high = hn::IfThenElse(is_over, end, high);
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
