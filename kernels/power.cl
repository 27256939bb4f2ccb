// The weight formula: x to the power of -exponent, for a normal x above 0.
//
// HALVES      Twice the exponent where that is a small whole number, else -1.
// PTX         The device is NVIDIA's. Its compiler guards every division and root, native or not,
//             against arguments that can't occur here, so the bare instructions are asked for.

// Good to one unit in a float's last place, and to 20 bits of a double.
#if DOUBLE
#define ESTIMATE(operation, x, result) \
  asm(operation ".approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x))
#else
#define ESTIMATE(operation, x, result) \
  asm(operation ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x))
#endif
// A ratio of two distances can be infinite, which correcting an estimate would turn into NaN.
#define ESTIMATES (PTX && !(DOUBLE && SCALED))

INLINE lanes reciprocal(lanes x) {
#if ESTIMATES
  real guess;
  ESTIMATE("rcp", x, guess);
  const real e = MAD(-x, guess, (real)1);
  return DOUBLE ? MAD(MAD(e, e, e), guess, guess) : guess;
#else
  return 1 / x;
#endif
}

INLINE lanes reciprocal_root(lanes x) {
#if ESTIMATES
  real guess;
  ESTIMATE("rsqrt", x, guess);
  const real e = MAD(-x * guess, guess, (real)1);
  return DOUBLE ? MAD(MAD(e, LITERAL(0.375), LITERAL(0.5)), e * guess, guess) : guess;
#elif LANES > 1 && !DOUBLE
  // A CPU's root and division share one slow unit. Halving the exponent's bits gives a guess with
  // |1 - x guess^2| < 0.07, which the series of (1 - e)^(-1/2) corrects to 3e-8.
  const lanes guess = as_lanes(0x5f375a86 - (as_lane_bits(x) >> 1));
  const lanes e = MAD(-x * guess, guess, (lanes)1);
  lanes series = 63.0f / 256;
  series = MAD(series, e, (lanes)(35.0f / 128));
  series = MAD(series, e, (lanes)(5.0f / 16));
  series = MAD(series, e, (lanes)(3.0f / 8));
  series = MAD(series, e, (lanes)0.5f);
  return MAD(series, e * guess, guess);
#else
  return rsqrt(x);
#endif
}

#if HALVES < 0
#define LOG_TERMS (DOUBLE ? 10 : 5)
#define EXP_TERMS (DOUBLE ? 13 : 8)
#define LN2 LITERAL(0.693147180559945309417)

// Several times faster than pow(), which must serve every argument, and more exact than
// exp2(log2()): the whole part of the logarithm never shares a rounding with its fraction.
INLINE lanes real_power(lanes x, real exponent) {
  // Adding this rounds to a whole number, which then stands in the lowest bits.
  const lanes rounder = (real)((REAL_BITS)3 << (MANTISSA_BITS - 1));
  const lane_bits above = as_lane_bits(x) - as_lane_bits((lanes)LITERAL(0.707106781186547524));
  const lane_bits binary_exponent_bits = above >> MANTISSA_BITS;
  const lanes binary_exponent = as_lanes(as_lane_bits(rounder) + binary_exponent_bits) - rounder;
  const lanes mantissa = as_lanes(as_lane_bits(x) - (binary_exponent_bits << MANTISSA_BITS));

  // ln m = 2 atanh((m - 1) / (m + 1))
  const lanes s = (mantissa - 1) * reciprocal(mantissa + 1);
  lanes series = 2 / LN2 / (2 * LOG_TERMS - 1);
  UNROLL for (int k = LOG_TERMS - 2; k >= 0; --k) {
    series = MAD(series, s * s, (lanes)(2 / LN2 / (2 * k + 1)));
  }
  const lanes fraction = -exponent * s * series;

  const lanes rounded = MAD((lanes)-exponent, binary_exponent, fraction) + rounder;
  const lanes whole = rounded - rounder;
  // These cancel, so the product must not be rounded on any device.
  const lanes rest = (fma((lanes)-exponent, binary_exponent, -whole) + fraction) * LN2;
  real coefficient = 1;
  UNROLL for (int k = 2; k < EXP_TERMS; ++k) coefficient /= k;
  lanes result = coefficient;
  UNROLL for (int k = EXP_TERMS - 1; k > 0; --k) {
    coefficient *= k;
    result = MAD(result, rest, (lanes)(k <= 2 ? 1 : coefficient));
  }
  const lanes scaled = as_lanes(as_lane_bits(result) + (as_lane_bits(rounded) << MANTISSA_BITS));
  return whole > 2 - EXPONENT_BIAS ? scaled : 0;
}
#endif

INLINE lanes inverse_power(lanes x, real exponent) {
#if HALVES < 0
  return real_power(x, exponent);
#else
  lanes factor = HALVES % 2 ? reciprocal_root(x) : reciprocal(x);
  lanes result = 1;
  UNROLL for (int count = HALVES % 2 ? HALVES : HALVES / 2; count > 0; count /= 2) {
    if (count % 2) result *= factor;
    factor *= factor;
  }
  return result;
#endif
}
