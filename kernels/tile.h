// The register tile that all matrix products and attention are made of.
#pragma once

#include "kernel.h"
#include "matmul.h"

enum { TILE_ROWS = 6, TILE_VECTORS = REGISTERS / 8, TILE_COLUMNS = TILE_VECTORS * LANES };

// Sums are kept as bits, whether they are fp32 or int32.
typedef vi32 tile_sums[TILE_ROWS][TILE_VECTORS];

// The strides are in bytes.
struct factors {
  const char* a;
  size_t a_row_stride, a_segment_stride, a_word_stride;
  const char* b;
  size_t b_stride;
  size_t b_ahead;          // to the part of the next panel that is prefetched meanwhile
  size_t segments, words;  // `words` in each segment; B has no gaps between them
};

#define FOR_EACH_SUM(r, v, rows, vectors) \
  UNROLL for (int r = 0; r < (rows); r++) UNROLL for (int v = 0; v < (vectors); v++)

INLINE bool has_float_sums(enum xc_operands operands) {
  return operands == XC_FLOATS || operands == XC_HALVES;
}

// Nibbles take two registers for each vector of B, which leaves a small register file fewer rows.
INLINE size_t tile_height(enum xc_operands operands) {
  return operands == XC_NIBBLES && REGISTERS < 32 ? TILE_ROWS - 2 : TILE_ROWS;
}

// How many of the remaining rows the next tile takes. The last two share evenly, because a flat tile has too
// few sums to hide the latency of adding to them.
INLINE size_t next_tile_rows(size_t remaining, size_t height) {
  return remaining >= 2 * height ? height : remaining > height ? (remaining + 1) / 2 : remaining;
}

INLINE vi32 splat_word(const char* from) {
  int32_t word;
  memcpy(&word, from, sizeof word);
  return vi32_splat(word);
}

INLINE vi32 multiply_add(enum xc_operands operands, vi32 sum, const char* a, vi32 b) {
  switch (operands) {
    case XC_WORDS:
      return vi32_add(sum, (vi32)((vu32)splat_word(a) * (vu32)b));
    case XC_PAIRS:
      return vi32_dot2(sum, splat_word(a), b);
    case XC_BYTES:
      return vi32_dot4(sum, splat_word(a), b);
    case XC_NIBBLES:
      return vi32_dot8(sum, splat_word(a), splat_word(a + 4), b);
    default:
      return (vi32)vf32_fma(vf32_splat(*(const float*)a), (vf32)b, (vf32)sum);
  }
}

// Adds the product of `rows` rows of A and `vectors` vectors of B. All but `factors` must be constants. Each
// sum takes its terms in order, so a result does not depend on the tile that it falls in.
INLINE void accumulate(enum xc_operands operands, int rows, int vectors, tile_sums sums,
                       struct factors factors) {
  const size_t step = operands == XC_NIBBLES ? 2 : 1;
  const char* a = factors.a;
  const size_t gap = factors.a_segment_stride - factors.words * factors.a_word_stride;
  for (; factors.segments; factors.segments--, a += (ptrdiff_t)gap) {
    size_t words = factors.words;
    do {
      vi32 b[TILE_VECTORS];
      UNROLL for (int v = 0; v < vectors; v++) {
        b[v] = operands == XC_HALVES ? (vi32)vf32_load_f16(factors.b + v * sizeof(vi32) / 2, LANES)
                                     : vi32_load(factors.b + v * sizeof(vi32), LANES);
      }
      if (rows > 2) __builtin_prefetch(factors.b + factors.b_ahead, 0, 2);
      FOR_EACH_SUM(r, v, rows, vectors) {
        sums[r][v] = multiply_add(operands, sums[r][v], a + r * factors.a_row_stride, b[v]);
      }
      a += step * factors.a_word_stride;
      factors.b += factors.b_stride;
    } while (words -= step);
  }
}

#define CONSTANT_CASE(name, number, limit, ...) \
  case number:                                  \
    if (number <= (limit)) {                    \
      const int name = number;                  \
      __VA_ARGS__;                              \
    }                                           \
    break;

// Compiles the statement for each count from 1 to `limit`, which is at most 6, with `name` that constant.
#define WITH_CONSTANT(name, count, limit, ...) \
  switch (count) {                             \
    CONSTANT_CASE(name, 1, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 2, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 3, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 4, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 5, limit, __VA_ARGS__) \
    CONSTANT_CASE(name, 6, limit, __VA_ARGS__) \
  }
