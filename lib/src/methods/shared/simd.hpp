// The formulas of every host method, on vectors of floats or doubles: the host's counterpart of
// kernels/power.cl and of the arcs in kernels/metric.cl. simd_targets.hpp shows how to include it.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_SIMD_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_SIMD_HPP
#undef IDWGRID_SIMD_HPP
#else
#define IDWGRID_SIMD_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <limits>
#include <numbers>

#include "methods/shared/formulas.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The widest vector of this type.
template <typename Real>
using Tag = hn::ScalableTag<Real>;
template <typename Real>
using Vector = hn::Vec<Tag<Real>>;
template <typename Real>
inline constexpr std::size_t lanes = hn::MaxLanes(Tag<Real>());

/// The first `count` coefficients, from the constant on.
template <class D, std::size_t Size>
HWY_INLINE hn::Vec<D> polynomial(D d, hn::Vec<D> x, const std::array<double, Size>& coefficients,
                                 std::size_t count = Size) {
  using Real = hn::TFromD<D>;
  auto sum = hn::Set(d, static_cast<Real>(coefficients[count - 1]));
  for (std::size_t k = count - 1; k-- > 0;) {
    sum = hn::MulAdd(sum, x, hn::Set(d, static_cast<Real>(coefficients[k])));
  }
  return sum;
}

/// x to the power of -halves / 2, for x above 0. Infinity gives 0, unless `halves` is 0.
template <class D>
HWY_INLINE hn::Vec<D> whole_power(D d, hn::Vec<D> x, int halves) {
  auto result = hn::Set(d, 1);
  auto factor = hn::Div(result, halves % 2 == 1 ? hn::Sqrt(x) : x);
  for (int count = halves % 2 == 1 ? halves : halves / 2; count > 0; count /= 2) {
    if (count % 2 == 1) result = hn::Mul(result, factor);
    if (count > 1) factor = hn::Mul(factor, factor);
  }
  return result;
}

/// x to the power of -exponent, for a normal and finite x above 0. The result must not overflow,
/// and is 0 where it would underflow. The logarithm's whole part never shares a rounding with its
/// fraction, so the error is about 2 + exponent units in the last place for any x.
template <class D>
HWY_INLINE hn::Vec<D> real_power(D d, hn::Vec<D> x, const Exponent<hn::TFromD<D>>& exponent) {
  using Real = hn::TFromD<D>;
  using Limits = std::numeric_limits<Real>;
  constexpr int mantissa_bits = Limits::digits - 1;
  const hn::RebindToUnsigned<D> bits;
  const auto one = hn::Set(d, 1);
  // Adding this rounds to a whole number, which then stands in the lowest bits.
  const auto rounder = hn::Set(d, static_cast<Real>(1.5) / Limits::epsilon());

  // x = mantissa * 2^binary, with a mantissa within a factor of the root of 2 of 1.
  const auto least = hn::BitCast(bits, hn::Set(d, std::numbers::sqrt2_v<Real> / 2));
  const auto shifted = hn::Add(hn::BitCast(bits, x), hn::Sub(hn::BitCast(bits, one), least));
  const auto biased = hn::ShiftRight<mantissa_bits>(shifted);
  const auto binary = hn::Sub(hn::BitCast(d, hn::Add(hn::BitCast(bits, rounder), biased)),
                              hn::Add(rounder, hn::Set(d, Limits::max_exponent - 1)));
  const auto mantissa =
      hn::BitCast(d, hn::Add(hn::Sub(shifted, hn::ShiftLeft<mantissa_bits>(biased)), least));

  const auto s = hn::Div(hn::Sub(mantissa, one), hn::Add(mantissa, one));
  const auto series = polynomial(d, hn::Mul(s, s), log2_series<Real>);
  const auto fraction = hn::MulAdd(hn::Mul(s, hn::Set(d, -exponent.value)), series,
                                   hn::Mul(binary, hn::Set(d, -exponent.low)));
  const auto exact = hn::Mul(binary, hn::Set(d, -exponent.high));
  const auto rounded = hn::Add(hn::Add(exact, fraction), rounder);
  const auto whole = hn::Sub(rounded, rounder);
  const auto result = polynomial(d, hn::Add(hn::Sub(exact, whole), fraction), exp2_series<Real>);
  const auto scaled =
      hn::Add(hn::BitCast(bits, result), hn::ShiftLeft<mantissa_bits>(hn::BitCast(bits, rounded)));
  return hn::IfThenElseZero(hn::Gt(whole, hn::Set(d, Limits::min_exponent)),
                            hn::BitCast(d, scaled));
}

/// The weight at the squared distance x, which is normal and above 0. Infinity gives 0.
template <class D>
HWY_INLINE hn::Vec<D> inverse_power(D d, hn::Vec<D> x, const Exponent<hn::TFromD<D>>& exponent) {
  if (exponent.halves == 2) return hn::Div(hn::Set(d, 1), x);
  if (exponent.halves > 0) return whole_power(d, x, exponent.halves);
  return hn::IfThenElseZero(hn::Le(x, hn::Set(d, std::numeric_limits<hn::TFromD<D>>::max())),
                            exponent.halves == 0 ? hn::Set(d, 1) : real_power(d, x, exponent));
}

/// On a sphere whose diameter is 1, the squared arc over a squared chord, which is the haversine of
/// the angle. `terms` comes from arc_terms.
template <class D>
HWY_INLINE hn::Vec<D> squared_arc(D d, hn::Vec<D> squared_chord, std::size_t terms) {
  if (terms > 0) return hn::Mul(squared_chord, polynomial(d, squared_chord, arc_series, terms));
  // The series converges fast enough once the angle is halved twice.
  const auto one = hn::Set(d, 1);
  const auto half = hn::Set(d, 0.5);
  const auto cosine = hn::Sqrt(hn::Max(hn::Sub(one, squared_chord), hn::Zero(d)));
  const auto squared_cosine = hn::MulAdd(cosine, half, half);
  const auto sixteen_times = hn::Div(
      squared_chord, hn::Mul(squared_cosine, hn::MulAdd(hn::Sqrt(squared_cosine), half, half)));
  constexpr std::size_t needed = arc_terms<hn::TFromD<D>>(0.1465);
  return hn::Mul(sixteen_times,
                 polynomial(d, hn::Mul(sixteen_times, hn::Set(d, 0.0625)), arc_series, needed));
}

}  // namespace idwgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
