// The vector layer for any processor, and the definition of what each primitive does.
#pragma once

#include <math.h>

#define LANES 4       // 32-bit lanes in a vector
#define REGISTERS 16  // vectors that a kernel can keep in registers
#define HAS_FMA 0     // whether vf32_fma rounds once

#include "lane_masks.h"

#define EACH_LANE(count) for (size_t lane = 0; lane < LANES && lane < (count); lane++)

// Masks come from the comparisons in lane_masks.h and combine with &, |, ^ and ~.

INLINE vi32 vi32_select(vmask mask, vi32 yes, vi32 no) { return (mask & yes) | (~mask & no); }
INLINE bool vmask_any(vmask mask) { return ((vu64)mask)[0] | ((vu64)mask)[1]; }

// Memory. `count` is at most LANES. Nothing beyond it is touched, and the other lanes load as zero.

// Elements of 1, 2 or 4 bytes. Part of a vector takes a call, which keeps the tails of loops small.
INLINE vi32 load_lanes(const void* from, size_t size, size_t count) {
  vi32 x = {0};
  EACH_LANE(count) {
    x[lane] = size == 4   ? ((const int32_t*)from)[lane]
              : size == 2 ? ((const uint16_t*)from)[lane]
                          : ((const uint8_t*)from)[lane];
  }
  return x;
}

INLINE void store_lanes(void* to, vi32 x, size_t size, size_t count) {
  EACH_LANE(count) {
    if (size == 4) ((int32_t*)to)[lane] = x[lane];
    if (size == 2) ((uint16_t*)to)[lane] = (uint16_t)x[lane];
    if (size == 1) ((uint8_t*)to)[lane] = (uint8_t)x[lane];
  }
}

OUTLINED vi32 load_part(const void* from, size_t size, size_t count) { return load_lanes(from, size, count); }
OUTLINED void store_part(void* to, vi32 x, size_t size, size_t count) { store_lanes(to, x, size, count); }

INLINE vi32 vi32_load(const void* from, size_t count) {
  if (count != LANES) return load_part(from, 4, count);
  vi32 x;
  memcpy(&x, from, sizeof x);
  return x;
}

INLINE void vi32_store(void* to, vi32 x, size_t count) {
  if (count == LANES) {
    memcpy(to, &x, sizeof x);
  } else {
    store_part(to, x, 4, count);
  }
}

INLINE vi32 vi32_load_u16(const void* from, size_t count) {
  return count == LANES ? load_lanes(from, 2, LANES) : load_part(from, 2, count);
}

INLINE vi32 vi32_load_u8(const void* from, size_t count) {
  return count == LANES ? load_lanes(from, 1, LANES) : load_part(from, 1, count);
}

INLINE vi32 vi32_load_i8(const void* from, size_t count) {
  return (vi32)((vu32)vi32_load_u8(from, count) << 24) >> 24;
}

// A whole vector of int16, from as many int8.
INLINE vi32 vi32_load_i8_pairs(const void* from) {
  typedef int8_t half_vi8 __attribute__((vector_size(sizeof(vi32) / 2)));
  half_vi8 bytes;
  memcpy(&bytes, from, sizeof bytes);
  return (vi32) __builtin_convertvector(bytes, vi16);
}

// These two store the low bits of each lane.
INLINE void vi32_store_16(void* to, vi32 x, size_t count) {
  count == LANES ? store_lanes(to, x, 2, LANES) : store_part(to, x, 2, count);
}

INLINE void vi32_store_8(void* to, vi32 x, size_t count) {
  count == LANES ? store_lanes(to, x, 1, LANES) : store_part(to, x, 1, count);
}

INLINE vf32 vf32_load_f16(const void* from, size_t count) {
  const vu32 bits = (vu32)vi32_load_u16(from, count);
  const vi32 magnitude = (vi32)(bits & 0x7FFF);
  const vi32 normal = (magnitude << 13) + ((127 - 15) << 23);
  const vi32 subnormal = (vi32)(__builtin_convertvector(magnitude, vf32) * 0x1p-24f);
  const vi32 finite = vi32_select(magnitude < 0x0400, subnormal, normal);
  return (vf32)(finite | ((magnitude >= 0x7C00) & 0x7F800000) | (vi32)(bits >> 15 << 31));
}

INLINE void vf32_store_f16(void* to, vf32 x, size_t count) {
  const vu32 magnitude = (vu32)x & 0x7FFFFFFF;
  const vu32 normal = (magnitude - ((127 - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  // The last place of 0.5 is the least fp16 subnormal, so this addition does the rounding.
  const vi32 subnormal = (vi32)((vf32)magnitude + 0.5f) & 0x7FF;
  vi32 bits = vi32_select((vf32)magnitude < 0x1p-14f, subnormal, (vi32)normal);
  bits = vi32_select((vf32)magnitude >= 0x1p16f, vi32_splat(0x7C00), bits);
  bits = vi32_select(x != x, vi32_splat(0x7E00), bits);
  vi32_store_16(to, bits | (vi32)((vu32)x >> 31 << 15), count);
}

// Arithmetic.

INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c) { return a * b + c; }

// A NaN in `b` gives NaN. One in `a` gives NaN or `b`, and equal operands give either.
INLINE vf32 vf32_min(vf32 a, vf32 b) { return (vf32)vi32_select(a < b, (vi32)a, (vi32)b); }
INLINE vf32 vf32_max(vf32 a, vf32 b) { return (vf32)vi32_select(a > b, (vi32)a, (vi32)b); }

INLINE vi32 vi32_min(vi32 a, vi32 b) { return vi32_select(a < b, a, b); }
INLINE vi32 vi32_max(vi32 a, vi32 b) { return vi32_select(a > b, a, b); }

INLINE vf32 vf32_sqrt(vf32 x) {
  EACH_LANE(LANES) x[lane] = sqrtf(x[lane]);
  return x;
}

// Whether there is a vf32_estimate_reciprocal_root, which is within 1.5 * 2^-12 for a positive normal number.
#define HAS_ROOT_ESTIMATE 0

// NaN if `a` or `b` is, and else `x`.
INLINE vf32 vf32_spoil(vf32 x, vf32 a, vf32 b) { return (vf32)((vi32)x | (a != a) | (b != b)); }

// To the nearest integer, ties to even. Adding 2^23 pushes the fraction out of the significand.
INLINE vf32 vf32_round(vf32 x) {
  const vi32 sign = (vi32)x & INT32_MIN;
  const vf32 magnitude = (vf32)((vi32)x ^ sign);
  return (vf32)vi32_select(magnitude < 0x1p23f, (vi32)(magnitude + 0x1p23f - 0x1p23f) | sign, (vi32)x);
}

INLINE vf32 vf32_floor(vf32 x) {
  const vf32 nearest = vf32_round(x);
  return (vf32)vi32_select(nearest > x, (vi32)(nearest - 1.0f), (vi32)nearest);
}

INLINE vf32 vf32_ceil(vf32 x) { return -vf32_floor(-x); }

// To the nearest integer, ties to even. A lane out of range saturates and NaN gives 0, or both give
// INT32_MIN.
INLINE vi32 vi32_from_f32(vf32 x) {
  const vmask in_range = (x >= -0x1p31f) & (x < 0x1p31f);
  return __builtin_convertvector((vf32)vi32_select(in_range, (vi32)vf32_round(x), (vi32)vf32_splat(-0x1p31f)),
                                 vi32);
}

// The lanes of four vectors plus an int8 offset, saturated to int8, as the bytes of one vector.
INLINE vi32 vi32_pack_i8(const vi32 x[4], int32_t offset) {
  int8_t bytes[4 * LANES];
  for (int k = 0; k < 4; k++) {
    vi32_store_8(bytes + k * LANES,
                 vi32_min(vi32_max(x[k], vi32_splat(-128 - offset)), vi32_splat(127 - offset)) + offset,
                 LANES);
  }
  return vi32_load(bytes, LANES);
}

// One of four quarters of a vector's uint8. Which they are is whatever costs the instruction set least.
INLINE vi32 vi32_unpack_quarter(vi32 x, int quarter) { return x >> 8 * quarter & 0xFF; }

// The inverse, with saturation.
INLINE vi32 vi32_pack_quarters(const vi32 x[4]) {
  vu32 bytes = {0};
  for (int k = 0; k < 4; k++)
    bytes |= (vu32)vi32_min(vi32_max(x[k], vi32_splat(0)), vi32_splat(255)) << 8 * k;
  return (vi32)bytes;
}

// Exchanges each lane i with lane i ^ distance, for a constant power of two below LANES.
INLINE vi32 vi32_swap_lanes(vi32 x, int distance) {
  return (vi32){x[distance], x[1 ^ distance], x[2 ^ distance], x[3 ^ distance]};
}

// Adds to each lane of `sum`, wrapping, the two products of the int16 halves of that lane of `a` and `b`.
INLINE vi32 vi32_dot2(vi32 sum, vi32 a, vi32 b) {
  const vi32 low = ((vi32)((vu32)a << 16) >> 16) * ((vi32)((vu32)b << 16) >> 16);
  return (vi32)((vu32)sum + (vu32)low + (vu32)((a >> 16) * (b >> 16)));
}

// The same for the four products of bytes. Those of `b` are int8. Those of `a` are int8 where DOT4_OFFSET
// is 0, and uint8 where it is 128: adding DOT4_OFFSET to an int8 makes it a valid left operand.
#define DOT4_OFFSET 128
INLINE vi32 vi32_dot4(vi32 sum, vi32 a, vi32 b) {
  const vi32 even = (vi32)((vi16)((vu16)a & 0xFF) * ((vi16)((vu16)b << 8) >> 8));
  const vi32 odd = (vi32)((vi16)((vu16)a >> 8) * ((vi16)b >> 8));
  const vi32 low = ((vi32)((vu32)even << 16) >> 16) + ((vi32)((vu32)odd << 16) >> 16);
  return (vi32)((vu32)sum + (vu32)(low + (even >> 16) + (odd >> 16)));
}

// Whether vi32_dot4 is one instruction. Where it is not, two vi32_dot2 of widened operands are faster.
#define HAS_BYTE_DOT 0

// The int4 in the low half of each byte, as an int8. Where NIBBLE_BIAS is 8, it is stored as that much more.
INLINE vi32 vi32_low_nibbles(vi32 x) {
  typedef int8_t vi8 __attribute__((vector_size(sizeof(vi32))));
  return (vi32)((vi8)((vu32)x << 4) >> 4);
}

INLINE vi32 vi32_high_nibbles(vi32 x) {
  typedef int8_t vi8 __attribute__((vector_size(sizeof(vi32))));
  return (vi32)((vi8)x >> 4);
}

// Replaces each byte of a vector with its entry in a table of 256.
struct byte_table {
  uint8_t entries[256];
};

INLINE vi32 lookup_bytes(const struct byte_table* table, vi32 indices) {
  vu32 x = {0};
  for (int shift = 0; shift < 32; shift += 8) {
    EACH_LANE(LANES) x[lane] |= (uint32_t)table->entries[indices[lane] >> shift & 0xFF] << shift;
  }
  return (vi32)x;
}

// A vector as bytes. `size` is at most VECTOR_BYTES, and is to these what `count` is to the loads above.

INLINE vi32 bytes_load(const void* from, size_t size) {
  vi32 x = {0};
  memcpy(&x, from, size);
  return x;
}

INLINE void bytes_store(void* to, vi32 x, size_t size) { memcpy(to, &x, size); }

INLINE vi32 bytes_above(vi32 a, vi32 b, bool is_signed) {
  typedef int8_t vi8 __attribute__((vector_size(VECTOR_BYTES)));
  typedef uint8_t vu8 __attribute__((vector_size(VECTOR_BYTES)));
  return is_signed ? (vi32)((vi8)a > (vi8)b) : (vi32)((vu8)a > (vu8)b);
}

INLINE vi32 bytes_min(vi32 a, vi32 b, bool is_signed) {
  return vi32_select(bytes_above(a, b, is_signed), b, a);
}
INLINE vi32 bytes_max(vi32 a, vi32 b, bool is_signed) {
  return vi32_select(bytes_above(a, b, is_signed), a, b);
}

// A vector as int16.
INLINE vi32 shorts_max(vi32 a, vi32 b) { return vi32_select((vi32)((vi16)a > (vi16)b), a, b); }

// An instruction set that shuffles bytes defines HAS_BYTE_SHUFFLE and two more primitives. blocks_pick is
// block_pick in each block of a vector, and bytes_if_less(a, b, yes, no) is `a < b ? yes : no` on int8.

// Byte i of the result is byte `indices[i]` of `x`. The indices are below 16.
OUTLINED vblock block_pick(vblock x, vblock indices) {
  vblock picked = {0};
  for (int i = 0; i < 16; i++)
    picked[i] = x[indices[i]];
  return picked;
}

// A vector as blocks of 16 bytes, which lie `stride` bytes apart in memory.
INLINE vi32 blocks_load(const char* from, UNUSED size_t stride) { return vi32_load(from, LANES); }

// One block, repeated over a vector.
INLINE vi32 blocks_splat(const char* from) { return blocks_load(from, 0); }

// Within each block, alternates the elements of `size` bytes (1, 2 or 4) from one half of `a` and of `b`.
INLINE vi32 blocks_interleave(vi32 a, vi32 b, size_t size, bool upper_half) {
  vi32 x;
  for (size_t i = 0; i < 8; i += size) {
    memcpy((char*)&x + 2 * i, (const char*)&a + 8 * upper_half + i, size);
    memcpy((char*)&x + 2 * i + size, (const char*)&b + 8 * upper_half + i, size);
  }
  return x;
}
