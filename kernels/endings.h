// Turns the sums of a matrix product into its results.
#pragma once

#include "codec.h"
#include "matmul.h"

// A block of sums, which is small enough to be in the first-level cache. The strides are in elements.
struct ending {
  const struct xc_result* result;
  int32_t* sums;  // fp32 or int32, in whole vectors
  size_t rows, columns, stride;
  size_t y_index;
  const float* addend;
  size_t addend_stride;

  // For integer sums of quantized operands.
  const float* scales;
  int32_t b_zero_point;     // which is still in B's operands
  const int32_t* row_sums;  // of A's distances from its zero point, if that or `offsets` needs them

  // For those of qdint8 rows. Other sums started from their bias.
  const struct xc_row_quantization* quantization;
  size_t quantization_stride;
  const int32_t* column_sums;  // of B's operands, unless A's zero point is subtracted
  const float *bias, *offsets;
};

#define store_results SHARED(store_results)
void store_results(const struct ending* ending);

// Adding this to a small number leaves the nearest integer in the lowest bits.
#define ROUNDER 0x1.8p23f

// What one vector of columns has.
struct columns {
  vf32 scales, bias, offsets;
  vu32 sums;
};

INLINE vi32 load_if_any(const void* columns, size_t first, size_t count) {
  return columns ? vi32_load((const int32_t*)columns + first, count) : vi32_splat(0);
}

INLINE struct columns columns_of(const struct ending* e, size_t first, size_t count) {
  return (struct columns){
      (vf32)load_if_any(e->scales, first, count), (vf32)load_if_any(e->bias, first, count),
      (vf32)load_if_any(e->offsets, first, count), (vu32)load_if_any(e->column_sums, first, count)};
}

// Positive floats are in the order of their bits, and the others are below them, so the clamp is an integer
// one. The codes are in the lowest bits.
INLINE vi32 requantized(const struct xc_result* y, vi32 sums, vf32 scales) {
  const vf32 rounder = vf32_splat(ROUNDER + (float)y->format.zero_point);
  const vi32 codes = (vi32)vf32_fma(vf32_from_i32(sums), scales, rounder);
  return vi32_clamp(codes, (vi32)(rounder + y->bounds.low), (vi32)(rounder + y->bounds.high));
}

INLINE vf32 dequantized(bool has_zero_point, const struct ending* e, vi32 sums, const struct columns* columns,
                        size_t row) {
  const struct xc_row_quantization* quantization = e->quantization + row * e->quantization_stride;
  vu32 steps = (vu32)sums;
  if (has_zero_point) steps -= ((vu32)vi32_splat(quantization->zero_point) + DOT4_OFFSET) * columns->sums;
  const vf32 x =
      vf32_from_i32((vi32)steps) * columns->scales * vf32_splat(quantization->scale) + columns->bias;
  return e->offsets ? x + columns->offsets * ((float)e->row_sums[row] * quantization->scale) : x;
}

// Stores `count` results of a row at `to`, from column `first` on. `is_dynamic` says that the row is qdint8,
// and `has_zero_point` that its sums still hold the share of its zero point.
INLINE void store_vector(enum xc_datatype datatype, bool is_dynamic, bool has_zero_point,
                         const struct ending* e, const struct xc_result* y, const struct columns* columns,
                         vi32 sums, size_t row, size_t first, char* to, size_t count) {
  if (datatype == XC_QINT8) {
    vi32_store_8(to, requantized(y, sums, columns->scales), count);
  } else if (datatype == XC_INT32) {
    vi32_store(to, vi32_clamp(sums, vi32_splat(y->bounds.int_low), vi32_splat(y->bounds.int_high)), count);
  } else {
    vf32 x = is_dynamic ? dequantized(has_zero_point, e, sums, columns, row) : (vf32)sums;
    if (datatype == XC_FP32 && e->addend) x += vf32_load(e->addend + row * e->addend_stride + first, count);
    x = vf32_clamp(x, vf32_splat(y->bounds.low), vf32_splat(y->bounds.high));
    store_real(&(struct codec){.datatype = datatype}, to, 0, x, count);
  }
}
