#include "endings.h"

#include "codec.h"
#include "strip.h"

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

// Positive floats are in the order of their bits, and the others are below them, so the clamp is an integer
// one. The codes are in the lowest bits.
INLINE vi32 requantized(const struct xc_result* y, vi32 sums, vf32 scales) {
  const vf32 rounder = vf32_splat(ROUNDER + (float)y->format.zero_point);
  const vi32 codes = (vi32)vf32_fma(vf32_from_i32(sums), scales, rounder);
  return vi32_clamp(codes, (vi32)(rounder + y->bounds.low), (vi32)(rounder + y->bounds.high));
}

INLINE vf32 dequantized(const struct ending* e, vi32 sums, const struct columns* columns, size_t row) {
  const struct xc_row_quantization* quantization = e->quantization + row * e->quantization_stride;
  vu32 steps = (vu32)sums;
  if (e->column_sums) steps -= ((vu32)vi32_splat(quantization->zero_point) + DOT4_OFFSET) * columns->sums;
  const vf32 x =
      vf32_from_i32((vi32)steps) * columns->scales * vf32_splat(quantization->scale) + columns->bias;
  return e->offsets ? x + columns->offsets * ((float)e->row_sums[row] * quantization->scale) : x;
}

// Stores `count` results of each row from `row` to `end`, from column `first` on.
INLINE void store_rows(enum xc_datatype datatype, bool is_dynamic, const struct ending* e,
                       const struct xc_result* y, const struct columns* columns, size_t first, size_t count,
                       size_t row, size_t end) {
  const size_t y_stride = y->layout.row_stride * element_size(datatype);
  char* to = (char*)y->data + (e->y_index + first) * element_size(datatype) + row * y_stride;
  for (const int32_t* from = e->sums + row * e->stride + first; row < end;
       row++, from += e->stride, to += y_stride) {
    const vi32 sums = vi32_load(from, LANES);
    if (datatype == XC_QINT8) {
      vi32_store_8(to, requantized(y, sums, columns->scales), count);
    } else if (datatype == XC_INT32) {
      vi32_store(to, vi32_clamp(sums, vi32_splat(y->bounds.int_low), vi32_splat(y->bounds.int_high)), count);
    } else {
      vf32 x = is_dynamic ? dequantized(e, sums, columns, row) : (vf32)sums;
      if (datatype == XC_FP32 && e->addend) x += vf32_load(e->addend + row * e->addend_stride + first, count);
      x = vf32_clamp(x, vf32_splat(y->bounds.low), vf32_splat(y->bounds.high));
      store_real(&(struct codec){.datatype = datatype}, to, 0, x, count);
    }
  }
}

// Goes down each vector of columns, from the last. Storing part of a vector is slow. So where the block is
// one run of Y, most rows store a whole one, and what is too much is written over later.
INLINE void store_block(enum xc_datatype datatype, bool is_dynamic, const struct ending e) {
  const struct xc_result y = *e.result;  // With copies, the compiler knows that no store changes them.
  const bool is_run = y.layout.row_stride == e.columns && !e.addend;
  for (size_t end = e.columns, first; end; end = first) {
    first = (end - 1) / LANES * LANES;
    const size_t count = end - first;
    const struct columns columns = {
        (vf32)load_if_any(e.scales, first, count), (vf32)load_if_any(e.bias, first, count),
        (vf32)load_if_any(e.offsets, first, count), (vu32)load_if_any(e.column_sums, first, count)};
    size_t whole_rows = count == LANES || is_run ? e.rows : 0;
    if (count < LANES && whole_rows) whole_rows -= min_size(e.rows, divide_up(LANES - count, e.columns));
    store_rows(datatype, is_dynamic, &e, &y, &columns, first, LANES, 0, whole_rows);
    store_rows(datatype, is_dynamic, &e, &y, &columns, first, count % LANES, whole_rows, e.rows);
  }
}

#define DEFINE_ENDING(name, datatype, is_dynamic) \
  OUTLINED void name(const struct ending* ending) { store_block(datatype, is_dynamic, *ending); }

DEFINE_ENDING(end_in_codes, XC_QINT8, false)
DEFINE_ENDING(end_in_int32, XC_INT32, false)
DEFINE_ENDING(end_in_fp32, XC_FP32, false)
DEFINE_ENDING(end_in_fp16, XC_FP16, false)
DEFINE_ENDING(end_in_bf16, XC_BF16, false)
DEFINE_ENDING(dequantize_to_fp32, XC_FP32, true)
DEFINE_ENDING(dequantize_to_fp16, XC_FP16, true)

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
  if (y->gelu)
    apply_gelu((float*)y->data + ending->y_index, y->layout.row_stride, ending->rows, ending->columns);
}
