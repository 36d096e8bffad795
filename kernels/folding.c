#include "folding.h"

#include "vector/transpose.h"

// For SHUFFLE: the first halves of two vectors in turns, and every `step`th lane of one.
#define ALTERNATE(l, unused) ((l) / 2 + (l) % 2 * LANES)
#define EVERY(l, step) ((l) * (step) % LANES)

INLINE vi32 alternate(vi32 a, vi32 b) { return SHUFFLE(a, b, ALTERNATE, 0); }

void fold_panel(int32_t* panel, size_t words, size_t fold) {
  vi32* const rows = (vi32*)panel;
  for (size_t word = 0, row = 0; word < words; word += fold, row++) {
    const vi32* from = rows + word;
    rows[row] = fold == 2 ? alternate(from[0], from[1])
                          : alternate(alternate(from[0], from[2]), alternate(from[1], from[3]));
  }
}

// `fold` words, repeated over a vector.
INLINE vi32 splat_words(const char* from, size_t fold) {
  if (fold == 4) return blocks_splat(from);
  uint64_t pair;
  memcpy(&pair, from, sizeof pair);
  return (vi32)(pair + (vu64){0});
}

INLINE vi32 add_sums(enum xc_operands operands, vi32 a, vi32 b) {
  return has_float_sums(operands) ? (vi32)((vf32)a + (vf32)b) : vi32_add(a, b);
}

// Adds up each column's lanes.
INLINE vi32 unfolded(enum xc_operands operands, vi32 sums, size_t fold) {
  sums = add_sums(operands, sums, vi32_swap_lanes(sums, 1));
  if (fold == 2) return SHUFFLE(sums, sums, EVERY, 2);
  sums = add_sums(operands, sums, vi32_swap_lanes(sums, 2));
  return SHUFFLE(sums, sums, EVERY, 4);
}

// The last row stands in for those that the last tile lacks.
INLINE void multiply_as(enum xc_operands operands, size_t fold, const struct strip* strip) {
  const struct factors factors = strip->factors;
  const size_t rows = strip->rows, y_stride = strip->y_stride;
  const vi32 start = vi32_load(strip->start, LANES);
  int32_t* y = strip->y;
  for (size_t row = 0; row < rows; row += TALL_ROWS) {
    size_t offsets[TALL_ROWS];
    struct running_sum sums[TALL_ROWS];
    UNROLL for (size_t r = 0; r < TALL_ROWS; r++) {
      offsets[r] = min_size(row + r, rows - 1) * factors.a_row_stride;
      sums[r] = running(vi32_splat(0));
    }
    const char* b = factors.b;
    for (size_t segment = 0; segment < factors.segments; segment++) {
      const char *a = factors.a + segment * factors.a_segment_stride, *const end = a + 4 * factors.words;
      for (; a < end; a += 4 * fold, b += VECTOR_BYTES) {
        const vi32 right = vi32_load(b, LANES);
        UNROLL for (size_t r = 0; r < TALL_ROWS; r++) {
          const vi32 left = splat_words(a + offsets[r], fold);
          sums[r] = running(multiply_add(operands, bits_of(operands, sums[r]), left, right));
        }
      }
    }
    UNROLL for (size_t r = 0; r < TALL_ROWS; r++, y += y_stride) {
      if (row + r == rows) return;
      vi32_store(y, add_sums(operands, start, unfolded(operands, bits_of(operands, sums[r]), fold)), LANES);
    }
  }
}

void multiply_folded(enum xc_operands operands, size_t fold, const struct strip* strip) {
  const enum xc_operands codes = HAS_BYTE_DOT ? XC_BYTES : XC_PAIRS;
  if (operands == XC_FLOATS) {
    fold == 2 ? multiply_as(XC_FLOATS, 2, strip) : multiply_as(XC_FLOATS, 4, strip);
  } else {
    fold == 2 ? multiply_as(codes, 2, strip) : multiply_as(codes, 4, strip);
  }
}
