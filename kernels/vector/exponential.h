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

// The integer nearest to x * factor, which must be below 2^22: the addition pushes out the fraction.
INLINE vf32 round_product(vf32 x, float factor) {
  return vf32_fma(x, vf32_splat(factor), vf32_splat(0x1.8p23f)) - 0x1.8p23f;
}

// ln(2) in two parts. The first is short enough for its product with an exponent to be exact.
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define LOG2_E 0x1.715476p0f

// Splits x into n ln(2) + r with n integral, and returns r. |x| must be below 170.
INLINE vf32 reduce_by_ln2(vf32 x, vf32* n) {
  *n = round_product(x, LOG2_E);
  return vf32_fma(*n, vf32_splat(-LN2_LOW), vf32_fma(*n, vf32_splat(-LN2_HIGH), x));
}

INLINE vf32 reduced_exp(vf32 r) {
  return POLYNOMIAL(r, 1, 0.999999702f, 0.499991477f, 0.166676506f, 0.0418981574f, 0.00828948338f);
}

// At the ends of the clamped range, the result is already 0 and infinite.
INLINE vf32 vf32_exp(vf32 x) {
  vf32 n;
  const vf32 r = reduce_by_ln2(vf32_clamp(x, vf32_splat(-104.5f), vf32_splat(89.0f)), &n);
  return vf32_scale(reduced_exp(r), n);
}

// e^x, for x <= 0.
INLINE vf32 vf32_exp_negative(vf32 x) {
  vf32 n;
  const vf32 r = reduce_by_ln2(vf32_max(vf32_splat(-104.5f), x), &n);
  return vf32_scale_down(reduced_exp(r), n);
}

// How many bits of a result matter: all of an fp32, or only those of an fp16 or bf16.
enum precision { SINGLE, HALF };

// 2^x, for x <= 0.
INLINE vf32 vf32_exp2_negative(vf32 x, enum precision precision) {
  vf32 exponent;
  const vf32 f = vf32_split_fraction(x, &exponent);
  const vf32 power = precision == HALF ? POLYNOMIAL(f, 1, 0.695116818f, 0.227644891f, 0.0770671144f)
                                       : POLYNOMIAL(f, 1, 0.693151295f, 0.240164593f, 0.0557995141f,
                                                    0.00901748054f, 0.00186695252f);
  return vf32_scale_down(power, exponent);
}

// e^x - 1, for x <= 0.
INLINE vf32 vf32_expm1_negative(vf32 x) {
  vf32 n;
  const vf32 r = reduce_by_ln2(vf32_max(vf32_splat(-18.0f), x), &n);
  const vf32 tail = POLYNOMIAL(r, 0.49999997f, 0.166665465f, 0.0416674353f, 0.00836625881f, 0.00138706458f);
  const vf32 power = vf32_scale_down(vf32_splat(1), n);
  return vf32_fma(vf32_fma(r * r, tail, r), power, power - 1.0f);
}

// The exponent is never positive, so nothing overflows and the tail stays accurate down to the subnormals.
INLINE vf32 vf32_sigmoid(vf32 x, enum precision precision) {
  const vf32 e = vf32_exp2_negative(vf32_abs(x) * -LOG2_E, precision);
  const vf32 numerator = vf32_select(vf32_has_sign(x), e, vf32_splat(1));
  return precision == HALF ? vf32_rough_quotient(numerator, e + 1.0f) : numerator / (e + 1.0f);
}

INLINE vf32 vf32_tanh(vf32 x) {
  x = vf32_clamp(x, vf32_splat(-9), vf32_splat(9));
  const vf32 square = x * x;
  const vf32 odd = x * POLYNOMIAL(square, 1, 0.133839801f, 0.00349899661f, 2.06612713e-05f, 1.34198332e-08f);
  const vf32 even = POLYNOMIAL(square, 1, 0.46717301f, 0.0258902088f, 0.000329103932f, 7.80473385e-07f);
  return vf32_clamp(odd / even, vf32_splat(-1), vf32_splat(1));
}

// x times the normal distribution function at x, given the area of the tail beyond |x|.
INLINE vf32 gelu_from_tail(vf32 x, vf32 tail) { return x * vf32_select(vf32_has_sign(x), tail, 1.0f - tail); }

// The tail's logarithm is nearly a parabola, so a short polynomial gives an absolute error below 7e-7.
INLINE vf32 vf32_gelu(vf32 x, enum precision precision) {
  const vf32 log2_tail = POLYNOMIAL(vf32_abs(x), -1, -1.15102279f, -0.459531635f, -0.0522096306f,
                                    0.00722396048f, -0.000491623185f);
  return gelu_from_tail(x, vf32_exp2_negative(log2_tail, precision));
}

// Slower, with a small relative error on the negative tail too: a quantized output may magnify it.
INLINE vf32 vf32_gelu_relative(vf32 x) {
  const vf32 t = 1.0f / vf32_fma(vf32_abs(x), vf32_splat(0.3f), vf32_splat(1));
  const vf32 ratio = POLYNOMIAL(t, 0.119896695f, 0.116295263f, 0.129877284f, 0.023184156f, 0.156520188f,
                                -0.032582406f, -0.0131931426f);
  return gelu_from_tail(x, t * ratio * vf32_exp_negative(-0.5f * x * x));
}

// (1 + tanh(u)) / 2 is sigmoid(2u).
INLINE vf32 vf32_approxgelu(vf32 x, enum precision precision) {
  return x * vf32_sigmoid(x * POLYNOMIAL(x * x, 1.59576912f, 0.0713548163f), precision);
}
