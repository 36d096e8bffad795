// The vector layer for AVX2 with FMA and F16C. portable.h says what each primitive does.
#pragma once

#include "intrinsics.h"

#define LANES 8
#define REGISTERS 16
#define HAS_FMA 1

#include "lane_masks.h"
#include "partial.h"

INLINE vi32 vi32_select(vmask mask, vi32 yes, vi32 no) {
  return (vi32)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)mask);
}

INLINE bool vmask_any(vmask mask) { return _mm256_movemask_ps((__m256)mask); }

INLINE vi32 vi32_load(const void* from, size_t count) {
  if (count == LANES) return (vi32)_mm256_loadu_si256(from);
  return (vi32)_mm256_maskload_epi32(from, (__m256i)((vi32){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)count));
}

// Masked stores are slow on AMD processors. A copy of this in every loop's tail would double the code.
OUTLINED void store_part(void* to, vi32 x, size_t size) {
  store_up_to_16(to, (bytes16)_mm256_castsi256_si128((__m256i)x), size);
  if (size > 16) store_up_to_16((char*)to + 16, (bytes16)_mm256_extracti128_si256((__m256i)x, 1), size - 16);
}

// `size` is at most `whole`, which is a constant.
INLINE void store_low_bytes(void* to, __m128i x, size_t size, size_t whole) {
  if (size == whole) {
    memcpy(to, &x, whole);
  } else {
    store_part(to, (vi32)_mm256_castsi128_si256(x), size);
  }
}

INLINE void bytes_store(void* to, vi32 x, size_t size) {
  if (size == VECTOR_BYTES) {
    _mm256_storeu_si256(to, (__m256i)x);
  } else {
    store_part(to, x, size);
  }
}

INLINE void vi32_store(void* to, vi32 x, size_t count) { bytes_store(to, x, 4 * count); }

INLINE vi32 vi32_load_u16(const void* from, size_t count) {
  return (vi32)_mm256_cvtepu16_epi32((__m128i)load_up_to_16(from, 2 * count));
}

INLINE __m128i load_low_bytes(const void* from, size_t count) {
  return count == LANES ? _mm_loadl_epi64(from) : _mm_cvtsi64_si128((int64_t)load_up_to_8(from, count));
}

INLINE vi32 vi32_load_i8(const void* from, size_t count) {
  return (vi32)_mm256_cvtepi8_epi32(load_low_bytes(from, count));
}

INLINE vi32 vi32_load_u8(const void* from, size_t count) {
  return (vi32)_mm256_cvtepu8_epi32(load_low_bytes(from, count));
}

INLINE vi32 vi32_load_i8_pairs(const void* from) { return (vi32)_mm256_cvtepi8_epi16(_mm_loadu_si128(from)); }

INLINE void vi32_store_16(void* to, vi32 x, size_t count) {
  const __m256i halves = _mm256_shuffle_epi8((__m256i)x, _mm256_set1_epi64x(0x0D0C090805040100));
  store_low_bytes(to, _mm256_castsi256_si128(_mm256_permute4x64_epi64(halves, 0x08)), 2 * count, 16);
}

INLINE void vi32_store_8(void* to, vi32 x, size_t count) {
  const __m256i halves = _mm256_shuffle_epi8((__m256i)x, _mm256_set1_epi32(0x0C080400));
  const __m128i bytes =
      _mm_unpacklo_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
  store_low_bytes(to, bytes, count, 8);
}

INLINE vf32 vf32_load_f16(const void* from, size_t count) {
  return _mm256_cvtph_ps((__m128i)load_up_to_16(from, 2 * count));
}

INLINE void vf32_store_f16(void* to, vf32 x, size_t count) {
  __m128i halves = _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
  __asm__("" : "+x"(halves));  // Converting straight into memory is slower on AMD processors.
  store_low_bytes(to, halves, 2 * count, 16);
}

INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vf32 vf32_min(vf32 a, vf32 b) { return _mm256_min_ps(a, b); }
INLINE vf32 vf32_max(vf32 a, vf32 b) { return _mm256_max_ps(a, b); }
INLINE vi32 vi32_min(vi32 a, vi32 b) { return (vi32)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE vi32 vi32_max(vi32 a, vi32 b) { return (vi32)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE vf32 vf32_sqrt(vf32 x) { return _mm256_sqrt_ps(x); }
#define HAS_ROOT_ESTIMATE 1
INLINE vf32 vf32_estimate_reciprocal_root(vf32 x) { return _mm256_rsqrt_ps(x); }
INLINE vf32 vf32_spoil(vf32 x, vf32 a, vf32 b) { return _mm256_or_ps(x, _mm256_cmp_ps(a, b, _CMP_UNORD_Q)); }
INLINE vf32 vf32_round(vf32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
INLINE vf32 vf32_floor(vf32 x) { return _mm256_floor_ps(x); }
INLINE vf32 vf32_ceil(vf32 x) { return _mm256_ceil_ps(x); }
INLINE vi32 vi32_from_f32(vf32 x) { return (vi32)_mm256_cvtps_epi32(x); }

INLINE vi32 vi32_pack_i8(const vi32 x[4], int32_t offset) {
  const __m256i offsets = _mm256_set1_epi16((int16_t)offset);
  const __m256i low = _mm256_adds_epi16(_mm256_packs_epi32((__m256i)x[0], (__m256i)x[1]), offsets);
  const __m256i high = _mm256_adds_epi16(_mm256_packs_epi32((__m256i)x[2], (__m256i)x[3]), offsets);
  const __m256i bytes = _mm256_packs_epi16(low, high);
  return (vi32)_mm256_permutevar8x32_epi32(bytes, (__m256i)(vi32){0, 4, 1, 5, 2, 6, 3, 7});
}

INLINE vi32 vi32_unpack_quarter(vi32 x, int quarter) {
  const vu32 bytes = (vu32){0, 1, 2, 3, 0, 1, 2, 3} + (0x80808000 + 4 * quarter);
  return (vi32)_mm256_shuffle_epi8((__m256i)x, (__m256i)bytes);
}

INLINE vi32 vi32_pack_quarters(const vi32 x[4]) {
  return (vi32)_mm256_packus_epi16(_mm256_packs_epi32((__m256i)x[0], (__m256i)x[1]),
                                   _mm256_packs_epi32((__m256i)x[2], (__m256i)x[3]));
}

INLINE vi32 vi32_swap_lanes(vi32 x, int distance) {
  if (distance == 1) return (vi32)_mm256_shuffle_epi32((__m256i)x, 0xB1);
  if (distance == 2) return (vi32)_mm256_shuffle_epi32((__m256i)x, 0x4E);
  return (vi32)_mm256_permute2x128_si256((__m256i)x, (__m256i)x, 1);
}

INLINE vi32 vi32_dot2(vi32 sum, vi32 a, vi32 b) {
  return (vi32)((vu32)sum + (vu32)_mm256_madd_epi16((__m256i)a, (__m256i)b));
}

// Even and odd bytes go separately, because the instruction that multiplies bytes saturates.
#define DOT4_OFFSET 128
INLINE vi32 vi32_dot4(vi32 sum, vi32 a, vi32 b) {
  sum = vi32_dot2(sum, a & 0x00FF00FF, (vi32)_mm256_srai_epi16(_mm256_slli_epi16((__m256i)b, 8), 8));
  return vi32_dot2(sum, (vi32)_mm256_srli_epi16((__m256i)a, 8), (vi32)_mm256_srai_epi16((__m256i)b, 8));
}

#define HAS_BYTE_DOT 0

#define NIBBLE_BIAS 8
INLINE vi32 vi32_low_nibbles(vi32 x) {
  const __m256i values =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(-8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7));
  return (vi32)_mm256_shuffle_epi8(values, (__m256i)(x & 0x0F0F0F0F));
}

INLINE vi32 vi32_high_nibbles(vi32 x) { return vi32_low_nibbles(x >> 4); }

#define HAS_SHORT_SUMS 1
INLINE vi32 vi32_dot4_short(vi32 sum, vi32 a, vi32 b) {
  // In C, gcc would regroup these additions, and copy each sum between its two types.
  __asm__("vpaddw %1, %0, %0" : "+v"(sum) : "v"(_mm256_maddubs_epi16((__m256i)a, (__m256i)b)));
  return sum;
}

// Takes each byte from `yes` where that of `signs` is negative. gcc would put a comparison before the
// intrinsic.
INLINE __m256i blend_bytes(__m256i no, __m256i yes, __m256i signs) {
  __m256i x;
  __asm__("vpblendvb %3, %2, %1, %0" : "=x"(x) : "x"(no), "xm"(yes), "x"(signs));
  return x;
}

struct byte_table {
  __m128i rows[16];
};

// A shuffle gives 0 for a negative index, so each of these four forms of an index is answered in only some
// quarters of the table: in the first two, the last two, the outer two, and the first. The entries that they
// read are combined so that all but the right quarter's cancel. Blends then choose among its four rows.
INLINE vi32 lookup_bytes(const struct byte_table* table, vi32 indices) {
  const __m256i x = (__m256i)indices, quarter = _mm256_set1_epi8(64);
  const __m256i forms[4] = {x, x ^ _mm256_set1_epi8(-128), _mm256_add_epi8(x, quarter),
                            _mm256_adds_epu8(x, quarter)};
  __m256i rows[4] = {{0}};
#pragma GCC unroll 4
  for (int row = 0; row < 4; row++) {
    const __m128i* t = table->rows + row;
    const __m128i entries[4] = {t[4], t[8], t[8] ^ t[12], t[0] ^ t[4] ^ t[8] ^ t[12]};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
      rows[row] ^= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries[k]), forms[k]);
      __asm__("" : "+x"(rows[row]));  // gcc would regroup these, and run out of registers.
    }
  }
  const __m256i is_late = _mm256_slli_epi16(x, 2), is_odd = _mm256_add_epi8(is_late, is_late);
  return (vi32)blend_bytes(blend_bytes(rows[0], rows[1], is_odd), blend_bytes(rows[2], rows[3], is_odd),
                           is_late);
}

INLINE vi32 bytes_load(const void* from, size_t size) {
  if (size == VECTOR_BYTES) return vi32_load(from, LANES);
  const bytes16 high = size > 16 ? load_up_to_16((const char*)from + 16, size - 16) : (bytes16){0};
  return (vi32)_mm256_set_m128i((__m128i)high, (__m128i)load_up_to_16(from, size));
}

INLINE vi32 bytes_min(vi32 a, vi32 b, bool is_signed) {
  return (vi32)(is_signed ? _mm256_min_epi8((__m256i)a, (__m256i)b)
                          : _mm256_min_epu8((__m256i)a, (__m256i)b));
}

INLINE vi32 bytes_max(vi32 a, vi32 b, bool is_signed) {
  return (vi32)(is_signed ? _mm256_max_epi8((__m256i)a, (__m256i)b)
                          : _mm256_max_epu8((__m256i)a, (__m256i)b));
}

INLINE vi32 shorts_max(vi32 a, vi32 b) { return (vi32)_mm256_max_epi16((__m256i)a, (__m256i)b); }

INLINE vblock block_pick(vblock x, vblock indices) {
  return (vblock)_mm_shuffle_epi8((__m128i)x, (__m128i)indices);
}

#define HAS_BYTE_SHUFFLE 1
INLINE vi32 blocks_pick(vi32 x, vi32 indices) {
  return (vi32)_mm256_shuffle_epi8((__m256i)x, (__m256i)indices);
}

INLINE vi32 bytes_if_less(vi32 a, vi32 b, vi32 yes, vi32 no) {
  return (vi32)blend_bytes((__m256i)no, (__m256i)yes, _mm256_cmpgt_epi8((__m256i)b, (__m256i)a));
}

INLINE vi32 blocks_load(const char* from, size_t stride) {
  return (vi32)_mm256_loadu2_m128i((const void*)(from + stride), (const void*)from);
}

INLINE vi32 blocks_splat(const char* from) {
  return (vi32)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void*)from));
}

INLINE vi32 blocks_interleave(vi32 a, vi32 b, size_t size, bool upper_half) {
  const __m256i x = (__m256i)a, y = (__m256i)b;
  if (size == 1) return (vi32)(upper_half ? _mm256_unpackhi_epi8(x, y) : _mm256_unpacklo_epi8(x, y));
  if (size == 2) return (vi32)(upper_half ? _mm256_unpackhi_epi16(x, y) : _mm256_unpacklo_epi16(x, y));
  return (vi32)(upper_half ? _mm256_unpackhi_epi32(x, y) : _mm256_unpacklo_epi32(x, y));
}
