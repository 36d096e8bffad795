// The exponential function and what is built on it. Each takes any input, NaN and infinities included.
// The coefficients here and in the files next to this one are minimax fits.
#pragma once

#include "vector.h"

// c[0] + c[1] x + c[2] x^2 + ...
#define POLYNOMIAL(x, ...) \
  vf32_polynomial(x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

INLINE vf32 vf32_polynomial(vf32 x, const float* c, int terms) {
  vf32 sum = vf32_splat(c[terms - 1]);
#pragma GCC unroll 16
  for (int i = terms - 2; i >= 0; i--) {
    sum = vf32_fma(sum, x, vf32_splat(c[i]));
  }
  return sum;
}

// Adding this to a number below 2^22 pushes out its fraction, and leaves its integer in the lowest bits.
#define ROUNDER 0x1.8p23f

// The integer nearest to x * factor.
INLINE vf32 round_product(vf32 x, float factor) {
  return vf32_fma(x, vf32_splat(factor), vf32_splat(ROUNDER)) - ROUNDER;
}

// The float whose biased exponent is in the lowest bits of `rounded`.
INLINE vf32 power_of_two(vf32 rounded) { return (vf32)((vu32)rounded << 23); }

// ln(2) in two parts. The first is short enough for its product with an exponent to be exact.
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define LOG2_E 0x1.715476p0f

// x = n ln(2) + r, with n integral.
struct reduced {
  vf32 n, r;
  vf32 rounded;  // n + bias + ROUNDER
};

// |x| must be below 170.
INLINE struct reduced reduce_by_ln2(vf32 x, int bias) {
  const vf32 rounded = vf32_fma(x, vf32_splat(LOG2_E), vf32_splat(ROUNDER + bias)),
             n = rounded - (ROUNDER + bias);
  return (struct reduced){n, vf32_fma(n, vf32_splat(-LN2_LOW), vf32_fma(n, vf32_splat(-LN2_HIGH), x)),
                          rounded};
}

INLINE vf32 reduced_exp(vf32 r) {
  return POLYNOMIAL(r, 1, 0.999999702f, 0.499991477f, 0.166676506f, 0.0418981574f, 0.00828948338f);
}

// e^x, for an x that is already clamped to where the result is 0 and infinite.
INLINE vf32 clamped_exp(vf32 x) {
  const struct reduced parts = reduce_by_ln2(x, 2 * 127);
#ifdef HAS_EXPONENT_INSTRUCTIONS
  return vf32_scale(reduced_exp(parts.r), parts.n);
#else
  // Each half of the exponent gives a normal factor.
  const vu32 half = (vu32)parts.rounded << 22 & 0x7F800000;
  return reduced_exp(parts.r) * (vf32)half * (vf32)((vu32)power_of_two(parts.rounded) - half);
#endif
}

INLINE vf32 vf32_exp(vf32 x) { return clamped_exp(vf32_clamp(x, vf32_splat(-104.5f), vf32_splat(89.0f))); }

// The same bits, cheaper, for |x| <= 86, where the result is normal.
INLINE vf32 vf32_exp_moderate(vf32 x) {
#ifdef HAS_EXPONENT_INSTRUCTIONS
  return clamped_exp(x);
#else
  const struct reduced parts = reduce_by_ln2(x, 0);
  return (vf32)((vu32)reduced_exp(parts.r) + (vu32)power_of_two(parts.rounded));
#endif
}

// e^x, for x <= 0.
INLINE vf32 vf32_exp_negative(vf32 x) { return clamped_exp(vf32_max(vf32_splat(-104.5f), x)); }

// The same, cheaper, where x has a rounding error of its own and a subnormal result may be flushed.
INLINE vf32 vf32_exp_flushing(vf32 x) {
  x = vf32_max(vf32_splat(-88), x);
  const struct reduced parts = reduce_by_ln2(x, 127);
  return reduced_exp(vf32_fma(parts.n, vf32_splat(-(LN2_HIGH + LN2_LOW)), x)) * power_of_two(parts.rounded);
}

// 2^f, for f from 0 to 1.
INLINE vf32 reduced_exp2(vf32 f) {
  return POLYNOMIAL(f, 1, 0.693151295f, 0.240164593f, 0.0557995141f, 0.00901748054f, 0.00186695252f);
}

// 2^x, for x <= 0.
INLINE vf32 vf32_exp2_negative(vf32 x) {
  vf32 exponent;
  const vf32 f = vf32_split_fraction(x, &exponent);
  return vf32_scale_down(reduced_exp2(f), exponent);
}

// e^x - 1, for x <= 0. Other lanes get any number.
INLINE vf32 vf32_expm1_negative(vf32 x) {
  x = vf32_max(vf32_splat(-18.0f), x);
  const struct reduced parts = reduce_by_ln2(x, 127);
  // The power shrinks faster than the error of ln(2) in one part grows.
  const vf32 r = vf32_fma(parts.n, vf32_splat(-(LN2_HIGH + LN2_LOW)), x), power = power_of_two(parts.rounded);
  const vf32 tail = POLYNOMIAL(r, 0.49999997f, 0.166665465f, 0.0416674353f, 0.00836625881f, 0.00138706458f);
  return vf32_fma(vf32_fma(r * r, tail, r), power, power - 1.0f);
}

// c / (c + c e^-x), for x from -104.5 to 64. The small c keeps the denominator finite until the quotient has
// underflowed.
INLINE vf32 vf32_sigmoid_moderate(vf32 x) {
  const vf32 c = vf32_splat(0x1p-32f);
  const struct reduced parts = reduce_by_ln2(-x, 127 - 32);
  return c / vf32_fma(reduced_exp(parts.r), power_of_two(parts.rounded), c);
}

INLINE vf32 vf32_sigmoid(vf32 x) {
  return vf32_sigmoid_moderate(vf32_clamp(x, vf32_splat(-104.5f), vf32_splat(64)));
}

// The limit is the least input for which the quotient reaches 1.
INLINE vf32 vf32_tanh(vf32 x) {
  const vf32 limit = vf32_splat(HAS_FMA ? 0x1.02117p3f : 0x1.ffb12cp2f);
  x = vf32_clamp(x, -limit, limit);
  const vf32 square = x * x;
  const vf32 odd = x * POLYNOMIAL(square, 1, 0.133839801f, 0.00349899661f, 2.06612713e-05f, 1.34198332e-08f);
  return odd / POLYNOMIAL(square, 1, 0.46717301f, 0.0258902088f, 0.000329103932f, 7.80473385e-07f);
}

// The smaller of |x| and the limit, which NaN gives too. Integer instructions leave the multipliers free.
INLINE vf32 vf32_abs_up_to(vf32 x, float limit) {
  return (vf32)vi32_min((vi32)vf32_abs(x), (vi32)vf32_splat(limit));
}

// x times the normal distribution function. The eighth root of the area beyond |x| is flat enough for a
// short polynomial, and at the limit that area no longer changes a half. The error is absolute.
INLINE vf32 vf32_gelu(vf32 x) {
  const vf32 root =
      POLYNOMIAL(vf32_abs_up_to(x, 5.75f), 0.917004108f, -0.0914618447f, -0.0318987742f, -0.00074605085f,
                 0.00159572135f, -2.61264195e-05f, -3.84633204e-05f, 3.45770241e-06f);
  const vf32 square = root * root, fourth = square * square;
  const vf32 from_middle = vf32_fma(-fourth, fourth, vf32_splat(0.5f));
  return x * ((vf32)((vi32)from_middle ^ vf32_sign_bit(x)) + 0.5f);
}

// Slower, with a small relative error on the negative tail too: a quantized output may magnify it.
INLINE vf32 vf32_gelu_relative(vf32 x) {
  const vf32 t = 1.0f / vf32_fma(vf32_abs(x), vf32_splat(0.3f), vf32_splat(1));
  const vf32 ratio = POLYNOMIAL(t, 0.119896695f, 0.116295263f, 0.129877284f, 0.023184156f, 0.156520188f,
                                -0.032582406f, -0.0131931426f);
  const vf32 tail = t * ratio * vf32_exp_negative(-0.5f * x * x);
  return x * vf32_select(vf32_has_sign(x), tail, 1.0f - tail);
}

// (1 + tanh(u)) / 2 is 1 / (1 + 2^t), for t = -2u log2(e). At the limits of t, its power is 0 and infinite.
INLINE vf32 vf32_approxgelu(vf32 x) {
  const vf32 t =
      vf32_clamp(x * POLYNOMIAL(x * x, -2.30220819f, -0.102943242f), vf32_splat(-127), vf32_splat(128));
  const vf32 whole = vf32_floor(t);
  return x / vf32_fma(reduced_exp2(t - whole), power_of_two(whole + (ROUNDER + 127)), vf32_splat(1));
}
