#include "endings.h"

#include "strip.h"

// Stores `count` results of each row from `row` to `end`, from column `first` on.
INLINE void store_rows(enum xc_datatype datatype, bool is_dynamic, const struct ending* e,
                       const struct xc_result* y, const struct columns* columns, size_t first, size_t count,
                       size_t row, size_t end) {
  const size_t y_stride = y->layout.row_stride * element_size(datatype);
  char* to = (char*)y->data + (e->y_index + first) * element_size(datatype) + row * y_stride;
  for (const int32_t* from = e->sums + row * e->stride + first; row < end;
       row++, from += e->stride, to += y_stride) {
    store_vector(datatype, is_dynamic, e->column_sums, e, y, columns, vi32_load(from, LANES), row, first, to,
                 count);
  }
}

// Goes down each vector of columns, from the last. Storing part of a vector is slow. So where the block is
// one run of Y, most rows store a whole one, and what is too much is written over later.
INLINE void store_block(enum xc_datatype datatype, bool is_dynamic, const struct ending e) {
  const struct xc_result y = *e.result;  // With copies, the compiler knows that no store changes them.
  if (e.rows == 1) {
    FOR_EACH_VECTOR(first, count, e.columns, {
      const struct columns columns = columns_of(&e, first, count);
      store_rows(datatype, is_dynamic, &e, &y, &columns, first, count, 0, 1);
    });
    return;
  }
  const bool is_run = y.layout.row_stride == e.columns && !e.addend;
  for (size_t end = e.columns, first; end; end = first) {
    first = (end - 1) / LANES * LANES;
    const size_t count = end - first;
    const struct columns columns = columns_of(&e, first, count);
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
