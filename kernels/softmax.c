#include "softmax.h"

#include "codec.h"
#include "softmax_rows.h"
#include "vector/exponential.h"

enum { CHAINS = 4 };  // running maxima at once, to hide their latency

// It may miss a NaN, which then spoils the sum anyway.
INLINE float row_maximum(const float* x, size_t columns) {
  const vf32 lowest = vf32_splat(-INFINITY);
  vf32 chains[CHAINS] = {lowest, lowest, lowest, lowest};
  size_t i = 0;
  for (; i + CHAINS * LANES <= columns; i += CHAINS * LANES) {
    UNROLL for (size_t k = 0; k < CHAINS; k++) {
      chains[k] = vf32_max(chains[k], vf32_load(x + i + k * LANES, LANES));
    }
  }
  vf32 greatest = vf32_max(vf32_max(chains[0], chains[1]), vf32_max(chains[2], chains[3]));
  FOR_EACH_VECTOR(
      j, count, columns - i,
      greatest = vf32_max(greatest, vf32_select(vmask_first(count), vf32_load(x + i + j, count), lowest)));
  return vf32_reduce_max(greatest);
}

// Returns the sum of what it stores. Several vectors at once let their long chains of operations overlap.
INLINE float exponentiate_block(const float* x, float* y, size_t columns, float maximum) {
  enum { TOGETHER = 4 };
  vf32 sums = {0};
  for (; columns >= TOGETHER * LANES;
       columns -= TOGETHER * LANES, x += TOGETHER * LANES, y += TOGETHER * LANES) {
    vf32 powers[TOGETHER];
    UNROLL for (size_t k = 0; k < TOGETHER; k++) powers[k] =
        vf32_exp_flushing(vf32_load(x + k * LANES, LANES) - maximum);
    UNROLL for (size_t k = 0; k < TOGETHER; k++) vf32_store(y + k * LANES, powers[k], LANES);
    UNROLL for (size_t k = 1; k < TOGETHER; k++) powers[0] += powers[k];
    sums += powers[0];
  }
  FOR_EACH_VECTOR(i, count, columns, {
    const vf32 power = vf32_exp_flushing(vf32_load(x + i, count) - maximum);
    vf32_store(y + i, power, count);
    sums += count == LANES ? power : vf32_select(vmask_first(count), power, vf32_splat(0));
  });
  return vf32_reduce_sum(sums);
}

INLINE float exponentiate_row(const float* x, float* y, size_t columns, float maximum) {
  enum { BLOCK = SUM_BLOCK * LANES };
  double total = 0;
  for (size_t i = 0; i < columns; i += BLOCK) {
    total += exponentiate_block(x + i, y + i, min_size(BLOCK, columns - i), maximum);
  }
  return (float)total;
}

// Each pass goes over a group of rows before the next starts, so that the latencies of short rows overlap.
void softmax_rows(const float* x, float* y, size_t rows, size_t columns) {
  enum { GROUP = 16, GROUP_ELEMENTS = 2048 };
  const size_t group = min_size(GROUP, divide_up(GROUP_ELEMENTS, columns));
  for (size_t first = 0; first < rows; first += group, x += group * columns, y += group * columns) {
    const size_t members = min_size(group, rows - first);
    float maxima[GROUP], factors[GROUP];
    for (size_t row = 0; row < members; row++) {
      maxima[row] = row_maximum(x + row * columns, columns);
    }
    for (size_t row = 0; row < members; row++) {
      factors[row] = 1 / exponentiate_row(x + row * columns, y + row * columns, columns, maxima[row]);
    }
    for (size_t row = 0; row < members; row++) {
      float* powers = y + row * columns;
      const float factor = factors[row];
      FOR_EACH_VECTOR(i, count, columns,
                      vf32_store(powers + i, vf32_load(powers + i, count) * factor, count));
    }
  }
}

KERNEL(softmax, struct xc_softmax) {
  const size_t rows = min_size(args->task_rows, args->rows - task * args->task_rows);
  const size_t first = task * args->task_rows * args->columns;
  if (args->x_format.datatype == XC_FP32) {
    softmax_rows((const float*)args->x + first, (float*)args->y + first, rows, args->columns);
    return;
  }
  decode_row(&args->x_format, args->x, first, scratch, rows * args->columns);
  softmax_rows(scratch, scratch, rows, args->columns);
  encode_row(&args->y_format, args->y, first, scratch, rows * args->columns);
}
