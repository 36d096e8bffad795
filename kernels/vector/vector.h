// The vector layer: one instruction set's primitives (see portable.h), and what follows from them.
#pragma once

#include <math.h>

#include ISA_HEADER

INLINE vf32 vf32_load(const void* from, size_t count) { return (vf32)vi32_load(from, count); }
INLINE void vf32_store(void* to, vf32 x, size_t count) { vi32_store(to, (vi32)x, count); }

INLINE vf32 vf32_select(vmask mask, vf32 yes, vf32 no) {
  return (vf32)vi32_select(mask, (vi32)yes, (vi32)no);
}
INLINE vmask vf32_is_nan(vf32 x) { return vf32_ne(x, x); }

// 0, 1, 2, ...
INLINE vi32 vi32_iota(void) {
  static const int32_t indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return vi32_load(indices, LANES);
}

INLINE vmask vmask_first(size_t count) { return vi32_lt(vi32_iota(), vi32_splat((int32_t)count)); }

INLINE vf32 vf32_from_i32(vi32 x) { return __builtin_convertvector(x, vf32); }
INLINE vmask vf32_has_sign(vf32 x) { return vi32_lt((vi32)x, vi32_splat(0)); }
INLINE vi32 vf32_sign_bit(vf32 x) { return (vi32)x & INT32_MIN; }
INLINE vf32 vf32_abs(vf32 x) { return (vf32)((vi32)x & INT32_MAX); }
INLINE vf32 vf32_copysign(vf32 x, vf32 sign) { return (vf32)((vi32)vf32_abs(x) | vf32_sign_bit(sign)); }

// NaN stays NaN.
INLINE vf32 vf32_clamp(vf32 x, vf32 low, vf32 high) { return vf32_min(high, vf32_max(low, x)); }
INLINE vi32 vi32_clamp(vi32 x, vi32 low, vi32 high) { return vi32_min(high, vi32_max(low, x)); }

// NaN if either operand is, and `b` if they are equal.
#ifdef __x86_64__
INLINE vf32 vf32_minimum(vf32 a, vf32 b) { return vf32_select(vf32_is_nan(a), a, vf32_min(a, b)); }
INLINE vf32 vf32_maximum(vf32 a, vf32 b) { return vf32_select(vf32_is_nan(a), a, vf32_max(a, b)); }
#else
INLINE vf32 vf32_minimum(vf32 a, vf32 b) { return vf32_select(vf32_lt(a, b) | vf32_is_nan(a), a, b); }
INLINE vf32 vf32_maximum(vf32 a, vf32 b) { return vf32_select(vf32_lt(b, a) | vf32_is_nan(a), a, b); }
#endif

INLINE vf32 vf32_add(vf32 a, vf32 b) { return a + b; }
INLINE vi32 vi32_add(vi32 a, vi32 b) { return (vi32)((vu32)a + (vu32)b); }  // wraps

INLINE vi32 vi32_abs(vi32 x) { return vi32_max(x, (vi32)(-(vu32)x)); }  // INT32_MIN stays

#ifndef HAS_EXPONENT_INSTRUCTIONS
// x * 2^exponent, for an integral exponent from -252 to 254. In two steps, so that each factor is normal.
INLINE vf32 vf32_scale(vf32 x, vf32 exponent) {
  const vi32 whole = vi32_from_f32(exponent);
  const vu32 half = (vu32)(whole >> 1);
  return x * (vf32)((half + 127) << 23) * (vf32)(((vu32)whole - half + 127) << 23);
}

// The same, cheaper, for an exponent from -180 to 0 and an x near 1. The addition leaves the biased exponent
// of 2^(exponent + 64) in the lowest bits.
INLINE vf32 vf32_scale_down(vf32 x, vf32 exponent) {
  return x * 0x1p-64f * (vf32)((vu32)(exponent + (0x1.8p23f + 127 + 64)) << 23);
}

// Splits an x <= 0 into an exponent for vf32_scale_down and a fraction from 0 to 1, which it returns.
INLINE vf32 vf32_split_fraction(vf32 x, vf32* exponent) {
  x = vf32_max(vf32_splat(-180), x);
  *exponent = vf32_floor(x);
  return x - *exponent;
}
#endif

// Reductions across the lanes. The float extremes are NaN if any lane is.
#define DEFINE_FOLD(name, scalar, vector, combine)                              \
  INLINE scalar name(vector x) {                                                \
    if (LANES > 8) x = combine(x, (vector)vi32_swap_lanes((vi32)x, 8 % LANES)); \
    if (LANES > 4) x = combine(x, (vector)vi32_swap_lanes((vi32)x, 4 % LANES)); \
    x = combine(x, (vector)vi32_swap_lanes((vi32)x, 2));                        \
    return combine(x, (vector)vi32_swap_lanes((vi32)x, 1))[0];                  \
  }

DEFINE_FOLD(vf32_reduce_sum, float, vf32, vf32_add)
DEFINE_FOLD(vf32_reduce_min, float, vf32, vf32_minimum)
DEFINE_FOLD(vf32_reduce_max, float, vf32, vf32_maximum)
DEFINE_FOLD(vi32_reduce_sum, int32_t, vi32, vi32_add)
DEFINE_FOLD(vi32_reduce_min, int32_t, vi32, vi32_min)
DEFINE_FOLD(vi32_reduce_max, int32_t, vi32, vi32_max)

INLINE vf32 vf32_load_bf16(const void* from, size_t count) {
  return (vf32)((vu32)vi32_load_u16(from, count) << 16);
}

// Rounds to nearest, ties to even. The payload of a NaN must not carry into its sign: it does not if the NaN
// was computed from bf16 operands.
INLINE void vf32_store_bf16_result(void* to, vf32 x, size_t count) {
  const vu32 bits = (vu32)x;
  vi32_store_16(to, (vi32)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16), count);
}

// The same for any x.
INLINE void vf32_store_bf16(void* to, vf32 x, size_t count) {
  vf32_store_bf16_result(to, vf32_select(vf32_is_nan(x), vf32_splat(NAN), x), count);
}

// To the nearest int32, ties to even. NaN gives 0.
INLINE vi32 vi32_from_f32_saturating(vf32 x) {
  const vf32 above_min = vf32_select(vf32_is_nan(x), vf32_splat(0), vf32_max(vf32_splat(-0x1p31f), x));
  return vi32_select(vf32_le(vf32_splat(0x1p31f), x), vi32_splat(INT32_MAX), vi32_from_f32(above_min));
}

// An element of 1, 2 or 4 bytes, repeated over a whole vector.
INLINE vi32 splat_element(const void* element, size_t size) {
  const uint32_t word = size == 4   ? *(const uint32_t*)element
                        : size == 2 ? *(const uint16_t*)element * 0x00010001u
                                    : *(const uint8_t*)element * 0x01010101u;
  return vi32_splat((int32_t)word);
}

// sum + a * b, wrapping, for lanes of `a` and `b` that fit in int16. On x86 a whole product is much slower.
INLINE vi32 vi32_add_short_product(vi32 sum, vi32 a, vi32 b) {
#ifdef __x86_64__
  return vi32_dot2(sum, a, b & 0xFFFF);
#else
  return vi32_add(sum, a * b);
#endif
}

// a * (b - c), for lanes of `a` that fit in int16, and of `b` and `c` from 0 to 255.
INLINE vi32 vi32_times_difference(vi32 a, vi32 b, vi32 c) {
#ifdef __x86_64__
  return vi32_dot2(vi32_splat(0), a, (vi32)((vi16)b - (vi16)c));
#else
  return a * (b - c);
#endif
}

#ifndef NIBBLE_BIAS
#define NIBBLE_BIAS 0
#endif

// vi32_dot4 for a `b` whose bytes fit in int4. With HAS_SHORT_SUMS it is cheaper, because it leaves a lane's
// sum as two int16. Those hold SHORT_DOTS such steps from zero, and vi32_add_short_sums then adds them to
// `sum`.
enum { SHORT_DOTS = 8 };
#ifdef HAS_SHORT_SUMS
INLINE vi32 vi32_add_short_sums(vi32 sum, vi32 x) { return vi32_dot2(sum, x, vi32_splat(0x00010001)); }
#else
#define HAS_SHORT_SUMS 0
INLINE vi32 vi32_dot4_short(vi32 sum, vi32 a, vi32 b) { return vi32_dot4(sum, a, b); }
INLINE vi32 vi32_add_short_sums(vi32 sum, vi32 x) { return vi32_add(sum, x); }
#endif
