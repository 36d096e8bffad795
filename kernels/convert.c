#include "convert.h"

#include "step.h"
#include "unscaled.h"

enum { TILE = 1024 };  // elements that pass through fp32 at a time

void decode_row(const struct xc_format* format, const void* data, size_t index, float* reals, size_t count) {
  struct codec codec = codec_of(*format);
  FOR_DATATYPE_OF(
      codec, FOR_EACH_VECTOR(i, n, count, vf32_store(reals + i, load_real(&codec, data, index + i, n), n)))
}

// Quantizes four vectors at a time, leaving the clamping to integer saturation. That goes wrong only where
// the conversion to int32 does, so it stops there or at the last whole block. Returns how many elements it
// did.
INLINE size_t quantize_blocks(const float* reals, uint8_t* codes, size_t count, float inverse_scale,
                              bool is_signed, int32_t zero_point) {
  size_t done = 0;
  for (; done + 4 * LANES <= count; done += 4 * LANES) {
    vi32 steps[4];
    UNROLL for (int k = 0; k < 4; k++) {
      steps[k] = vi32_from_f32(vf32_load(reals + done + k * LANES, LANES) * inverse_scale);
    }
    const vi32 least = vi32_min(vi32_min(steps[0], steps[1]), vi32_min(steps[2], steps[3]));
    if (vmask_any(vi32_eq(least, vi32_splat(INT32_MIN)))) break;
    store_codes(codes + done, steps, is_signed, zero_point);
  }
  return done;
}

static void quantize(struct xc_format format, float inverse_scale, const float* reals, uint8_t* codes,
                     size_t count) {
  const size_t done = format.datatype == XC_QINT8
                          ? quantize_blocks(reals, codes, count, inverse_scale, true, format.zero_point)
                          : quantize_blocks(reals, codes, count, inverse_scale, false, format.zero_point);
  const struct codec codec = codec_of(format);
  FOR_EACH_VECTOR(i, n, count - done, {
    vi32_store_8(codes + done + i, quantize_steps(&codec, vf32_load(reals + done + i, n) * inverse_scale), n);
  });
}

void encode_row(const struct xc_format* format, void* data, size_t index, const float* reals, size_t count) {
  struct codec codec = codec_of(*format);
  if (codec.datatype == XC_QINT8 || codec.datatype == XC_QUINT8) {
    quantize(*format, 1.0f / format->scale, reals, (uint8_t*)data + index, count);
    return;
  }
  FOR_DATATYPE_OF(
      codec, FOR_EACH_VECTOR(i, n, count, store_real(&codec, data, index + i, vf32_load(reals + i, n), n)))
}

INLINE void store_rescaled_lanes(enum xc_datatype datatype, const struct xc_rescaling output, char* y,
                                 const int32_t* lanes, size_t count) {
  size_t done = 0;
  for (; element_size(datatype) == 1 && done + 4 * LANES <= count; done += 4 * LANES) {
    vi32 steps[4];
    UNROLL for (int k = 0; k < 4; k++) {
      const vf32 x = vf32_load(lanes + done + k * LANES, LANES) * output.multiplier;
      steps[k] = vi32_from_f32(vf32_clamp(x, vf32_splat(output.low), vf32_splat(output.high)));
    }
    store_codes(y + done, steps, datatype == XC_QINT8, output.zero_point);
  }
  FOR_EACH_VECTOR(i, n, count - done,
                  store_rescaled(datatype, &output, y, done + i, vi32_load(lanes + done + i, LANES), n));
}

void store_rescaled_row(enum xc_datatype stored, const struct xc_rescaling* output, void* y,
                        const void* lanes, size_t count) {
  FOR_DATATYPE(stored, store_rescaled_lanes(datatype, *output, y, lanes, count));
}

INLINE void clamp_bytes(char* y, const char* x, size_t count, bool is_signed, vi32 low, vi32 high) {
  size_t i = 0;
#pragma GCC unroll 2
  for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES) {
    vi32_store(y + i, bytes_clamp(vi32_load(x + i, LANES), low, high, is_signed), LANES);
  }
  if (i == count) return;
  const vi32 codes = bytes_load(x + i, count % VECTOR_BYTES);
  bytes_store(y + i, bytes_clamp(codes, low, high, is_signed), count % VECTOR_BYTES);
}

void clamp_codes(void* y, const void* x, size_t count, bool is_signed, vi32 low, vi32 high) {
  is_signed ? clamp_bytes(y, x, count, true, low, high) : clamp_bytes(y, x, count, false, low, high);
}

// The step's bounds count codes from the least.
STEP(clamp_codes) {
  const bool is_signed = step->operands[0].format.datatype == XC_QINT8;
  const int32_t least = is_signed ? INT8_MIN : 0;
  FOR_EACH_ROW(clamp_codes(output, input, columns, is_signed, splat_code(step->low, least),
                           splat_code(step->high, least)));
}

INLINE void dequantize_to_fp16(const struct xc_step* step, const struct xc_tile* tile,
                               enum xc_datatype datatype) {
  struct codec codec = codec_of(step->operands[1].format);
  codec.datatype = datatype;
  FOR_EACH_ROW(FOR_EACH_VECTOR(i, n, columns,
                               vf32_store_f16((uint16_t*)output + i, load_real(&codec, input, i, n), n)));
}

STEP(qint8_to_fp16) { dequantize_to_fp16(step, tile, XC_QINT8); }
STEP(quint8_to_fp16) { dequantize_to_fp16(step, tile, XC_QUINT8); }

// A piece of a row as fp32: in place, or else decoded into `buffer`.
static const float* as_reals(const struct xc_convert_rows* args, size_t index, size_t count, float* buffer) {
  if (args->format.datatype == XC_FP32) return (const float*)args->reals + index;
  decode_row(&args->format, args->reals, index, buffer, count);
  return buffer;
}

// Chooses the quantization that spreads the row, and zero, over all codes. Returns the inverse of its scale.
static float choose_quantization(const struct xc_convert_rows* args, size_t row, float* buffer) {
  vf32 lows = {0}, highs = {0};
  vmask nans = {0};
  for (size_t first = 0; first < args->columns; first += TILE) {
    const size_t count = min_size(TILE, args->columns - first);
    const float* reals = as_reals(args, row * args->columns + first, count, buffer);
    FOR_EACH_VECTOR(i, n, count, {
      const vf32 x = vf32_load(reals + i, n);
      lows = vf32_min(lows, x);
      highs = vf32_max(highs, x);
      nans |= vf32_is_nan(x);
    });
  }
  const float low = vf32_reduce_min(lows), range = vf32_reduce_max(highs) - low;
  const float multiplier = range == 0 ? 1 : 255 / range;
  if (vmask_any(nans) || !isfinite(range) || !isfinite(multiplier)) {
    args->quantization[row] = (struct xc_row_quantization){1, 0};
    return 1;
  }
  const vf32 zero_point = vf32_clamp(vf32_splat(-128 - low * multiplier), vf32_splat(-128), vf32_splat(127));
  args->quantization[row] = (struct xc_row_quantization){1 / multiplier, vi32_from_f32(zero_point)[0]};
  return multiplier;
}

static struct xc_format row_format(const struct xc_convert_rows* args, size_t row) {
  return (struct xc_format){XC_QINT8, args->quantization[row].scale, args->quantization[row].zero_point};
}

KERNEL(quantize_rows, struct xc_convert_rows) {
  float buffer[TILE];
  for (size_t row = task * args->task_rows; row < min_size(args->rows, (task + 1) * args->task_rows); row++) {
    const float multiplier = choose_quantization(args, row, buffer);
    for (size_t first = row * args->columns, end = first + args->columns; first < end; first += TILE) {
      const size_t count = min_size(TILE, end - first);
      quantize(row_format(args, row), multiplier, as_reals(args, first, count, buffer),
               (uint8_t*)args->codes + first, count);
    }
  }
}

KERNEL(dequantize_rows, struct xc_convert_rows) {
  float buffer[TILE];
  for (size_t row = task * args->task_rows; row < min_size(args->rows, (task + 1) * args->task_rows); row++) {
    const struct xc_format format = row_format(args, row);
    for (size_t first = row * args->columns, end = first + args->columns; first < end; first += TILE) {
      const size_t count = min_size(TILE, end - first);
      decode_row(&format, args->codes, first, buffer, count);
      encode_row(&args->format, args->reals, first, buffer, count);
    }
  }
}

KERNEL(copy_bytes, struct xc_copy_bytes) {
  const size_t first = task * args->task_size;
  memcpy((char*)args->y + first, (const char*)args->x + first,
         min_size(args->task_size, args->count - first));
}
