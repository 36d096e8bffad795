#include "resize.h"

#include "image_rows.h"
#include "overread.h"
#include "unscaled.h"

KERNEL(resize_samples, struct xc_sampling) {
  const int64_t last = args->inputs - 1, denominator = args->denominator;
  const int64_t whole_step = args->step / denominator, part_step = args->step % denominator;
  const double unit = 1 / (double)denominator;
  // The position is whole + part / denominator. It starts above -1.
  int64_t whole = (args->start + denominator) / denominator - 1, part = args->start - whole * denominator;
  for (int64_t i = 0; i < args->outputs; i++, whole += whole_step, part += part_step) {
    if (part >= denominator) part -= denominator, whole++;
    const int64_t first = whole < 0 ? 0 : whole < last ? whole : last;
    const double fraction = whole >= 0 && whole < last ? (double)part * unit : 0;
    args->samples[i] = (struct xc_sample){
        .inputs = {(uint32_t)first, (uint32_t)(first < last ? first + 1 : last)},
        .weights = {(float)(1 - fraction), (float)fraction},
    };
  }
}

INLINE vf32 blend(const struct xc_sample* sample, vf32 a, vf32 b) {
  return vf32_fma(b, vf32_splat(sample->weights[1]), a * sample->weights[0]);
}

// Resizes a piece of the input's row at `x` into a line of fp32. Each pixel overwrites the excess of the
// last.
INLINE void resize_across(const struct xc_resize* args, enum xc_datatype datatype, const char* x,
                          struct overread over, struct columns piece, float* line) {
  const size_t channels = args->images.channels, size = element_size(datatype),
               last = (channels - 1) / LANES * LANES;
  const int32_t zero_point = args->images.format.zero_point;
  const struct xc_sample* const samples = args->column_samples;
  for (size_t column = piece.first; column < piece.end; column++, line += channels) {
    const struct xc_sample across = samples[column];
    const char *a = x + across.inputs[0] * channels * size, *b = x + across.inputs[1] * channels * size;
    for (size_t i = 0; i < last; i += LANES) {
      vf32_store(line + i,
                 blend(&across, (vf32)load_unscaled(datatype, zero_point, a, i, LANES),
                       (vf32)load_unscaled(datatype, zero_point, b, i, LANES)),
                 LANES);
    }
    a = readable(over, a + last * size), b = readable(over, b + last * size);
    const vf32 rest = blend(&across, (vf32)load_unscaled(datatype, zero_point, a, 0, LANES),
                            (vf32)load_unscaled(datatype, zero_point, b, 0, LANES));
    // A store that crosses a cache line is slow, and a short one seldom does.
    channels - last <= sizeof(vblock) / sizeof(float) ? memcpy(line + last, &rest, sizeof(vblock))
                                                      : memcpy(line + last, &rest, sizeof rest);
  }
}

// Blends two lines straight into whole vectors of codes, if they need no rescaling. Returns how many it did.
INLINE size_t blend_codes(const struct xc_resize* args, struct xc_sample down, const float* upper,
                          const float* lower, char* y, size_t count) {
  const struct xc_rescaling output = args->output;
  const bool is_signed = args->images.format.datatype == XC_QINT8;
  size_t done = 0;
  for (; output.multiplier == 1 && done + VECTOR_BYTES <= count; done += VECTOR_BYTES) {
    vi32 steps[4];
    UNROLL for (size_t k = 0; k < 4; k++) {
      const size_t i = done + k * LANES;
      steps[k] = vi32_from_f32(blend(&down, vf32_load(upper + i, LANES), vf32_load(lower + i, LANES)));
    }
    store_codes(y + done, steps, is_signed, output.zero_point);
  }
  return done;
}

// Each row of the input is resized across only once for the rows of the output that lie beside it. The line
// of an even row stays until the next even row replaces it, and likewise that of an odd row.
static void resize_piece(const struct xc_resize* args, size_t task, struct overread over,
                         struct columns piece, char* scratch) {
  const struct xc_images* images = &args->images;
  const enum xc_datatype stored = images->format.datatype;
  const size_t size = element_size(stored), count = (piece.end - piece.first) * images->channels;
  const char* held[2] = {NULL, NULL};
  FOR_EACH_IMAGE_ROW(row, images, task) {
    const struct xc_sample down = args->row_samples[row.index];
    float* lines[2];
    for (size_t k = 0; k < 2; k++) {
      const size_t slot = down.inputs[k] % 2;
      const char* x = images->x + (row.x + down.inputs[k] * images->across.inputs * images->channels) * size;
      lines[k] = (float*)(scratch + slot * args->pieces.line_bytes);
      if (held[slot] == x) continue;
      held[slot] = x;
      FOR_DATATYPE(stored, if (datatype != XC_INT32) resize_across(args, datatype, x, over, piece, lines[k]));
    }
    char* y = images->y + (row.y + piece.first * images->channels) * size;
    float* reals = (float*)(stored == XC_FP32 ? y : scratch + 2 * args->pieces.line_bytes);
    const float *upper = lines[0], *lower = lines[1];
    const size_t done = size == 1 ? blend_codes(args, down, upper, lower, y, count) : 0;
    upper += done, lower += done;
    FOR_EACH_VECTOR(
        i, n, count - done,
        vf32_store(reals + i, blend(&down, vf32_load(upper + i, LANES), vf32_load(lower + i, LANES)), n));
    if (stored != XC_FP32) store_rescaled_row(stored, &args->output, y + done, reals, count - done);
  }
}

KERNEL(resize_bilinear, struct xc_resize) {
  vi32 end_of_x[2];
  const struct overread over = allow_overread(args->images.x, args->pieces.x_bytes, end_of_x);
  const struct columns part = columns_of_task(&args->images, &args->pieces, &task);
  for (size_t first = part.first; first < part.end; first += args->pieces.columns) {
    resize_piece(args, task, over, (struct columns){first, min_size(first + args->pieces.columns, part.end)},
                 scratch);
  }
}
