// Functions that take a number's exponent apart: logarithm, roots, power and remainder. Each takes any
// input, and treats zeros, infinities and NaN as C does.
#pragma once

#include "exponential.h"

// Splits a positive normal x into m * 2^exponent with m in [sqrt(1/2), sqrt(2)), and returns m.
INLINE vf32 split_normal(vf32 x, vf32* exponent) {
  const uint32_t root_half = 0x3F3504F3;
  const vu32 bits = (vu32)x - root_half;
  *exponent = vf32_from_i32((vi32)bits >> 23);
  return (vf32)((bits & 0x7FFFFF) + root_half);
}

// The same for a subnormal x too.
INLINE vf32 split_exponent(vf32 x, vf32* exponent) {
  const vmask subnormal = vf32_lt(x, vf32_splat(0x1p-126f));
  const vf32 m = split_normal(vf32_select(subnormal, x * 0x1p23f, x), exponent);
  *exponent -= vf32_select(subnormal, vf32_splat(23), vf32_splat(0));
  return m;
}

INLINE vmask is_positive_finite(vf32 x) {
  return vf32_lt(vf32_splat(0), x) & vf32_lt(x, vf32_splat(INFINITY));
}

INLINE vf32 log_of_parts(vf32 m, vf32 exponent) {
  const vf32 f = m - 1.0f;
  const vf32 tail = POLYNOMIAL(f, -0.499999911f, 0.333339483f, -0.250017822f, 0.199621513f, -0.165701091f,
                               0.149169251f, -0.143093601f, 0.0873943046f);
  const vf32 small = vf32_fma(exponent, vf32_splat(LN2_LOW), f * f * tail) + f;
  return vf32_fma(exponent, vf32_splat(LN2_HIGH), small);
}

// For a positive normal x.
INLINE vf32 vf32_log_normal(vf32 x) {
  vf32 exponent;
  const vf32 m = split_normal(x, &exponent);
  return log_of_parts(m, exponent);
}

INLINE vf32 vf32_log(vf32 x) {
  vf32 exponent;
  const vf32 m = split_exponent(x, &exponent), y = log_of_parts(m, exponent);
  vf32 special = vf32_select(vf32_lt(x, vf32_splat(0)), vf32_splat(NAN), x);
  special = vf32_select(vf32_eq(x, vf32_splat(0)), vf32_splat(-INFINITY), special);
  return vf32_select(is_positive_finite(x), y, special);
}

// For a positive normal x. Two terms of the series of (1 - e)^(-1/2) correct the estimate.
INLINE vf32 vf32_reciprocal_root_normal(vf32 x) {
#if HAS_ROOT_ESTIMATE
  const vf32 r = vf32_estimate_reciprocal_root(x), e = vf32_fma(-(x * r), r, vf32_splat(1));
  return vf32_fma(r * e, vf32_fma(e, vf32_splat(0.375f), vf32_splat(0.5f)), r);
#else
  return 1.0f / vf32_sqrt(x);
#endif
}

INLINE vf32 vf32_reciprocal_root(vf32 x) {
  const vmask is_normal = vf32_le(vf32_splat(0x1p-126f), x) & vf32_lt(x, vf32_splat(INFINITY));
  return vf32_select(is_normal, vf32_reciprocal_root_normal(x), 1.0f / vf32_sqrt(x));
}

// The reciprocal root of an fp16, well enough to round to the same fp16 as the true one, which is never
// within 2.9 epsilons of a tie. One of Newton's steps falls short by up to 1.7 whatever the estimate's error,
// the constant adds 1, and the roundings 1.25 either way. The integer addition halves and negates. For zero
// and infinity it turns x86's default NaN into a positive number, so that the estimate stands.
INLINE vf32 vf32_reciprocal_root_for_fp16(vf32 x) {
#if HAS_ROOT_ESTIMATE
  const vf32 r = vf32_estimate_reciprocal_root(x);
  return r * (vf32)((vu32)vf32_fma(x * r, r, vf32_splat(-(3 + 0x1p-22f))) + 0x7F800000);
#else
  return 1.0f / vf32_sqrt(x);
#endif
}

// The square root of an fp16, well enough to round to the same fp16 as the true root. One of Newton's steps
// falls short by less than any such root lies above a tie, whatever the estimate's error. The tiny terms and
// the minimum, which drops a NaN on x86, matter only for zero and infinity.
INLINE vf32 vf32_root_for_fp16(vf32 x) {
#if HAS_ROOT_ESTIMATE
  const vf32 r = vf32_estimate_reciprocal_root(x + 0x1p-100f) + 0x1p-100f, root = x * r;
  return vf32_fma(vf32_min(vf32_fma(-root, root, x), vf32_splat(64)), r * 0.5f, root);
#else
  return vf32_sqrt(x);
#endif
}

INLINE vf32 vf32_cbrt(vf32 x) {
  vf32 exponent;
  vf32 m = split_exponent(vf32_abs(x), &exponent);
  const vf32 third = round_product(exponent - 1.0f, 1 / 3.0f);
  m = vf32_scale(m, exponent - 3.0f * third);
  vf32 root = POLYNOMIAL(m, 0.678684115f, 0.337801516f, -0.0260677822f);
  for (int newton_step = 0; newton_step < 3; newton_step++) {
    root = vf32_fma(m / (root * root) - root, vf32_splat(1 / 3.0f), root);
  }
  return vf32_select(is_positive_finite(vf32_abs(x)), vf32_copysign(vf32_scale(root, third), x), x);
}

// (m * 2^exponent)^b. The logarithm's error is multiplied by up to 128, so the leading terms of both series
// are in double. The others are too small for their errors to show.
INLINE vf32 pow_of_parts(vf32 m, vf32 exponent, vf32 b) {
  static const float atanh_series[] = {1 / 5.f, 1 / 7.f, 1 / 9.f, 1 / 11.f, 1 / 13.f};
  static const float exp_series[] = {1 / 6.f, 1 / 24.f, 1 / 120.f, 1 / 720.f, 1 / 5040.f, 1 / 40320.f};
  const double ln2 = 0.6931471805599453;
  const vf64 f = __builtin_convertvector(m - 1.0f, vf64), s = f / (f + 2), z = s * s;  // ln(m) = 2 atanh(s)
  const vf32 rough_s = (m - 1.0f) / (m + 1.0f), rough_z = rough_s * rough_s;
  const vf32 high_tail = rough_z * vf32_polynomial(rough_z, atanh_series, 5);
  const vf64 first = s * (2 / ln2), tail = __builtin_convertvector(high_tail, vf64) + 1. / 3;
  const vf64 log2_a = __builtin_convertvector(exponent, vf64) + first + first * tail * z;
  const vf64 log2_y = log2_a * __builtin_convertvector(b, vf64);

  const vf32 rough_tail = vf32_fma(rough_z, high_tail + 1 / 3.f, vf32_splat(1));
  const vf32 rough = vf32_fma(rough_s * (float)(2 / ln2), rough_tail, exponent) * b;
  const vf32 n = round_product(vf32_clamp(rough, vf32_splat(-160), vf32_splat(160)), 1);
  const vf64 r = (log2_y - __builtin_convertvector(n, vf64)) * ln2;
  const vf64 high_terms =
      __builtin_convertvector(vf32_polynomial(__builtin_convertvector(r, vf32), exp_series, 6), vf64);
  const vf64 fraction = (1 + r) + r * r * (0.5 + r * high_terms);
  const vmask out_of_range = vf32_lt(vf32_splat(160), vf32_abs(rough));
  return vf32_scale(vf32_select(out_of_range, vf32_splat(1), __builtin_convertvector(fraction, vf32)), n);
}

INLINE vf32 vf32_pow(vf32 a, vf32 b) {
  const vf32 zero = vf32_splat(0), one = vf32_splat(1), magnitude = vf32_abs(a);
  const vf32 infinity = vf32_splat(INFINITY);
  const bool is_plain = !vmask_any(
      ~(vf32_le(vf32_splat(0x1p-126f), a) & vf32_lt(a, infinity) & vf32_lt(vf32_abs(b), infinity)));
  vf32 exponent, m = split_normal(a, &exponent);
  if (__builtin_expect(!is_plain, false)) m = split_exponent(magnitude, &exponent);
  const vf32 power = pow_of_parts(m, exponent, b);
  if (is_plain) return power;

  const vmask ordinary = is_positive_finite(magnitude);
  const vf32 limit = vf32_select(vf32_eq(a, zero) ^ vf32_lt(b, zero), zero, infinity);
  vf32 y = vf32_select(ordinary, power, limit);
  y = vf32_select(vf32_eq(magnitude, one), one, y);

  const vmask integral = vf32_eq(vf32_round(b), b);
  const vmask odd = integral & vf32_ne(vf32_round(b * 0.5f), b * 0.5f);
  y = vf32_select(odd, vf32_copysign(y, a), y);
  const vmask undefined = (vf32_lt(a, zero) & ordinary & ~integral) | vf32_is_nan(a) | vf32_is_nan(b);
  y = vf32_select(undefined, vf32_splat(NAN), y);
  return vf32_select(vf32_eq(a, one) | vf32_eq(b, zero), one, y);
}

// The exact remainder of a / b, for a >= 0, a finite b > 0 and a quotient of at most 2^24.
INLINE vf32 short_remainder(vf32 a, vf32 b) {
  const vf32 quotient = vf32_floor(a / b);  // one too large, if the division rounded up to an integer
#if HAS_FMA
  const vf32 rest = vf32_fma(-quotient, b, a);
#else
  const vf64 product = __builtin_convertvector(quotient, vf64) * __builtin_convertvector(b, vf64);
  const vf32 rest = __builtin_convertvector(__builtin_convertvector(a, vf64) - product, vf32);
#endif
  return vf32_select(vf32_lt(rest, vf32_splat(0)), rest + b, rest);
}

// Long division, about 22 bits of the quotient at a time. Unlike C's, it gives 0 for b = 0.
INLINE vf32 vf32_fmod(vf32 a, vf32 b) {
  const vmask finite_a = vf32_lt(vf32_abs(a), vf32_splat(INFINITY));
  const vmask ordinary = finite_a & is_positive_finite(vf32_abs(b));
  const vf32 divisor = vf32_select(ordinary, vf32_abs(b), vf32_splat(1));
  vf32 rest = vf32_select(ordinary, vf32_abs(a), vf32_splat(0));
  for (vmask far; far = vf32_lt(divisor * 0x1p23f, rest), vmask_any(far);) {
    vf32 rest_exponent, divisor_exponent;
    split_exponent(rest, &rest_exponent);
    split_exponent(divisor, &divisor_exponent);
    const vf32 shift = vf32_select(far, rest_exponent - divisor_exponent - 22.0f, vf32_splat(0));
    rest = short_remainder(rest, vf32_scale(divisor, vf32_min(shift, vf32_splat(254))));
  }
  const vf32 y = vf32_copysign(short_remainder(rest, divisor), a);

  const vf32 special = vf32_select(finite_a & vf32_eq(b, b), a, vf32_splat(NAN));
  return vf32_select(ordinary, y, vf32_select(vf32_eq(b, vf32_splat(0)), vf32_splat(0), special));
}
