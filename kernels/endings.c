#include "endings.h"

#include "codec.h"
#include "strip.h"

// Adding this to a small number leaves the nearest integer in the lowest bits.
#define ROUNDER 0x1.8p23f

// These go down one vector of columns, from `first` on, so that what a column has stays in registers.

// Positive floats are in the order of their bits, and the others are below them, so the clamp is an integer
// one.
INLINE void store_requantized(const struct ending* e, const struct xc_result* y, size_t first, size_t count) {
  const vf32 rounder = vf32_splat(ROUNDER + (float)y->format.zero_point);
  const vi32 low = (vi32)(rounder + y->bounds.low), high = (vi32)(rounder + y->bounds.high);
  const vf32 scales = vf32_load(e->scales + first, count);
  const int32_t* sums = e->sums + first;
  uint8_t* to = (uint8_t*)y->data + e->y_index + first;
  for (size_t r = e->rows; r; r--, sums += e->stride, to += y->layout.row_stride) {
    const vi32 codes = (vi32)vf32_fma(vf32_from_i32(vi32_load(sums, LANES)), scales, rounder);
    vi32_store_8(to, vi32_clamp(codes, low, high), count);
  }
}

INLINE void store_integers(const struct ending* e, const struct xc_result* y, size_t first, size_t count) {
  const vi32 low = vi32_splat(y->bounds.int_low), high = vi32_splat(y->bounds.int_high);
  for (size_t r = 0; r < e->rows; r++) {
    vi32_store((int32_t*)y->data + e->y_index + r * y->layout.row_stride + first,
               vi32_clamp(vi32_load(e->sums + r * e->stride + first, LANES), low, high), count);
  }
}

INLINE vi32 load_if_any(const void* columns, size_t first, size_t count) {
  return columns ? vi32_load((const int32_t*)columns + first, count) : vi32_splat(0);
}

INLINE void store_reals(enum xc_datatype datatype, bool is_dynamic, const struct ending* e,
                        const struct xc_result* y, size_t first, size_t count) {
  const struct codec codec = {.datatype = datatype};
  const vf32 low = vf32_splat(y->bounds.low), high = vf32_splat(y->bounds.high);
  const vf32 scales = (vf32)load_if_any(e->scales, first, count),
             bias = (vf32)load_if_any(e->bias, first, count);
  const vf32 offsets = (vf32)load_if_any(e->offsets, first, count);
  const vu32 column_sums = (vu32)load_if_any(e->column_sums, first, count);
  const int32_t* sums = e->sums + first;
  size_t index = e->y_index + first;
  for (size_t r = 0; r < e->rows; r++, sums += e->stride, index += y->layout.row_stride) {
    vf32 x = vf32_load(sums, LANES);
    if (is_dynamic) {
      const struct xc_row_quantization* row = e->quantization + r * e->quantization_stride;
      vu32 steps = (vu32)x;
      if (e->column_sums) steps -= ((vu32)vi32_splat(row->zero_point) + DOT4_OFFSET) * column_sums;
      x = vf32_from_i32((vi32)steps) * scales * row->scale + bias;
      if (e->offsets) x += offsets * ((float)e->row_sums[r] * row->scale);
    }
    if (datatype == XC_FP32 && e->addend) x += vf32_load(e->addend + r * e->addend_stride + first, count);
    store_real(&codec, y->data, index, vf32_clamp(x, low, high), count);
  }
}

// The copies let the compiler know that no store changes them.
#define DEFINE_ENDING(name, ...)                           \
  OUTLINED void name(const struct ending* ending) {        \
    const struct ending e = *ending;                       \
    const struct xc_result y = *e.result;                  \
    FOR_EACH_VECTOR(first, count, e.columns, __VA_ARGS__); \
  }

DEFINE_ENDING(end_in_codes, store_requantized(&e, &y, first, count))
DEFINE_ENDING(end_in_int32, store_integers(&e, &y, first, count))
DEFINE_ENDING(end_in_fp32, store_reals(XC_FP32, false, &e, &y, first, count))
DEFINE_ENDING(end_in_fp16, store_reals(XC_FP16, false, &e, &y, first, count))
DEFINE_ENDING(end_in_bf16, store_reals(XC_BF16, false, &e, &y, first, count))
DEFINE_ENDING(dequantize_to_fp32, store_reals(XC_FP32, true, &e, &y, first, count))
DEFINE_ENDING(dequantize_to_fp16, store_reals(XC_FP16, true, &e, &y, first, count))

static void cancel_b_zero_point(const struct ending e) {
  for (size_t r = 0; r < e.rows; r++) {
    const uint32_t share = (uint32_t)e.b_zero_point * (uint32_t)e.row_sums[r];
    int32_t* const sums = e.sums + r * e.stride;
    for (size_t i = 0; i < e.columns; i += LANES) {
      vi32_store(sums + i, (vi32)((vu32)vi32_load(sums + i, LANES) - share), LANES);
    }
  }
}

void store_results(const struct ending* ending) {
  const struct xc_result* y = ending->result;
  if (ending->b_zero_point) cancel_b_zero_point(*ending);
  switch (y->format.datatype) {
    case XC_FP32:
      (ending->quantization ? dequantize_to_fp32 : end_in_fp32)(ending);
      break;
    case XC_FP16:
      (ending->quantization ? dequantize_to_fp16 : end_in_fp16)(ending);
      break;
    case XC_BF16:
      end_in_bf16(ending);
      break;
    case XC_INT32:
      end_in_int32(ending);
      break;
    default:
      end_in_codes(ending);
  }
  for (size_t row = 0; y->gelu && row < ending->rows; row += TILE_ROWS) {
    gelu_of_tile((float*)y->data + ending->y_index + row * y->layout.row_stride, y->layout.row_stride,
                 min_size(TILE_ROWS, ending->rows - row), ending->columns);
  }
}
