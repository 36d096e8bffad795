// The register tile that all matrix products and attention are made of.
#pragma once

#include "kernel.h"
#include "matmul.h"

enum { TILE_ROWS = 6, TILE_VECTORS = REGISTERS / 8, TILE_COLUMNS = TILE_VECTORS * LANES };

// A tile of one vector is this high. With fewer sums, each addition would wait for the one before it.
enum { TALL_ROWS = 8 };

// Sums are kept as bits, whether they are fp32 or int32.
typedef vi32 tile_sums[TALL_ROWS][TILE_VECTORS];

// The strides are in bytes.
struct factors {
  const char* a;
  size_t a_row_stride, a_segment_stride, a_word_stride;
  const char* b;
  size_t b_stride;
  const char* ahead;  // what is prefetched meanwhile, `ahead_stride` further for each word
  size_t ahead_stride;
  size_t segments, words;  // `words` in each segment; B has no gaps between them
  const float* scales;     // of XC_SCALED_BYTES, in whole vectors
};

#define FOR_EACH_SUM(r, v, rows, vectors) \
  UNROLL for (int r = 0; r < (rows); r++) UNROLL for (int v = 0; v < (vectors); v++)

INLINE bool has_float_sums(enum xc_operands operands) { return operands < XC_WORDS; }
INLINE bool has_byte_words(enum xc_operands operands) { return operands >= XC_BYTES; }

// Without HAS_BYTE_DOT, the only bytes that B has are nibbles or crumbs that were widened.
INLINE bool has_short_sums(enum xc_operands operands) { return HAS_SHORT_SUMS && has_byte_words(operands); }

// The planner picks these only for panels of full width, which saves compiling the narrower tiles.
INLINE bool has_full_panels(enum xc_operands operands) {
  return operands == XC_BRAIN_HALVES || operands == XC_SCALED_BYTES || operands == XC_CRUMBS;
}

INLINE size_t right_word_size(enum xc_operands operands) {
  if (operands == XC_SCALED_BYTES) return 1;
  return operands == XC_HALVES || operands == XC_BRAIN_HALVES || operands == XC_NARROW_PAIRS ? 2 : 4;
}

// How many words of A go with a vector of B.
INLINE size_t words_per_step(enum xc_operands operands) {
  return operands == XC_NIBBLES ? 2 : operands == XC_CRUMBS ? 4 : 1;
}

// Unpacking takes two registers for each vector of B, which leaves a small register file fewer rows.
INLINE size_t tile_height(enum xc_operands operands, int vectors) {
  if (words_per_step(operands) > 1) return REGISTERS < 32 ? TILE_ROWS - 2 : TILE_ROWS;
  return vectors == 1 && (has_float_sums(operands) || HAS_BYTE_DOT) ? TALL_ROWS : TILE_ROWS;
}

// How many of the remaining rows the next tile takes. The last two share evenly, because a flat tile has too
// few sums to hide the latency of adding to them.
INLINE size_t next_tile_rows(size_t remaining, size_t height) {
  return remaining >= 2 * height ? height : remaining > height ? (remaining + 1) / 2 : remaining;
}

// Has the tiles of `rows` rows prefetch `bytes` between them. All in the first tile would stall it.
INLINE void prefetch_meanwhile(struct factors* factors, const void* ahead, size_t bytes, size_t rows) {
  const size_t words = divide_up(rows, TILE_ROWS) * factors->segments * factors->words;
  factors->ahead = ahead;
  factors->ahead_stride = min_size(divide_up(bytes, max_size(words, 1)), 64);
}

// The factors of the rows from `row` on.
INLINE struct factors from_row(struct factors factors, size_t row) {
  factors.a += row * factors.a_row_stride;
  factors.ahead +=
      (row + TILE_ROWS / 2) / TILE_ROWS * factors.segments * factors.words * factors.ahead_stride;
  return factors;
}

// As a float, whose broadcast is a plain load on more processors.
INLINE vi32 splat_word(const char* from) {
  float word;
  memcpy(&word, from, sizeof word);
  return (vi32)vf32_splat(word);
}

// Vector `v` of a row of a panel, which has these `scales` if it needs any.
INLINE vi32 load_right(enum xc_operands operands, const char* row, size_t v, const float* scales) {
  row += v * LANES * right_word_size(operands);
  switch (operands) {
    case XC_HALVES:
      return (vi32)vf32_load_f16(row, LANES);
    case XC_BRAIN_HALVES:
      return (vi32)vf32_load_bf16(row, LANES);
    case XC_SCALED_BYTES:
      return (vi32)(vf32_from_i32(vi32_load_i8(row, LANES)) * vf32_load(scales + v * LANES, LANES));
    case XC_NARROW_PAIRS:
      return vi32_load_i8_pairs(row);
    default:
      return vi32_load(row, LANES);
  }
}

// What `b` holds for this word of its step.
INLINE vi32 right_operands(enum xc_operands operands, vi32 b, size_t word) {
  if (operands == XC_CRUMBS) return b >> 2 * (int)word & 0x03030303;
  return operands != XC_NIBBLES ? b : word == 0 ? vi32_low_nibbles(b) : vi32_high_nibbles(b);
}

INLINE vi32 multiply_add(enum xc_operands operands, vi32 sum, vi32 a, vi32 b) {
  if (has_float_sums(operands)) return (vi32)vf32_fma((vf32)a, (vf32)b, (vf32)sum);
  if (operands == XC_WORDS) return vi32_add(sum, (vi32)((vu32)a * (vu32)b));
  return has_byte_words(operands) ? vi32_dot4_short(sum, a, b) : vi32_dot2(sum, a, b);
}

// A sum on its way through a loop. Only the member of the type that it is computed in is ever read. If it
// were cast in each turn, gcc would copy or spill it too.
struct running_sum {
  vf32 real;
  vu32 wrapping;
  vi32 plain;
};

INLINE struct running_sum running(vi32 sum) { return (struct running_sum){(vf32)sum, (vu32)sum, sum}; }

INLINE vi32 bits_of(enum xc_operands operands, struct running_sum sum) {
  if (has_float_sums(operands)) return (vi32)sum.real;
  return HAS_BYTE_DOT || has_byte_words(operands) ? sum.plain : (vi32)sum.wrapping;
}

// Adds the products of the next `words`, at least one, and moves `factors` past them.
INLINE void add_words(enum xc_operands operands, int rows, int vectors, tile_sums sums,
                      struct factors* factors, size_t words) {
  const size_t step = words_per_step(operands);
  struct running_sum own[TALL_ROWS][TILE_VECTORS];
  FOR_EACH_SUM(r, v, rows, vectors) own[r][v] = running(sums[r][v]);
  do {
    UNROLL for (size_t word = 0; word < step; word++) {
      vi32 b[TILE_VECTORS];
      UNROLL for (int v = 0; v < vectors; v++) {
        b[v] = right_operands(operands, load_right(operands, factors->b, v, factors->scales), word);
      }
      FOR_EACH_SUM(r, v, rows, vectors) {
        own[r][v] = running(multiply_add(operands, bits_of(operands, own[r][v]),
                                         splat_word(factors->a + r * factors->a_row_stride), b[v]));
      }
      factors->a += factors->a_word_stride;
    }
    if (rows > 2) __builtin_prefetch(factors->ahead, 0, 2);
    factors->ahead += step * factors->ahead_stride;
    factors->b += factors->b_stride;
  } while (words -= step);
  FOR_EACH_SUM(r, v, rows, vectors) sums[r][v] = bits_of(operands, own[r][v]);
}

// Adds the product of `rows` rows of A and `vectors` vectors of B. All but `factors` must be constants. Each
// sum takes its terms in order, so a result does not depend on the tile that it falls in.
INLINE void accumulate(enum xc_operands operands, int rows, int vectors, tile_sums sums,
                       struct factors factors) {
  if (operands != XC_FLOATS) factors.a_word_stride = sizeof(int32_t);
  const size_t gap = factors.a_segment_stride - factors.words * factors.a_word_stride;
  for (; factors.segments; factors.segments--, factors.a += (ptrdiff_t)gap) {
    if (!has_short_sums(operands)) {
      add_words(operands, rows, vectors, sums, &factors, factors.words);
      continue;
    }
    for (size_t word = 0; word < factors.words; word += SHORT_DOTS) {
      tile_sums shorts = {{{0}}};
      add_words(operands, rows, vectors, shorts, &factors, min_size(SHORT_DOTS, factors.words - word));
      FOR_EACH_SUM(r, v, rows, vectors) sums[r][v] = vi32_add_short_sums(sums[r][v], shorts[r][v]);
    }
  }
}

#define CONSTANT_CASE(name, number, limit, ...) \
  case number:                                  \
    if (number <= (limit)) {                    \
      const int name = number;                  \
      __VA_ARGS__;                              \
    }                                           \
    break;

// Compiles the statement for each count from 1 to `limit`, which is at most 8, with `name` that constant.
#define WITH_CONSTANT(name, count, limit, ...) \
  switch (count) {                             \
    CONSTANT_CASE(name, 1, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 2, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 3, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 4, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 5, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 6, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 7, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 8, limit, __VA_ARGS__) \
  }
