// For kernels that compute on unscaled operands and apply every scale at once, to the result.
#pragma once

#include "codec.h"

// The 32 bits of a lane are an int32 for that datatype, and else an fp32: the number, or a code's distance
// from the zero point.
INLINE vi32 load_unscaled(enum xc_datatype datatype, int32_t zero_point, const void* data, size_t index,
                          size_t count) {
  if (datatype == XC_INT32) return vi32_load((const int32_t*)data + index, count);
  const struct codec codec = codec_of((struct xc_format){datatype, 1, zero_point});
  return (vi32)load_real(&codec, data, index, count);
}

// The inverse. The lanes must be within the datatype's range.
INLINE void store_unscaled(enum xc_datatype datatype, int32_t zero_point, void* data, size_t index, vi32 x,
                           size_t count) {
  if (datatype == XC_INT32) {
    vi32_store((int32_t*)data + index, x, count);
  } else if (element_size(datatype) == 1) {
    vi32_store_8((uint8_t*)data + index, vi32_add(vi32_from_f32((vf32)x), vi32_splat(zero_point)), count);
  } else {
    store_real(&(struct codec){.datatype = datatype}, data, index, (vf32)x, count);
  }
}

// Holds lanes that are already multiplied within the bounds, and stores them.
INLINE void store_bounded(enum xc_datatype datatype, const struct xc_rescaling* output, void* data,
                          size_t index, vi32 x, size_t count) {
  x = datatype == XC_INT32 ? vi32_clamp(x, vi32_splat(output->int_low), vi32_splat(output->int_high))
                           : (vi32)vf32_clamp((vf32)x, vf32_splat(output->low), vf32_splat(output->high));
  store_unscaled(datatype, output->zero_point, data, index, x, count);
}

INLINE void store_rescaled(enum xc_datatype datatype, const struct xc_rescaling* output, void* data,
                           size_t index, vi32 x, size_t count) {
  store_bounded(datatype, output, data, index,
                datatype == XC_INT32 ? x : (vi32)((vf32)x * output->multiplier), count);
}

// store_rescaled over `count` consecutive elements. It reads whole vectors of `lanes`.
#define store_rescaled_row SHARED(store_rescaled_row)
void store_rescaled_row(enum xc_datatype datatype, const struct xc_rescaling* output, void* y,
                        const void* lanes, size_t count);

// Holds `count` codes between two others, each of which fills a vector.
#define clamp_codes SHARED(clamp_codes)
void clamp_codes(void* y, const void* x, size_t count, bool is_signed, vi32 low, vi32 high);

// Compiles the statement once for each datatype, with the variable `datatype` a constant.
#define FOR_DATATYPE(value, ...)                                                            \
  do {                                                                                      \
    struct xc_format chosen = {.datatype = (value)};                                        \
    FOR_DATATYPE_OF(chosen, const enum xc_datatype datatype = chosen.datatype; __VA_ARGS__) \
  } while (0)
