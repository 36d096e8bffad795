// A window is pooled in two passes. The first goes down it, for all pixels of a piece of a row at once, and
// leaves a line in scratch. The second goes across that line. So windows that overlap share their work, and
// the first pass has whole vectors however few the channels are.
#include "pooling.h"

#include "image_rows.h"
#include "overread.h"
#include "totals.h"

enum { GROUP = 4 };  // vectors that go through their taps together
enum { FEW_TAPS = 9 };

// The taps of one output that are inside the image.
struct span {
  size_t first_input, taps;
};

INLINE struct span span_of(const struct xc_image_axis* axis, size_t output) {
  const size_t start = output * axis->stride, end = axis->before + axis->inputs;
  size_t first = 0, last = axis->taps;
  if (start < axis->before) first = divide_up(axis->before - start, axis->dilation);
  if (start + (last - 1) * axis->dilation >= end)
    last = start < end ? divide_up(end - start, axis->dilation) : 0;
  return first < last ? (struct span){tap_input(axis, output, first), last - first} : (struct span){0, 0};
}

// How many outputs from `first` on have all their taps inside the image, given that one's span.
INLINE size_t whole_windows(const struct xc_image_axis* axis, size_t first, struct span span) {
  if (span.taps < axis->taps) return 0;
  return (axis->inputs - 1 - tap_input(axis, first, axis->taps - 1)) / axis->stride + 1;
}

// Distances are in bytes.
struct walk {
  size_t count;
  ptrdiff_t x_stride, y_stride;
};

// For each step of two walks, a pass merges the vectors under its taps and stores a whole vector of totals.
struct pass {
  enum xc_datatype datatype;  // of x
  int32_t zero_point;
  const char* x;
  char* y;
  struct walk inner, outer;
  size_t taps, tap_stride;
  struct overread over;  // for the last of the inner steps, if it `is_ragged`
  bool is_ragged;
  bool has_keys;  // in place of 16-bit floats
};

// A maximum takes elements of fewer than 32 bits without widening them. Codes stay as they are, since the
// input and the output have one quantization, and floats become keys.
INLINE bool stays_narrow(enum xc_datatype datatype, enum reducer reducer) {
  return reducer == MAX && element_size(datatype) < 4;
}

// Keys are int16 in the order of their floats. The negative NaNs would come first, so they are wrapped
// around.
INLINE uint16_t negative_nans(enum xc_datatype datatype) { return datatype == XC_FP16 ? 0x3FF : 0x7F; }
INLINE vu16 mirror_negatives(vu16 bits) { return bits ^ (vu16)((vi16)bits >> 15) >> 1; }
INLINE vi32 keys_of(enum xc_datatype datatype, vi32 floats) {
  return (vi32)(mirror_negatives((vu16)floats) - negative_nans(datatype));
}

INLINE vi32 load_tap(struct pass p, enum reducer reducer, const char* x, size_t vectors) {
  if (vectors == 1) x = readable(p.over, x);
  if (!stays_narrow(p.datatype, reducer)) return load_unscaled(p.datatype, p.zero_point, x, 0, LANES);
  return element_size(p.datatype) == 1 || p.has_keys ? vi32_load(x, LANES)
                                                     : keys_of(p.datatype, vi32_load(x, LANES));
}

INLINE void pool_vectors(struct pass p, enum reducer reducer, const char* x, char* y, size_t vectors) {
  vi32 totals[GROUP];
  UNROLL for (size_t k = 0; k < vectors; k++) totals[k] =
      load_tap(p, reducer, x + k * p.inner.x_stride, vectors);
  for (size_t tap = 1; tap < p.taps; tap++) {
    x += p.tap_stride;
    UNROLL for (size_t k = 0; k < vectors; k++) {
      const vi32 more = load_tap(p, reducer, x + k * p.inner.x_stride, vectors);
      totals[k] = !stays_narrow(p.datatype, reducer) ? merge_lanes(p.datatype, reducer, totals[k], more)
                  : element_size(p.datatype) == 1    ? merge_codes(p.datatype, reducer, totals[k], more)
                                                     : shorts_max(totals[k], more);
    }
  }
  UNROLL for (size_t k = 0; k < vectors; k++) vi32_store(y + k * p.inner.y_stride, totals[k], LANES);
}

INLINE void run_pass(struct pass p, enum xc_datatype datatype, enum reducer reducer, bool has_keys) {
  p.datatype = datatype, p.has_keys = has_keys;
  for (; p.outer.count > 0; p.outer.count--, p.x += p.outer.x_stride, p.y += p.outer.y_stride) {
    const char* x = p.x;
    char* y = p.y;
    size_t left = p.inner.count;
    for (; left >= (size_t)GROUP + p.is_ragged;
         left -= GROUP, x += GROUP * p.inner.x_stride, y += GROUP * p.inner.y_stride) {
      pool_vectors(p, reducer, x, y, GROUP);
    }
    for (; left > 0; left--, x += p.inner.x_stride, y += p.inner.y_stride)
      pool_vectors(p, reducer, x, y, 1);
  }
}

OUTLINED void sum_pass(const struct pass* p) {
  FOR_DATATYPE(p->datatype, if (datatype != XC_INT32) run_pass(*p, datatype, SUM, false));
}

OUTLINED void max_pass(const struct pass* p) {
  if (p->has_keys) {
    run_pass(*p, XC_FP16, MAX, true);
  } else {
    FOR_DATATYPE(p->datatype, run_pass(*p, datatype, MAX, false));
  }
}

// What all pieces of a task have in common.
struct pooler {
  const struct xc_pooling* args;
  enum reducer reducer;
  size_t size, total_size;  // of an element, and of one in a line
  size_t width;             // elements in a vector
  struct overread over;
  char *line, *pooled;  // the results of the two passes
};

// A pass over `elements` consecutive elements of the image.
INLINE struct pass image_pass(const struct pooler* p, const char* x, size_t elements, size_t taps,
                              size_t tap_stride) {
  const struct xc_format format = p->args->images.format;
  return (struct pass){
      .datatype = format.datatype,
      .zero_point = format.zero_point,
      .x = x,
      .y = p->line,
      .inner = {divide_up(elements, p->width), p->width * p->size, VECTOR_BYTES},
      .outer = {.count = 1},
      .taps = taps,
      .tap_stride = tap_stride,
      .over = p->over,
      .is_ragged = elements % p->width,
  };
}

// Pools `count` windows across the line, the first of which starts at its pixel `first`.
INLINE void pool_across(const struct pooler* p, size_t first, size_t count, size_t taps) {
  const struct xc_images* images = &p->args->images;
  const size_t pixel = images->channels * p->total_size, stride = count > 1 ? images->across.stride : 1;
  struct pass pass = {
      .datatype = p->size == p->total_size ? images->format.datatype : XC_FP32,
      .x = p->line + first * pixel,
      .y = p->pooled,
      .inner = {divide_up(stride == 1 ? count * pixel : pixel, VECTOR_BYTES), VECTOR_BYTES, VECTOR_BYTES},
      .outer = {stride == 1 ? 1 : count, stride * pixel, pixel},
      .taps = taps,
      .tap_stride = images->across.dilation * pixel,
      .over = NO_DETOUR,
      .has_keys = p->total_size == 2,
  };
  if (pass.inner.count % GROUP && pass.outer.count > pass.inner.count) {
    // Neighbouring pixels go together. Their last vectors come first, as they spill into the next pixel.
    const size_t vectors = pass.inner.count, last = (vectors - 1) * VECTOR_BYTES;
    pass.x += last, pass.y += last;
    pass.inner = pass.outer;
    pass.outer = (struct walk){vectors, -VECTOR_BYTES, -VECTOR_BYTES};
  }
  p->reducer == MAX ? max_pass(&pass) : sum_pass(&pass);
}

INLINE vi32 splat_key(enum xc_datatype datatype, float number) {
  vi32 floats = {0};
  store_real(&(struct codec){.datatype = datatype == XC_FP16 ? XC_FP16 : XC_BF16}, &floats, 0,
             vf32_splat(number), LANES);
  return keys_of(datatype, splat_element(&floats, 2));
}

// Turns keys back into floats, within the bounds. NaN stays.
INLINE void store_keys(enum xc_datatype datatype, const struct xc_rescaling* output, char* y,
                       const char* keys, size_t bytes) {
  const vi32 low = splat_key(datatype, output->low), high = splat_key(datatype, output->high);
  const vi16 infinity = (vi16)splat_key(datatype, INFINITY);
  for (size_t i = 0; i < bytes; i += VECTOR_BYTES) {
    const vi32 key = shorts_max(vi32_load(keys + i, LANES), low);
    const vi32 is_cut = (vi32)(((vi16)key > (vi16)high) & ~((vi16)key > infinity));
    const vi32 floats =
        (vi32)mirror_negatives((vu16)((high & is_cut) | (key & ~is_cut)) + negative_nans(datatype));
    i + VECTOR_BYTES <= bytes ? vi32_store(y + i, floats, LANES) : bytes_store(y + i, floats, bytes - i);
  }
}

// Stores pixels whose windows each have `taps` taps inside the image.
INLINE void store_pooled(const struct pooler* p, char* y, size_t pixels, size_t taps) {
  const enum xc_datatype datatype = p->args->images.format.datatype;
  const size_t count = pixels * p->args->images.channels;
  struct xc_rescaling output = p->args->output;
  for (size_t i = 0; taps == 0 && i < count * p->total_size; i += VECTOR_BYTES) {
    const vi32 empty = p->total_size == 4   ? empty_lanes(datatype, p->reducer)
                       : p->total_size == 2 ? splat_key(datatype, -INFINITY)
                                            : empty_codes(datatype, MAX);
    vi32_store(p->pooled + i, empty, LANES);
  }
  if (p->total_size == 1) {
    clamp_codes(y, p->pooled, count, datatype == XC_QINT8, splat_code(output.low, output.zero_point),
                splat_code(output.high, output.zero_point));
  } else if (p->total_size == 2) {
    store_keys(datatype, &output, y, p->pooled, 2 * count);
  } else {
    if (p->reducer == SUM) output.multiplier /= (float)(ptrdiff_t)max_size(taps, 1);
    store_rescaled_row(datatype, &output, y, p->pooled, count);
  }
}

// Windows of fp32 that lie alike in the image. `offsets` are those of their taps from `x`.
struct windows {
  const char* x;
  float* y;
  size_t count, x_stride, channels;
  size_t offsets[FEW_TAPS];
};

// A constant number of taps in one pass. The last vector of channels overlaps the one before.
INLINE void pool_taps(struct windows w, const struct xc_rescaling output, enum reducer reducer, size_t taps) {
  const float factor = 1.0f / (float)taps;
  for (; w.count > 0; w.count--, w.x += w.x_stride, w.y += w.channels) {
    for (size_t channel = 0; channel < w.channels; channel += LANES) {
      const size_t first = min_size(channel, w.channels - LANES);
      const char* x = w.x + first * sizeof(float);
      OPAQUE(x);
      vf32 total = vf32_load(x + w.offsets[0], LANES);
      UNROLL for (size_t tap = 1; tap < taps; tap += 2) {
        const vf32 a = vf32_load(x + w.offsets[tap], LANES);
        const vf32 b = tap + 1 < taps ? vf32_load(x + w.offsets[tap + 1], LANES) : a;
        total = reducer == MAX ? extreme_of(MAX, total, a, b) : total + (tap + 1 < taps ? a + b : a);
      }
      store_bounded(XC_FP32, &output, w.y, first, (vi32)(reducer == MAX ? total : total * factor), LANES);
    }
  }
}

#define TAPS_CASE(taps)                                                                                      \
  case taps:                                                                                                 \
    p->reducer == MAX ? pool_taps(w, p->args->output, MAX, taps) : pool_taps(w, p->args->output, SUM, taps); \
    return true;

// For the usual small windows of fp32, two passes cost more than they save. Returns false for any others.
static bool pool_directly(const struct pooler* p, const char* x, size_t rows, size_t columns, char* y,
                          size_t count) {
  const struct xc_images* images = &p->args->images;
  const size_t pixel = images->channels * sizeof(float);
  struct windows w = {x, (float*)y, count, images->across.stride * pixel, images->channels, {0}};
  for (size_t row = 0, tap = 0; row < rows; row++) {
    for (size_t column = 0; column < columns; column++) {
      w.offsets[tap++] =
          (row * images->down.dilation * images->across.inputs + column * images->across.dilation) * pixel;
    }
  }
  switch (rows * columns) {
    TAPS_CASE(2)
    TAPS_CASE(3)
    TAPS_CASE(4)
    TAPS_CASE(6)
    TAPS_CASE(9)
  }
  return false;
}

// Pools the outputs from `first` to before `end` of a row. `x` is the first row of their windows.
static void pool_piece(const struct pooler* p, const char* x, size_t rows, char* y, size_t first,
                       size_t end) {
  const struct xc_images* images = &p->args->images;
  const struct xc_image_axis* axis = &images->across;
  const size_t pixel = images->channels * p->size;
  const size_t start = first * axis->stride,
               stop = (end - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1;
  const size_t left = min_size(max_size(start, axis->before) - axis->before, axis->inputs);
  const size_t right = min_size(max_size(stop, axis->before) - axis->before, axis->inputs);
  if (rows) {
    const struct pass down = image_pass(p, x + left * pixel, (right - left) * images->channels, rows,
                                        images->down.dilation * axis->inputs * pixel);
    p->reducer == MAX ? max_pass(&down) : sum_pass(&down);
  }
  for (size_t column = first, count; column < end; column += count) {
    const struct span across = span_of(axis, column);
    count = min_size(max_size(whole_windows(axis, column, across), 1), end - column);
    if (rows && across.taps) pool_across(p, across.first_input - left, count, across.taps);
    store_pooled(p, y + column * pixel, count, rows * across.taps);
  }
}

// The mean of one window whose sums need 64 bits: it is of int32, or too large for fp32. `x` is its corner.
static void average_exactly(const struct pooler* p, const char* x, size_t rows, size_t columns, char* y) {
  const struct xc_images* images = &p->args->images;
  const size_t channels = images->channels, pixel = channels * p->size, taps = max_size(rows * columns, 1);
  const bool is_int32 = images->format.datatype == XC_INT32;
  union {
    double real;
    int64_t whole;
  }* const sums = (void*)p->pooled;
  memset(sums, 0, channels * sizeof *sums);
  for (size_t row = 0; row < rows; row++, x += images->across.inputs * pixel) {
    for (size_t first = 0; first < columns; first += is_int32 ? 1 : SUM_BLOCK) {
      if (is_int32) {
        for (size_t i = 0; i < channels; i++)
          sums[i].whole += ((const int32_t*)(x + first * pixel))[i];
      } else {
        const struct pass pass =
            image_pass(p, x + first * pixel, channels, min_size(SUM_BLOCK, columns - first), pixel);
        sum_pass(&pass);
        for (size_t i = 0; i < channels; i++)
          sums[i].real += ((const float*)p->line)[i];
      }
    }
  }
  struct xc_rescaling output = p->args->output;
  const double factor = output.multiplier / (double)taps;
  for (size_t i = 0; i < channels; i++) {
    if (is_int32) {
      ((int32_t*)p->line)[i] = (int32_t)(sums[i].whole / (int64_t)taps);
    } else {
      ((float*)p->line)[i] = (float)(sums[i].real * factor);
    }
  }
  output.multiplier = 1;
  store_rescaled_row(images->format.datatype, &output, y, p->line, channels);
}

static void pool(const struct xc_pooling* args, size_t task, enum reducer reducer, char* scratch) {
  const struct xc_images* images = &args->images;
  const enum xc_datatype datatype = images->format.datatype;
  const size_t size = element_size(datatype), pixel = images->channels * size;
  const size_t total_size = stays_narrow(datatype, reducer) ? size : 4;
  vi32 end_of_x[2];
  const struct pooler p = {
      .args = args,
      .reducer = reducer,
      .size = size,
      .total_size = total_size,
      .width = VECTOR_BYTES / total_size,
      .over = allow_overread(images->x, args->pieces.x_bytes, end_of_x),
      .line = scratch,
      .pooled = scratch + args->pieces.line_bytes,
  };
  const bool is_exact =
      reducer == SUM && (datatype == XC_INT32 || images->down.taps + images->across.taps > SUM_BLOCK);
  const bool is_small =
      datatype == XC_FP32 && images->channels >= LANES && images->down.taps <= FEW_TAPS / images->across.taps;
  const struct columns part = columns_of_task(images, &args->pieces, &task);
  FOR_EACH_IMAGE_ROW(row, images, task) {
    const struct span down = span_of(&images->down, row.index);
    const char* x = images->x + row.x * size + down.first_input * images->across.inputs * pixel;
    char* y = images->y + row.y * size;
    for (size_t column = part.first, count; column < part.end; column += count) {
      const struct span across = span_of(&images->across, column);
      count = min_size(args->pieces.columns, part.end - column);
      if (is_exact) {
        count = 1;
        average_exactly(&p, x + across.first_input * pixel, down.taps, across.taps, y + column * pixel);
        continue;
      }
      if (is_small) {
        const size_t alike =
            min_size(max_size(whole_windows(&images->across, column, across), 1), part.end - column);
        if (pool_directly(&p, x + across.first_input * pixel, down.taps, across.taps, y + column * pixel,
                          alike)) {
          count = alike;
          continue;
        }
      }
      pool_piece(&p, x, down.taps, y, column, column + count);
    }
  }
}

KERNEL(average_pooling, struct xc_pooling) { pool(args, task, SUM, scratch); }
KERNEL(max_pooling, struct xc_pooling) { pool(args, task, MAX, scratch); }
