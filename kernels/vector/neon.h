// The vector layer for 64-bit ARM, with or without the dot product extension. portable.h says what each
// primitive does.
#pragma once

#include <arm_neon.h>

#define LANES 4
#define REGISTERS 32
#define HAS_FMA 1

#include "lane_masks.h"
#include "partial.h"

INLINE vi32 vi32_select(vmask mask, vi32 yes, vi32 no) {
  return (vi32)vbslq_s32((uint32x4_t)mask, (int32x4_t)yes, (int32x4_t)no);
}

INLINE bool vmask_any(vmask mask) { return vmaxvq_u32((uint32x4_t)mask); }

INLINE vi32 vi32_load(const void* from, size_t count) { return (vi32)load_up_to_16(from, 4 * count); }
INLINE void vi32_store(void* to, vi32 x, size_t count) { store_up_to_16(to, (bytes16)x, 4 * count); }

INLINE vi32 vi32_load_u16(const void* from, size_t count) {
  return (vi32)vmovl_u16(vcreate_u16(load_up_to_8(from, 2 * count)));
}

INLINE vi32 vi32_load_i8(const void* from, size_t count) {
  return (vi32)vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(load_up_to_8(from, count)))));
}

INLINE vi32 vi32_load_u8(const void* from, size_t count) {
  return (vi32)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(load_up_to_8(from, count)))));
}

INLINE vi32 vi32_load_i8_pairs(const void* from) { return (vi32)vmovl_s8(vld1_s8(from)); }

INLINE void vi32_store_16(void* to, vi32 x, size_t count) {
  store_up_to_8(to, vget_lane_u64((uint64x1_t)vmovn_s32((int32x4_t)x), 0), 2 * count);
}

INLINE void vi32_store_8(void* to, vi32 x, size_t count) {
  const uint8x8_t bytes = vqtbl1_u8((uint8x16_t)x, vcreate_u8(0x0C080400));
  store_up_to_8(to, vget_lane_u32((uint32x2_t)bytes, 0), count);
}

INLINE vf32 vf32_load_f16(const void* from, size_t count) {
  return (vf32)vcvt_f32_f16(vcreate_f16(load_up_to_8(from, 2 * count)));
}

INLINE void vf32_store_f16(void* to, vf32 x, size_t count) {
  store_up_to_8(to, vget_lane_u64(vreinterpret_u64_f16(vcvt_f16_f32((float32x4_t)x)), 0), 2 * count);
}

INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c) { return vfmaq_f32(c, a, b); }
INLINE vf32 vf32_min(vf32 a, vf32 b) { return vminq_f32(a, b); }
INLINE vf32 vf32_max(vf32 a, vf32 b) { return vmaxq_f32(a, b); }
INLINE vi32 vi32_min(vi32 a, vi32 b) { return vminq_s32(a, b); }
INLINE vi32 vi32_max(vi32 a, vi32 b) { return vmaxq_s32(a, b); }
INLINE vf32 vf32_sqrt(vf32 x) { return vsqrtq_f32(x); }
#define HAS_ROOT_ESTIMATE 0
INLINE vf32 vf32_spoil(vf32 x, vf32 a, vf32 b) { return (vf32)((vi32)x | (a != a) | (b != b)); }
INLINE vf32 vf32_round(vf32 x) { return vrndnq_f32(x); }
INLINE vf32 vf32_floor(vf32 x) { return vrndmq_f32(x); }
INLINE vf32 vf32_ceil(vf32 x) { return vrndpq_f32(x); }
INLINE vi32 vi32_from_f32(vf32 x) { return vcvtnq_s32_f32(x); }

INLINE vi32 vi32_pack_i8(const vi32 x[4], int32_t offset) {
  const int16x8_t offsets = vdupq_n_s16((int16_t)offset);
  const int16x8_t low = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(x[0]), x[1]), offsets);
  const int16x8_t high = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(x[2]), x[3]), offsets);
  return (vi32)vqmovn_high_s16(vqmovn_s16(low), high);
}

INLINE vi32 vi32_unpack_quarter(vi32 x, int quarter) {
  return (vi32)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)((vu32){0, 1, 2, 3} + (0x80808000 + 4 * quarter)));
}

INLINE vi32 vi32_pack_quarters(const vi32 x[4]) {
  return (vi32)vqmovun_high_s16(vqmovun_s16(vqmovn_high_s32(vqmovn_s32(x[0]), x[1])),
                                vqmovn_high_s32(vqmovn_s32(x[2]), x[3]));
}

INLINE vi32 vi32_swap_lanes(vi32 x, int distance) {
  return distance == 1 ? vrev64q_s32(x) : vextq_s32(x, x, 2);
}

INLINE vi32 vi32_dot2(vi32 sum, vi32 a, vi32 b) {
  const int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
  const int32x4_t high = vmull_high_s16((int16x8_t)a, (int16x8_t)b);
  return (vi32)((vu32)sum + (vu32)vpaddq_s32(low, high));
}

#define DOT4_OFFSET 0
INLINE vi32 vi32_dot4(vi32 sum, vi32 a, vi32 b) {
#ifdef __ARM_FEATURE_DOTPROD
  return vdotq_s32(sum, (int8x16_t)a, (int8x16_t)b);
#else
  const int16x8_t low = vmull_s8(vget_low_s8((int8x16_t)a), vget_low_s8((int8x16_t)b));
  const int16x8_t high = vmull_high_s8((int8x16_t)a, (int8x16_t)b);
  return (vi32)((vu32)sum + (vu32)vpaddq_s32(vpaddlq_s16(low), vpaddlq_s16(high)));
#endif
}

#ifdef __ARM_FEATURE_DOTPROD
#define HAS_BYTE_DOT 1
#else
#define HAS_BYTE_DOT 0
#endif

INLINE vi32 vi32_low_nibbles(vi32 x) { return (vi32)vshrq_n_s8(vshlq_n_s8((int8x16_t)x, 4), 4); }
INLINE vi32 vi32_high_nibbles(vi32 x) { return (vi32)vshrq_n_s8((int8x16_t)x, 4); }

struct byte_table {
  uint8x16x4_t quarters[4];
};

// An index beyond a quarter leaves its byte as it was.
INLINE vi32 lookup_bytes(const struct byte_table* table, vi32 indices) {
  uint8x16_t x = vqtbl4q_u8(table->quarters[0], (uint8x16_t)indices);
  x = vqtbx4q_u8(x, table->quarters[1], (uint8x16_t)indices ^ 0x40);
  x = vqtbx4q_u8(x, table->quarters[2], (uint8x16_t)indices ^ 0x80);
  return (vi32)vqtbx4q_u8(x, table->quarters[3], (uint8x16_t)indices ^ 0xC0);
}

INLINE vi32 bytes_load(const void* from, size_t size) { return (vi32)load_up_to_16(from, size); }
INLINE void bytes_store(void* to, vi32 x, size_t size) { store_up_to_16(to, (bytes16)x, size); }

INLINE vi32 bytes_min(vi32 a, vi32 b, bool is_signed) {
  return is_signed ? (vi32)vminq_s8((int8x16_t)a, (int8x16_t)b)
                   : (vi32)vminq_u8((uint8x16_t)a, (uint8x16_t)b);
}

INLINE vi32 bytes_max(vi32 a, vi32 b, bool is_signed) {
  return is_signed ? (vi32)vmaxq_s8((int8x16_t)a, (int8x16_t)b)
                   : (vi32)vmaxq_u8((uint8x16_t)a, (uint8x16_t)b);
}

INLINE vi32 shorts_max(vi32 a, vi32 b) { return (vi32)vmaxq_s16((int16x8_t)a, (int16x8_t)b); }

INLINE vblock block_pick(vblock x, vblock indices) { return vqtbl1q_u8(x, indices); }

#define HAS_BYTE_SHUFFLE 1
INLINE vi32 blocks_pick(vi32 x, vi32 indices) { return (vi32)block_pick((vblock)x, (vblock)indices); }

INLINE vi32 bytes_if_less(vi32 a, vi32 b, vi32 yes, vi32 no) {
  return (vi32)vbslq_u8(vcltq_s8((int8x16_t)a, (int8x16_t)b), (uint8x16_t)yes, (uint8x16_t)no);
}

INLINE vi32 blocks_load(const char* from, UNUSED size_t stride) { return vi32_load(from, LANES); }

INLINE vi32 blocks_splat(const char* from) { return vi32_load(from, LANES); }

INLINE vi32 blocks_interleave(vi32 a, vi32 b, size_t size, bool upper_half) {
  if (size == 1) return (vi32)vzipq_u8((uint8x16_t)a, (uint8x16_t)b).val[upper_half];
  if (size == 2) return (vi32)vzipq_u16((uint16x8_t)a, (uint16x8_t)b).val[upper_half];
  return vzipq_s32(a, b).val[upper_half];
}
