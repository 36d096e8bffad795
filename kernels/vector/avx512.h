// The vector layer for AVX-512 (F, BW, DQ, VL), with or without VNNI and VBMI. portable.h says what each
// primitive does.
#pragma once

#include "intrinsics.h"

#define LANES 16
#define REGISTERS 32
#define HAS_FMA 1

#include "types.h"

typedef __mmask16 vmask;

INLINE vmask vf32_lt(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE vmask vf32_le(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
INLINE vmask vf32_eq(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
INLINE vmask vf32_ne(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_NEQ_UQ); }
INLINE vmask vi32_lt(vi32 a, vi32 b) { return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b); }
INLINE vmask vi32_eq(vi32 a, vi32 b) { return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b); }

INLINE vi32 vi32_select(vmask mask, vi32 yes, vi32 no) {
  return (vi32)_mm512_mask_blend_epi32(mask, (__m512i)no, (__m512i)yes);
}

INLINE bool vmask_any(vmask mask) { return mask != 0; }

// A count that varies takes the masked instruction, which costs less than a branch.
#define KNOWN_FULL(count) (__builtin_constant_p(count) && (count) == LANES)

INLINE vmask first_lanes(size_t count) { return (vmask)_bzhi_u32(0xFFFF, (unsigned)count); }

INLINE __m256i load_words(const void* from, size_t count) {
  return KNOWN_FULL(count) ? _mm256_loadu_si256(from) : _mm256_maskz_loadu_epi16(first_lanes(count), from);
}

INLINE __m128i load_bytes(const void* from, size_t count) {
  return KNOWN_FULL(count) ? _mm_loadu_si128(from) : _mm_maskz_loadu_epi8(first_lanes(count), from);
}

INLINE void store_words(void* to, __m256i words, size_t count) {
  if (KNOWN_FULL(count)) {
    _mm256_storeu_si256(to, words);
  } else {
    _mm256_mask_storeu_epi16(to, first_lanes(count), words);
  }
}

INLINE vi32 vi32_load(const void* from, size_t count) {
  return (vi32)(KNOWN_FULL(count) ? _mm512_loadu_si512(from)
                                  : _mm512_maskz_loadu_epi32(first_lanes(count), from));
}

INLINE void vi32_store(void* to, vi32 x, size_t count) {
  if (KNOWN_FULL(count)) {
    _mm512_storeu_si512(to, (__m512i)x);
  } else {
    _mm512_mask_storeu_epi32(to, first_lanes(count), (__m512i)x);
  }
}

INLINE vi32 vi32_load_u16(const void* from, size_t count) {
  return (vi32)_mm512_cvtepu16_epi32(load_words(from, count));
}

INLINE vi32 vi32_load_i8(const void* from, size_t count) {
  return (vi32)_mm512_cvtepi8_epi32(load_bytes(from, count));
}

INLINE vi32 vi32_load_u8(const void* from, size_t count) {
  return (vi32)_mm512_cvtepu8_epi32(load_bytes(from, count));
}

INLINE vi32 vi32_load_i8_pairs(const void* from) {
  return (vi32)_mm512_cvtepi8_epi16(_mm256_loadu_si256(from));
}

INLINE void vi32_store_16(void* to, vi32 x, size_t count) {
  store_words(to, _mm512_cvtepi32_epi16((__m512i)x), count);
}

INLINE void vi32_store_8(void* to, vi32 x, size_t count) {
  const __m128i bytes = _mm512_cvtepi32_epi8((__m512i)x);
  if (KNOWN_FULL(count)) {
    _mm_storeu_si128(to, bytes);
  } else {
    _mm_mask_storeu_epi8(to, first_lanes(count), bytes);
  }
}

INLINE vf32 vf32_load_f16(const void* from, size_t count) { return _mm512_cvtph_ps(load_words(from, count)); }

INLINE void vf32_store_f16(void* to, vf32 x, size_t count) {
  store_words(to, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT), count);
}

INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vf32 vf32_min(vf32 a, vf32 b) { return _mm512_min_ps(a, b); }
INLINE vf32 vf32_max(vf32 a, vf32 b) { return _mm512_max_ps(a, b); }
INLINE vi32 vi32_min(vi32 a, vi32 b) { return (vi32)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE vi32 vi32_max(vi32 a, vi32 b) { return (vi32)_mm512_max_epi32((__m512i)a, (__m512i)b); }
INLINE vf32 vf32_sqrt(vf32 x) { return _mm512_sqrt_ps(x); }
#define HAS_ROOT_ESTIMATE 1
INLINE vf32 vf32_estimate_reciprocal_root(vf32 x) { return _mm512_rsqrt14_ps(x); }
INLINE vf32 vf32_spoil(vf32 x, vf32 a, vf32 b) {
  return (vf32)vi32_select(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q), vi32_splat(-1), (vi32)x);
}
INLINE vf32 vf32_round(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT); }
INLINE vf32 vf32_floor(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF); }
INLINE vf32 vf32_ceil(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_POS_INF); }
INLINE vi32 vi32_from_f32(vf32 x) { return (vi32)_mm512_cvtps_epi32(x); }

// vector.h derives these for the other instruction sets.
#define HAS_EXPONENT_INSTRUCTIONS 1
INLINE vf32 vf32_scale(vf32 x, vf32 exponent) { return _mm512_scalef_ps(x, exponent); }
INLINE vf32 vf32_scale_down(vf32 x, vf32 exponent) { return _mm512_scalef_ps(x, exponent); }

// vf32_scale_down rounds its exponent down by itself, and takes any size.
INLINE vf32 vf32_split_fraction(vf32 x, vf32* exponent) {
  *exponent = x;
  return _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF);
}

INLINE vi32 vi32_pack_i8(const vi32 x[4], int32_t offset) {
  const __m512i offsets = _mm512_set1_epi16((int16_t)offset);
  const __m512i low = _mm512_adds_epi16(_mm512_packs_epi32((__m512i)x[0], (__m512i)x[1]), offsets);
  const __m512i high = _mm512_adds_epi16(_mm512_packs_epi32((__m512i)x[2], (__m512i)x[3]), offsets);
  const __m512i bytes = _mm512_packs_epi16(low, high);
  return (vi32)_mm512_permutexvar_epi32((__m512i)(vi32){0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15},
                                        bytes);
}

INLINE vi32 vi32_unpack_quarter(vi32 x, int quarter) {
  const vu32 bytes = (vu32){0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3} + (0x80808000 + 4 * quarter);
  return (vi32)_mm512_shuffle_epi8((__m512i)x, (__m512i)bytes);
}

INLINE vi32 vi32_pack_quarters(const vi32 x[4]) {
  return (vi32)_mm512_packus_epi16(_mm512_packs_epi32((__m512i)x[0], (__m512i)x[1]),
                                   _mm512_packs_epi32((__m512i)x[2], (__m512i)x[3]));
}

INLINE vi32 vi32_swap_lanes(vi32 x, int distance) {
  if (distance == 1) return (vi32)_mm512_shuffle_epi32((__m512i)x, 0xB1);
  if (distance == 2) return (vi32)_mm512_shuffle_epi32((__m512i)x, 0x4E);
  if (distance == 4) return (vi32)_mm512_shuffle_i32x4((__m512i)x, (__m512i)x, 0xB1);
  return (vi32)_mm512_shuffle_i32x4((__m512i)x, (__m512i)x, 0x4E);
}

#define DOT4_OFFSET 128

INLINE vi32 vi32_low_nibbles(vi32 x) {
  const __m512i values =
      _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1));
#ifdef __AVX512VBMI__
  return (vi32)_mm512_permutexvar_epi8((__m512i)x, values);
#else
  return (vi32)_mm512_shuffle_epi8(values, (__m512i)(x & 0x0F0F0F0F));
#endif
}

INLINE vi32 vi32_high_nibbles(vi32 x) { return vi32_low_nibbles(x >> 4); }

#ifdef __AVX512VNNI__
#define HAS_BYTE_DOT 1

INLINE vi32 vi32_dot2(vi32 sum, vi32 a, vi32 b) {
  return (vi32)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
}

INLINE vi32 vi32_dot4(vi32 sum, vi32 a, vi32 b) {
  return (vi32)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
}
#else
#define HAS_BYTE_DOT 0

INLINE vi32 vi32_dot2(vi32 sum, vi32 a, vi32 b) {
  return (vi32)((vu32)sum + (vu32)_mm512_madd_epi16((__m512i)a, (__m512i)b));
}

// Even and odd bytes go separately, because the instruction that multiplies bytes saturates.
INLINE vi32 vi32_dot4(vi32 sum, vi32 a, vi32 b) {
  sum = vi32_dot2(sum, a & 0x00FF00FF, (vi32)_mm512_srai_epi16(_mm512_slli_epi16((__m512i)b, 8), 8));
  return vi32_dot2(sum, (vi32)_mm512_srli_epi16((__m512i)a, 8), (vi32)_mm512_srai_epi16((__m512i)b, 8));
}

#define HAS_SHORT_SUMS 1
INLINE vi32 vi32_dot4_short(vi32 sum, vi32 a, vi32 b) {
  // In C, gcc would regroup these additions, and copy each sum between its two types.
  __asm__("vpaddw %1, %0, %0" : "+v"(sum) : "v"(_mm512_maddubs_epi16((__m512i)a, (__m512i)b)));
  return sum;
}
#endif

struct byte_table {
  __m512i quarters[4];
};

#ifdef __AVX512VBMI__
INLINE vi32 lookup_bytes(const struct byte_table* table, vi32 indices) {
  const __m512i low = _mm512_permutex2var_epi8(table->quarters[0], (__m512i)indices, table->quarters[1]);
  const __m512i high = _mm512_permutex2var_epi8(table->quarters[2], (__m512i)indices, table->quarters[3]);
  return (vi32)_mm512_mask_blend_epi8(_mm512_movepi8_mask((__m512i)indices), low, high);
}
#else
// The entry for the low byte of each 16-bit lane, in that lane's low byte. The table is read by pairs.
INLINE __m512i lookup_low_bytes(const struct byte_table* table, __m512i indices) {
  const __m512i pairs = _mm512_srli_epi16(indices, 1);
  const __m512i low = _mm512_permutex2var_epi16(table->quarters[0], pairs, table->quarters[1]);
  const __m512i high = _mm512_permutex2var_epi16(table->quarters[2], pairs, table->quarters[3]);
  const __m512i pair =
      _mm512_mask_blend_epi16(_mm512_test_epi16_mask(indices, _mm512_set1_epi16(0x80)), low, high);
  return _mm512_mask_srli_epi16(pair, _mm512_test_epi16_mask(indices, _mm512_set1_epi16(1)), pair, 8);
}

INLINE vi32 lookup_bytes(const struct byte_table* table, vi32 indices) {
  const __m512i odd = lookup_low_bytes(table, _mm512_srli_epi16((__m512i)indices, 8));
  return ((vi32)lookup_low_bytes(table, (__m512i)indices) & 0x00FF00FF) | (vi32)_mm512_slli_epi16(odd, 8);
}
#endif

INLINE vi32 bytes_load(const void* from, size_t size) {
  if (__builtin_constant_p(size) && size == VECTOR_BYTES) return vi32_load(from, LANES);
  return (vi32)_mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, (unsigned)size), from);
}

INLINE void bytes_store(void* to, vi32 x, size_t size) {
  if (__builtin_constant_p(size) && size == VECTOR_BYTES) {
    vi32_store(to, x, LANES);
  } else {
    _mm512_mask_storeu_epi8(to, _bzhi_u64(UINT64_MAX, (unsigned)size), (__m512i)x);
  }
}

INLINE vi32 bytes_min(vi32 a, vi32 b, bool is_signed) {
  return (vi32)(is_signed ? _mm512_min_epi8((__m512i)a, (__m512i)b)
                          : _mm512_min_epu8((__m512i)a, (__m512i)b));
}

INLINE vi32 bytes_max(vi32 a, vi32 b, bool is_signed) {
  return (vi32)(is_signed ? _mm512_max_epi8((__m512i)a, (__m512i)b)
                          : _mm512_max_epu8((__m512i)a, (__m512i)b));
}

INLINE vi32 shorts_max(vi32 a, vi32 b) { return (vi32)_mm512_max_epi16((__m512i)a, (__m512i)b); }

INLINE vblock block_pick(vblock x, vblock indices) {
  return (vblock)_mm_shuffle_epi8((__m128i)x, (__m128i)indices);
}

#define HAS_BYTE_SHUFFLE 1
INLINE vi32 blocks_pick(vi32 x, vi32 indices) {
  return (vi32)_mm512_shuffle_epi8((__m512i)x, (__m512i)indices);
}

INLINE vi32 bytes_if_less(vi32 a, vi32 b, vi32 yes, vi32 no) {
  return (vi32)_mm512_mask_blend_epi8(_mm512_cmpgt_epi8_mask((__m512i)b, (__m512i)a), (__m512i)no,
                                      (__m512i)yes);
}

INLINE vi32 blocks_load(const char* from, size_t stride) {
  const __m256i low = _mm256_loadu2_m128i((const void*)(from + stride), (const void*)from);
  const __m256i high =
      _mm256_loadu2_m128i((const void*)(from + 3 * stride), (const void*)(from + 2 * stride));
  return (vi32)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

INLINE vi32 blocks_splat(const char* from) {
  return (vi32)_mm512_broadcast_i32x4(_mm_loadu_si128((const void*)from));
}

INLINE vi32 blocks_interleave(vi32 a, vi32 b, size_t size, bool upper_half) {
  const __m512i x = (__m512i)a, y = (__m512i)b;
  if (size == 1) return (vi32)(upper_half ? _mm512_unpackhi_epi8(x, y) : _mm512_unpacklo_epi8(x, y));
  if (size == 2) return (vi32)(upper_half ? _mm512_unpackhi_epi16(x, y) : _mm512_unpacklo_epi16(x, y));
  return (vi32)(upper_half ? _mm512_unpackhi_epi32(x, y) : _mm512_unpacklo_epi32(x, y));
}
