// The steps that let sums over rows, and the normalizations made of them, join an elementwise program.
#include "step.h"

enum terms { VALUES, SQUARES, SQUARED_DEVIATIONS };

INLINE vf32 add_term(vf32 sum, vf32 x, vf32 centre, enum terms terms) {
  if (terms == SQUARED_DEVIATIONS) x -= centre;
  return terms == VALUES ? sum + x : vf32_fma(x, x, sum);
}

enum { SUMS = 4 };  // several at once hide the latency of the additions

INLINE float sum_block(const float* x, size_t count, enum terms terms, float centre) {
  const vf32 centres = vf32_splat(centre);
  vf32 sums[SUMS] = {{0}};
  size_t i = 0;
  for (; i + SUMS * LANES <= count; i += SUMS * LANES) {
    UNROLL for (size_t k = 0; k < SUMS; k++) {
      sums[k] = add_term(sums[k], vf32_load(x + i + k * LANES, LANES), centres, terms);
    }
  }
  for (; i < count; i += LANES) {
    const size_t lanes = min_size(count - i, LANES);
    sums[0] =
        vf32_select(vmask_first(lanes), add_term(sums[0], vf32_load(x + i, lanes), centres, terms), sums[0]);
  }
  return vf32_reduce_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

INLINE float sum_row(const float* x, size_t count, enum terms terms, float centre) {
  enum { BLOCK = SUM_BLOCK * SUMS * LANES };
  double total = 0;
  for (size_t i = 0; i < count; i += BLOCK) {
    total += sum_block(x + i, min_size(BLOCK, count - i), terms, centre);
  }
  return (float)total;
}

INLINE float scalar_of(const struct xc_tile* tile, size_t operand, size_t row) {
  return *(const float*)row_of(tile->operands[operand], row);
}

// The parameter divides the sum.
STEP(row_sum){FOR_EACH_ROW(*(float*)output = sum_row(input, columns, VALUES, 0) / step->parameter)} STEP(
    row_sum_squared){FOR_EACH_ROW(*(float*)output = sum_row(input, columns, SQUARES, 0) / step->parameter)}

STEP(row_variance){
    FOR_EACH_ROW(*(float*)output = sum_row(input, columns, SQUARED_DEVIATIONS, scalar_of(tile, 2, row)) /
                                   step->parameter)}

// The inputs are x, each row's centre and factor, and if `is_affine` a row of gains and one of offsets.
INLINE void normalize(const struct xc_tile* tile, bool is_affine){FOR_EACH_ROW({
  const float centre = scalar_of(tile, 2, row), factor = scalar_of(tile, 3, row);
  const float* gains = is_affine ? (const float*)row_of(tile->operands[4], row) : NULL;
  const float* offsets = is_affine ? (const float*)row_of(tile->operands[5], row) : NULL;
  FOR_EACH_VECTOR(i, count, columns, {
    vf32 y = (vf32_load((const float*)input + i, count) - centre) * factor;
    if (is_affine) y = vf32_fma(y, vf32_load(gains + i, count), vf32_load(offsets + i, count));
    vf32_store((float*)output + i, y, count);
  });
})}

STEP(normalize) {
  normalize(tile, false);
}
STEP(normalize_affine) { normalize(tile, true); }
