// The exponential function and its relatives. All of them take any input, NaN and infinities included.
#pragma once

#include "vector.h"

// c[0] + c[1] x + c[2] x^2 + ...
#define POLYNOMIAL(x, ...) \
  vf32_polynomial(x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

INLINE vf32 vf32_polynomial(vf32 x, const float* c, int terms) {
  vf32 sum = vf32_splat(c[terms - 1]);
  _Pragma("GCC unroll 16") for (int i = terms - 2; i >= 0; i--) { sum = vf32_fma(sum, x, vf32_splat(c[i])); }
  return sum;
}

// Splits x into n ln(2) + r with n integral, and returns e^r - 1. |x| must be below 170.
INLINE vf32 reduced_expm1(vf32 x, vf32* n) {
  const vf32 shifter = vf32_splat(0x1.8p23f);  // adding it rounds to an integer
  *n = vf32_fma(x, vf32_splat(0x1.715476p0f), shifter) - shifter;
  // The first part of ln(2) is short enough for its product with n to be exact.
  vf32 r = vf32_fma(*n, vf32_splat(-0x1.62e4p-1f), x);
  r = vf32_fma(*n, vf32_splat(-0x1.7f7d1cp-20f), r);
  return vf32_fma(r * r, POLYNOMIAL(r, 1 / 2.0f, 1 / 6.0f, 1 / 24.0f, 1 / 120.0f, 1 / 720.0f, 1 / 5040.0f),
                  r);
}

INLINE vf32 vf32_exp(vf32 x) {
  vf32 n;
  const vf32 fraction = reduced_expm1(vf32_clamp(x, vf32_splat(-104.5f), vf32_splat(89.0f)), &n) + 1.0f;
  return vf32_scale(fraction, n);
}

// e^x - 1, for x <= 0.
INLINE vf32 vf32_expm1_negative(vf32 x) {
  vf32 n;
  const vf32 fraction = reduced_expm1(vf32_max(vf32_splat(-18.0f), x), &n);
  const vf32 power = vf32_scale(vf32_splat(1), n);
  return vf32_fma(fraction, power, power - 1.0f);
}

INLINE vf32 vf32_tanh(vf32 x) {
  const vf32 e = vf32_expm1_negative(-2.0f * vf32_abs(x));
  return vf32_copysign(e / (e + 2.0f), x);
}
