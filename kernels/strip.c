#include "strip_tiles.h"

// Most fp32 tiles are whole, start from a bias and read one segment. If the depth is small, a loop for those
// alone saves much of their time. Returns how many rows it did.
OUTLINED size_t multiply_plain_tiles(const struct strip* strip) {
  const struct factors factors = strip->factors;
  if (strip->columns != TILE_COLUMNS || factors.segments != 1 || !factors.words || strip->start_stride)
    return 0;
  const int rows = TILE_ROWS, vectors = TILE_VECTORS;
  const bool finishes = strip->finishes;
  const bool clamps = finishes && (strip->bounds.low > -INFINITY || strip->bounds.high < INFINITY);
  const char *const end = factors.b + factors.words * factors.b_stride, *ahead = factors.ahead;
  size_t row = 0;
  for (; row < strip->rows && next_tile_rows(strip->rows - row, TILE_ROWS) == TILE_ROWS; row += TILE_ROWS) {
    vf32 sums[TILE_ROWS][TILE_VECTORS];
    FOR_EACH_SUM(r, v, rows, vectors) sums[r][v] = vf32_load(strip->start + v * LANES, LANES);
    const char *a = factors.a + row * factors.a_row_stride, *b = factors.b;
    do {
      FOR_EACH_SUM(r, v, rows, vectors) {
        const vf32 left = vf32_splat(*(const float*)(a + r * factors.a_row_stride));
        sums[r][v] = vf32_fma(left, vf32_load(b + v * sizeof(vf32), LANES), sums[r][v]);
      }
      __builtin_prefetch(ahead, 0, 2);
      ahead += factors.ahead_stride;
      a += factors.a_word_stride;
    } while ((b += factors.b_stride) != end);

    OPAQUE(strip);
    if (finishes && strip->addend) {
      FOR_EACH_PLACE(const float, strip->addend, strip->addend_stride, sums[r][v] += vf32_load(place, LANES));
    }
    if (clamps) {
      const vf32 low = vf32_splat(strip->bounds.low), high = vf32_splat(strip->bounds.high);
      FOR_EACH_SUM(r, v, rows, vectors) sums[r][v] = vf32_clamp(sums[r][v], low, high);
    }
    FOR_EACH_PLACE(float, strip->y, strip->y_stride, vf32_store(place, sums[r][v], LANES));
    if (strip->gelu)
      gelu_of_tile((float*)strip->y + row * strip->y_stride, strip->y_stride, TILE_ROWS, TILE_COLUMNS);
  }
  return row;
}

void multiply_floats(const struct strip* strip) {
  multiply_tiles(XC_FLOATS, strip, multiply_plain_tiles(strip));
}

DEFINE_STRIP(multiply_halves, XC_HALVES)
DEFINE_STRIP(multiply_brain_halves, XC_BRAIN_HALVES)
DEFINE_STRIP(multiply_scaled_bytes, XC_SCALED_BYTES)
DEFINE_STRIP(multiply_words, XC_WORDS)

void multiply_numbers(enum xc_operands operands, const struct strip* strip) {
  if (operands == XC_FLOATS) multiply_floats(strip);
  if (operands == XC_HALVES) multiply_halves(strip);
  if (operands == XC_BRAIN_HALVES) multiply_brain_halves(strip);
  if (operands == XC_SCALED_BYTES) multiply_scaled_bytes(strip);
  if (operands == XC_WORDS) multiply_words(strip);
}
