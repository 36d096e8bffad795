#include "convert.h"

#include "codec.h"

enum { TILE = 1024 };  // elements that pass through fp32 at a time

void decode_row(const struct xc_format* format, const void* data, size_t index, float* reals, size_t count) {
  struct codec codec = codec_of(*format);
  FOR_DATATYPE_OF(
      codec, FOR_EACH_VECTOR(i, n, count, vf32_store(reals + i, load_real(&codec, data, index + i, n), n)))
}

void encode_row(const struct xc_format* format, void* data, size_t index, const float* reals, size_t count) {
  struct codec codec = codec_of(*format);
  FOR_DATATYPE_OF(
      codec, FOR_EACH_VECTOR(i, n, count, store_real(&codec, data, index + i, vf32_load(reals + i, n), n)))
}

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
    const struct codec codec = codec_of(row_format(args, row));
    for (size_t first = row * args->columns, end = first + args->columns; first < end; first += TILE) {
      const size_t count = min_size(TILE, end - first);
      const float* reals = as_reals(args, first, count, buffer);
      int8_t* codes = args->codes + first;
      FOR_EACH_VECTOR(
          i, n, count,
          vi32_store_8(codes + i, quantize_steps(&codec, vf32_load(reals + i, n) * multiplier), n));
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
