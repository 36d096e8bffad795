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

KERNEL(convert, struct xc_convert) {
  const size_t end = min_size(args->count, (task + 1) * args->task_size);
  for (size_t first = task * args->task_size; first < end; first += TILE) {
    float reals[TILE];
    const size_t count = min_size(TILE, end - first);
    decode_row(&args->x_format, args->x, first, reals, count);
    encode_row(&args->y_format, args->y, first, reals, count);
  }
}

KERNEL(copy_bytes, struct xc_copy_bytes) {
  const size_t first = task * args->task_size;
  memcpy((char*)args->y + first, (const char*)args->x + first,
         min_size(args->task_size, args->count - first));
}
