#include "pooling.h"

#include "image_rows.h"
#include "totals.h"

enum { GROUP = 4 };  // output pixels that go through their windows together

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

// What a kernel is compiled for. The maximum of codes takes them as they are, a vector of bytes at a time,
// since the input and the output have one quantization.
struct pooler {
  enum xc_datatype datatype;
  enum reducer reducer;
  bool takes_bytes;
  int32_t zero_point;
  struct xc_rescaling output;
  vi32 low_codes, high_codes;
};

// The pixels under the window of an output pixel. Distances are in bytes.
struct patch {
  const char* x;
  char* y;
  size_t rows, columns, row_stride, column_stride;
  size_t next_x, next_y;  // to the patch of the next output
};

INLINE struct totals add_tap(const struct pooler* p, struct totals totals, const char* x, size_t count) {
  if (p->takes_bytes)
    return (struct totals){.low = bytes_max(totals.low, bytes_load(x, count), p->datatype == XC_QINT8)};
  return add_to_totals(p->datatype, p->reducer, totals,
                       load_unscaled(p->datatype, p->zero_point, x, 0, count));
}

INLINE void store_pooled(const struct pooler* p, char* y, struct totals totals, size_t taps, size_t count) {
  if (p->takes_bytes) {
    bytes_store(y, bytes_min(totals.low, p->high_codes, p->datatype == XC_QINT8), count);
    return;
  }
  if (p->reducer == SUM) {
    totals.low = p->datatype == XC_INT32
                     ? divide_totals(totals, taps)
                     : (vi32)((vf32)totals.low * (p->output.multiplier / (float)(ptrdiff_t)taps));
  }
  store_bounded(p->datatype, &p->output, y, 0, totals.low, count);
}

// `count` channels, from byte `offset` on, of a constant number of outputs whose patches are alike.
INLINE void pool_vector(const struct pooler* p, struct patch patch, size_t outputs, size_t offset,
                        size_t count) {
  struct totals totals[GROUP];
  UNROLL for (size_t k = 0; k < outputs; k++) {
    totals[k] = p->takes_bytes ? (struct totals){.low = p->low_codes} : empty_totals(p->datatype, p->reducer);
  }
  for (size_t row = 0; row < patch.rows; row++) {
    const char* x = patch.x + offset + row * patch.row_stride;
    for (size_t column = 0; column < patch.columns; column++, x += patch.column_stride) {
      UNROLL for (size_t k = 0; k < outputs; k++) {
        totals[k] = add_tap(p, totals[k], x + k * patch.next_x, count);
      }
    }
  }
  UNROLL for (size_t k = 0; k < outputs; k++) {
    store_pooled(p, patch.y + offset + k * patch.next_y, totals[k], max_size(patch.rows * patch.columns, 1),
                 count);
  }
}

// The last vector of channels overlaps the one before.
INLINE void pool_pixels(const struct pooler* p, struct patch patch, size_t outputs, size_t channels) {
  const size_t width = p->takes_bytes ? VECTOR_BYTES : LANES;
  if (channels < width) {
    pool_vector(p, patch, outputs, 0, channels);
    return;
  }
  for (size_t channel = 0; channel < channels; channel += width) {
    pool_vector(p, patch, outputs, min_size(channel, channels - width) * element_size(p->datatype), width);
  }
}

// The usual fp32 windows are compiled without their loops, which would cost as much as the taps. A maximum
// takes no care of NaN here, and returns false if it may have had to: if arithmetic on the taps gives NaN.
INLINE bool pool_squares(const struct pooler* p, struct patch patch, size_t side, size_t outputs,
                         size_t channels) {
  vmask is_spoiled = {0};
  for (; outputs; outputs--, patch.x += patch.next_x, patch.y += patch.next_y) {
    for (size_t channel = 0; channel < channels; channel += LANES) {
      const size_t offset = min_size(channel, channels - LANES) * sizeof(float);
      vf32 taps[9];
      UNROLL for (size_t i = 0; i < side * side; i++) {
        taps[i] =
            vf32_load(patch.x + offset + i / side * patch.row_stride + i % side * patch.column_stride, LANES);
      }
      vf32 result = taps[0], probe = side == 2 ? taps[0] + taps[3] : taps[0];
      UNROLL for (size_t i = 1; i < side * side; i++) {
        result = p->reducer == MAX ? vf32_max(taps[i], result) : result + taps[i];
        if (i % 2 == 0) probe = vf32_fma(taps[i - 1], taps[i], probe);
      }
      if (p->reducer == MAX) is_spoiled |= vf32_is_nan(probe);
      store_pooled(p, patch.y + offset, (struct totals){.low = (vi32)result}, side * side, LANES);
    }
  }
  return !vmask_any(is_spoiled);
}

// The mean of a window that is too large for one fp32 sum.
static void average_large_window(const struct xc_pooling* args, struct patch patch) {
  const struct xc_format format = args->images.format;
  const double factor = args->output.multiplier / (double)(patch.rows * patch.columns);
  for (size_t channel = 0; channel < args->images.channels; channel += LANES) {
    const size_t count = min_size(LANES, args->images.channels - channel);
    vf64 total = {0};
    for (size_t row = 0; row < patch.rows; row++) {
      for (size_t first = 0; first < patch.columns; first += SUM_BLOCK) {
        const char* x = patch.x + row * patch.row_stride + first * patch.column_stride;
        vf32 sum = {0};
        FOR_DATATYPE(format.datatype, {
          for (size_t left = min_size(SUM_BLOCK, patch.columns - first); left; left--) {
            sum += (vf32)load_unscaled(datatype, format.zero_point, x, channel, count);
            x += patch.column_stride;
          }
        });
        total += __builtin_convertvector(sum, vf64);
      }
    }
    const vf32 mean = __builtin_convertvector(total * factor, vf32);
    store_bounded(format.datatype, &args->output, patch.y, channel, (vi32)mean, count);
  }
}

// How many outputs from `first` on have all their taps inside the image, given that one's span.
INLINE size_t whole_windows(const struct xc_image_axis* axis, size_t first, struct span span) {
  if (span.taps < axis->taps) return 0;
  const size_t room = axis->inputs - 1 - tap_input(axis, first, axis->taps - 1);
  return min_size(room / axis->stride + 1, axis->outputs - first);
}

INLINE vi32 splat_code(const struct xc_rescaling* output, float steps) {
  const uint8_t code = (uint8_t)(vi32_from_f32(vf32_splat(steps))[0] + output->zero_point);
  return splat_element(&code, 1);
}

INLINE void pool(const struct xc_pooling* args, size_t task, enum xc_datatype datatype,
                 enum reducer reducer) {
  const struct xc_images images = args->images;
  const size_t size = element_size(datatype), pixel = images.channels * size,
               line = images.across.inputs * pixel;
  const struct pooler p = {
      .datatype = datatype,
      .reducer = reducer,
      .takes_bytes = reducer == MAX && size == 1,
      .zero_point = images.format.zero_point,
      .output = args->output,
      .low_codes = splat_code(&args->output, args->output.low),
      .high_codes = splat_code(&args->output, args->output.high),
  };
  FOR_EACH_IMAGE_ROW(row, &images, task) {
    const struct span down = span_of(&images.down, row.index);
    bool may_be_square = datatype == XC_FP32 && images.channels >= LANES;
    for (size_t column = 0; column < images.across.outputs;) {
      const struct span across = span_of(&images.across, column);
      const struct patch patch = {
          .x = images.x + row.x * size + down.first_input * line + across.first_input * pixel,
          .y = images.y + row.y * size + column * pixel,
          .rows = down.taps,
          .columns = across.taps,
          .row_stride = images.down.dilation * line,
          .column_stride = images.across.dilation * pixel,
          .next_x = images.across.stride * pixel,
          .next_y = pixel,
      };
      const size_t whole = whole_windows(&images.across, column, across);
      const size_t side = may_be_square && whole && patch.rows == patch.columns ? patch.rows : 0;
      if (datatype == XC_FP32 && (side == 2 || side == 3)) {
        may_be_square = side == 2 ? pool_squares(&p, patch, 2, whole, images.channels)
                                  : pool_squares(&p, patch, 3, whole, images.channels);
        if (may_be_square) column += whole;
      } else if (reducer == SUM && datatype != XC_INT32 && patch.rows * patch.columns > SUM_BLOCK) {
        average_large_window(args, patch);
        column++;
      } else if (whole >= GROUP) {
        pool_pixels(&p, patch, GROUP, images.channels);
        column += GROUP;
      } else {
        pool_pixels(&p, patch, 1, images.channels);
        column++;
      }
    }
  }
}

KERNEL(average_pooling, struct xc_pooling) {
  FOR_DATATYPE(args->images.format.datatype, pool(args, task, datatype, SUM));
}
KERNEL(max_pooling, struct xc_pooling) {
  FOR_DATATYPE(args->images.format.datatype, pool(args, task, datatype, MAX));
}
