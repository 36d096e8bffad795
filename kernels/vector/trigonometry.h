// Sine, cosine and the angle of a point. Each takes any input, NaN and infinities included.
#pragma once

#include "exponential.h"

#define PI 3.14159265358979323846

// sin(r), for |r| <= pi/2.
INLINE vf32 reduced_sine(vf32 r) {
  const vf32 square = r * r;
  const vf32 y = r * POLYNOMIAL(square, 1, -0.166666597f, 0.00833306834f, -0.000198096575f, 2.60574257e-06f);
  return vf32_clamp(y, vf32_splat(-1), vf32_splat(1));
}

// The angle within pi/2 of zero that has the same sine as x + quarter_turns * pi/2, for a finite |x| >= 1.
// x is an integer times a power of two, and only 64 bits of 1/(2 pi) bear on its fraction of a turn: those
// before them make whole turns, and those after them less than 2^-40 of one.
static inline float reduce_large_angle(float x, unsigned quarter_turns) {
  static const uint64_t inverse_two_pi[] = {0, 0x28BE60DB9391054A, 0x7F09D5F47D4D3770, 0x36D8A5664F10E410};
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  const unsigned start = (bits >> 23 & 0xFF) - 150 + 64, word = start / 64, shift = start % 64;
  const uint64_t window = inverse_two_pi[word] << shift | inverse_two_pi[word + 1] >> 1 >> (63 - shift);

  uint64_t turn = ((bits & 0x7FFFFF) | 0x800000) * window;  // in units of 2^-64
  turn = (x < 0 ? -turn : turn) + ((uint64_t)quarter_turns << 62);
  if ((turn + (UINT64_C(1) << 62)) >> 63) turn = (UINT64_C(1) << 63) - turn;  // sin(t) = sin(pi - t)
  return (float)((double)(int64_t)turn * (2 * PI * 0x1p-64));
}

// The same for |x| <= 2^14, and a constant 0 or 1 quarter turns.
INLINE vf32 reduce_angle(vf32 x, unsigned quarter_turns) {
  // Adding 1.5 * 2^23 rounds to a count of half turns, whose parity is then the lowest bit.
  const vf32 inverse_pi = vf32_splat((float)(1 / PI)), shifter = vf32_splat(0x1.8p23f);
  const vf32 shifted =
      quarter_turns ? vf32_fma(x, inverse_pi, vf32_splat(0.5f)) + shifter : vf32_fma(x, inverse_pi, shifter);
  const vf32 half_turns = quarter_turns ? shifted - shifter - 0.5f : shifted - shifter;

  // Pi in parts. Each product but the last is exact, or at least not rounded by itself.
#if HAS_FMA
  vf32 r = vf32_fma(half_turns, vf32_splat(-(float)PI), x);
  r = vf32_fma(half_turns, vf32_splat((float)((float)PI - PI)), r);
#else
  vf32 r = vf32_fma(half_turns, vf32_splat(-0x1.92p1f), x);
  r = vf32_fma(half_turns, vf32_splat(-0x1.fbp-11f), r);
  r = vf32_fma(half_turns, vf32_splat(-0x1.5110b4p-21f), r);
#endif
  return (vf32)((vu32)r ^ (vu32)shifted << 31);
}

// sin(x + quarter_turns * pi/2).
INLINE vf32 shifted_sine(vf32 x, unsigned quarter_turns) {
  vf32 r = reduce_angle(x, quarter_turns);
  if (__builtin_expect(vmask_any(vf32_lt(vf32_splat(0x1p14f), vf32_abs(x))), 0)) {
    float inputs[LANES], angles[LANES];
    vf32_store(inputs, x, LANES);
    vf32_store(angles, r, LANES);
    for (int lane = 0; lane < LANES; lane++) {
      const float size = fabsf(inputs[lane]);
      if (size > 0x1p14f && size < INFINITY) angles[lane] = reduce_large_angle(inputs[lane], quarter_turns);
    }
    r = vf32_load(angles, LANES);
  }
  return reduced_sine(r);
}

INLINE vf32 vf32_atan2(vf32 y, vf32 x) {
  const vf32 height = vf32_abs(y), width = vf32_abs(x);
  const vmask steep = vf32_lt(width, height);
  vf32 slope = vf32_select(steep, width, height) / vf32_select(steep, height, width);
  // Two zeros lie on the x axis, and two infinities on a diagonal.
  const vf32 tie = vf32_select(vf32_eq(width, vf32_splat(0)), vf32_splat(0), vf32_splat(1));
  slope = vf32_select(vf32_eq(width, height), tie, slope);

  const vf32 square = slope * slope;
  const vf32 tail = POLYNOMIAL(square, -0.333331525f, 0.199937686f, -0.142110243f, 0.106658928f,
                               -0.0755199343f, 0.0432094261f, -0.0163665209f, 0.00292035984f);
  vf32 angle = vf32_fma(slope * square, tail, slope);
  angle = vf32_select(steep, (float)(PI / 2) - angle, angle);
  angle = vf32_select(vf32_has_sign(x), (float)PI - angle, angle);
  return vf32_copysign(angle, y);
}
