// The loops of depthwise convolution, for any datatype and window.
#pragma once

#include "depthwise.h"
#include "image_rows.h"
#include "tile.h"
#include "unscaled.h"

enum {
  TILE = XC_DEPTHWISE_TILE,
  PIXEL_TILE = 4,    // vectors of one pixel's channels whose sums stay in registers
  SLIDING_TAPS = 3,  // a wider window goes in parts of this width, each of which loads an input once
  WIDEST_WINDOW = 5,
  UNCACHED_BYTES = 4 << 20,  // an input this large is likely to come from memory
};

// What a kernel is compiled for. Only the width of a window is ever constant.
struct variant {
  enum xc_datatype datatype;
  size_t taps, stride;
};

INLINE bool is_quantized(struct variant v) { return element_size(v.datatype) == 1; }
INLINE size_t vectors_before_taps(struct variant v) { return is_quantized(v) ? 3 : 1; }

// Codes stay integers, and keep their zero point.
INLINE vi32 load_input(struct variant v, const char* x, size_t count) {
  if (v.datatype == XC_QINT8) return vi32_load_i8(x, count);
  if (v.datatype == XC_QUINT8) return vi32_load_u8(x, count);
  return load_unscaled(v.datatype, 0, x, 0, count);
}

INLINE vi32 sum_bits(struct variant v, struct running_sum sum) {
  return bits_of(v.datatype == XC_INT32 || is_quantized(v) ? XC_PAIRS : XC_FLOATS, sum);
}

INLINE struct running_sum add_product(struct variant v, struct running_sum sum, vi32 x, vi32 weight) {
  if (is_quantized(v)) return running(vi32_add_short_product(sum_bits(v, sum), x, weight));
  return running(multiply_add(v.datatype == XC_INT32 ? XC_WORDS : XC_FLOATS, sum_bits(v, sum), x, weight));
}

// Where a tile starts. Offsets are in bytes, and wrap around where they lead into padding.
struct tile {
  char* y;
  size_t x;            // the offset of the first tap of the first output
  size_t row, column;  // where that is in the image
  size_t pixel, line;  // the distance to the next column and row
  uint32_t inside;     // for a constant window, a bit for each column that it reads inside the image
  vi32 padding;
};

// Loads each input once, for all the outputs whose window it is in.
INLINE void add_constant_row(struct variant v, const char* image, size_t x, size_t pixel, uint32_t inside,
                             vi32 padding, const vi32* weights, struct running_sum sums[TILE]) {
  vi32 taps[WIDEST_WINDOW];
  UNROLL for (size_t kx = 0; kx < v.taps; kx++) { taps[kx] = weights[kx]; }
  const size_t columns = (TILE - 1) * v.stride + v.taps;
  UNROLL for (size_t column = 0; column < columns; column++, x += pixel) {
    vi32 input = padding;
    if (__builtin_expect(inside >> column & 1, 1)) input = load_input(v, image + x, LANES);
    UNROLL for (size_t kx = 0; kx < v.taps; kx++) {
      const size_t output = (column - kx) / v.stride;
      if (output < TILE && output * v.stride + kx == column)
        sums[output] = add_product(v, sums[output], input, taps[kx]);
    }
  }
}

INLINE void store_sum(struct variant v, const struct xc_depthwise* args, const vi32* block, vi32 sum, char* y,
                      size_t count) {
  if (is_quantized(v)) sum = (vi32)vf32_fma(vf32_from_i32(sum), (vf32)block[1], (vf32)block[2]);
  store_bounded(v.datatype, &args->output, y, 0, sum, count);
}

// One vector of channels of up to TILE pixels, with a constant window.
INLINE void convolve_constant_tile(struct variant v, const struct xc_depthwise* args, const struct tile* tile,
                                   size_t channel, const vi32* block, size_t outputs) {
  const struct xc_images* images = &args->images;
  struct running_sum sums[TILE];
  UNROLL for (size_t k = 0; k < TILE; k++) { sums[k] = running(block[0]); }

  const vi32* weights = block + vectors_before_taps(v);
  size_t row = tile->row, x = tile->x + channel * element_size(v.datatype);
  for (size_t ky = 0; ky < images->down.taps; ky++, weights += v.taps) {
    const uint32_t inside = row < images->down.inputs ? tile->inside : 0;
    if (inside || is_quantized(v))
      add_constant_row(v, images->x, x, tile->pixel, inside, tile->padding, weights, sums);
    row += images->down.dilation;
    x += images->down.dilation * tile->line;
  }

  char* y = tile->y + channel * element_size(v.datatype);
  UNROLL for (size_t k = 0; k < TILE; k++, y += tile->pixel) {
    if (k == outputs) break;
    store_sum(v, args, block, sum_bits(v, sums[k]), y, LANES);
  }
}

// How far apart a tile's sums are: in bytes of the input and of the output, and in vectors of the filter.
struct spacing {
  size_t x, y, filter;
};

// `length` vectors of outputs, with any window. Each tap must lie inside the image for all of them or for
// none. If there are TILE of them, they are pixels of a row, and no window reaches past the row's ends.
INLINE void convolve_any_tile(struct variant v, const struct xc_depthwise* args, const struct tile* tile,
                              size_t channel, const vi32* block, size_t length, struct spacing apart,
                              size_t count) {
  const struct xc_images* images = &args->images;
  const size_t taps = images->across.taps, tap_bytes = images->across.dilation * tile->pixel;
  struct running_sum sums[TILE];
  UNROLL for (size_t k = 0; k < length; k++) { sums[k] = running(block[k * apart.filter]); }

  const vi32* weights = block + vectors_before_taps(v);
  size_t row = tile->row, line = tile->x + channel * element_size(v.datatype);
  for (size_t ky = 0; ky < images->down.taps; ky++, weights += taps) {
    const size_t width = row < images->down.inputs ? images->across.inputs : 0;
    size_t kx = 0, x = line, column = tile->column;
    if (length == TILE && width && apart.x == tap_bytes) {
      const struct variant sliding = {v.datatype, SLIDING_TAPS, 1};
      for (; kx + SLIDING_TAPS <= taps; kx += SLIDING_TAPS, x += SLIDING_TAPS * tap_bytes) {
        add_constant_row(sliding, images->x, x, tap_bytes, UINT32_MAX, tile->padding, weights + kx, sums);
      }
    }
    for (; kx < taps && (width || is_quantized(v)); kx++, x += tap_bytes, column += images->across.dilation) {
      if (length == TILE ? width : column < width) {
        const char* const first = images->x + x;
        UNROLL for (size_t k = 0; k < length; k++) {
          const vi32 input = load_input(v, first + k * apart.x, count);
          sums[k] = add_product(v, sums[k], input, weights[kx + k * apart.filter]);
        }
      } else if (is_quantized(v)) {
        UNROLL for (size_t k = 0; k < length; k++) {
          sums[k] = add_product(v, sums[k], tile->padding, weights[kx + k * apart.filter]);
        }
      }
    }
    row += images->down.dilation;
    line += images->down.dilation * tile->line;
  }

  char* const y = tile->y + channel * element_size(v.datatype);
  UNROLL for (size_t k = 0; k < length; k++) {
    store_sum(v, args, block + k * apart.filter, sum_bits(v, sums[k]), y + k * apart.y, count);
  }
}

INLINE size_t block_vectors(struct variant v, const struct xc_images* images) {
  return vectors_before_taps(v) + images->down.taps * images->across.taps;
}

// The tile that starts at output `first` of a row.
INLINE struct tile tile_at(struct variant v, const struct xc_images* images, const struct image_row* row,
                           size_t first) {
  const size_t size = element_size(v.datatype), pixel = images->channels * size;
  struct tile tile = {
      .y = images->y + row->y * size + first * pixel,
      .row = tap_input(&images->down, row->index, 0),
      .column = tap_input(&images->across, first, 0),
      .pixel = pixel,
      .line = images->across.inputs * pixel,
      .padding = vi32_splat(is_quantized(v) ? images->format.zero_point : 0),
  };
  tile.x = row->x * size + tile.row * tile.line + tile.column * pixel;
  return tile;
}

// The outputs of a row from `first` to `end`, one by one. The tiles lie along the channels.
typedef void pixels_function(const struct xc_depthwise* args, const struct image_row* row, size_t first,
                             size_t end);

INLINE void convolve_pixels(struct variant v, const struct xc_depthwise args, const struct image_row* row,
                            size_t first, size_t end) {
  const size_t channels = args.images.channels, bytes = LANES * element_size(v.datatype);
  const struct spacing apart = {bytes, bytes, block_vectors(v, &args.images)};
  for (; first < end; first++) {
    const struct tile tile = tile_at(v, &args.images, row, first);
    const vi32* block = (const vi32*)args.filter;
    if (channels < LANES) {
      convolve_any_tile(v, &args, &tile, 0, block, 1, apart, channels);
      continue;
    }
    size_t channel = 0;
    for (; channel + PIXEL_TILE * LANES <= channels; channel += PIXEL_TILE * LANES) {
      convolve_any_tile(v, &args, &tile, channel, block, PIXEL_TILE, apart, LANES);
      block += PIXEL_TILE * apart.filter;
    }
    for (; channel < channels; channel += LANES, block += apart.filter) {
      convolve_any_tile(v, &args, &tile, min_size(channel, channels - LANES), block, 1, apart, LANES);
    }
  }
}

// From this many outputs on, a whole tile costs less than they do one by one.
INLINE size_t fewest_outputs(size_t channels) { return channels >= PIXEL_TILE * LANES ? 4 : 2; }

// A task's part of each of its rows.
struct piece {
  size_t row_task, first, end;
};

INLINE struct piece piece_of(const struct xc_depthwise* args, size_t task) {
  const size_t width = args->images.across.outputs;
  if (args->task_columns >= width) return (struct piece){task, 0, width};
  const size_t pieces = divide_up(width, args->task_columns), first = task % pieces * args->task_columns;
  return (struct piece){task / pieces, first, min_size(first + args->task_columns, width)};
}

// Tiles lie along the row where no window reaches past its ends. If a pixel has fewer channels than a vector,
// the vector runs on into the next pixels. Without a stride it gets their results right too, and else the
// vectors after it write over them.
INLINE void convolve_any_rows(struct variant v, const struct xc_depthwise args, size_t task,
                              pixels_function* convolve_singly) {
  const struct xc_images* images = &args.images;
  const struct xc_image_axis across = images->across;
  const struct piece piece = piece_of(&args, task);
  const size_t last_tap = (across.taps - 1) * across.dilation, padded = across.before + across.inputs;
  const size_t inner_first = max_size(divide_up(across.before, across.stride), piece.first);
  const size_t inner_end = min_size(divide_up(padded - min_size(last_tap, padded), across.stride), piece.end);

  const size_t channels = images->channels, pixel = channels * element_size(v.datatype);
  const size_t step = across.stride == 1 ? max_size(LANES / channels, 1) : 1;  // in pixels, between sums
  const size_t reach = (TILE - 1) * step + divide_up(LANES, channels);
  const struct spacing apart = {step * across.stride * pixel, step * pixel, 0};

  FOR_EACH_IMAGE_ROW(row, images, piece.row_task) {
    size_t done = piece.first;
    if (inner_first + reach <= inner_end) {
      convolve_singly(&args, &row, done, inner_first);
      done = inner_first;
      size_t first;
      do {
        first = min_size(done, inner_end - reach);  // The last tile overlaps the one before.
        const struct tile tile = tile_at(v, images, &row, first);
        const vi32* block = (const vi32*)args.filter;
        for (size_t channel = 0; channel < channels; channel += LANES, block += block_vectors(v, images)) {
          const size_t start = min_size(channel, max_size(channels, LANES) - LANES);
          convolve_any_tile(v, &args, &tile, start, block, TILE, apart, LANES);
        }
        done = first + TILE * step;
      } while (first + reach < inner_end && done + fewest_outputs(channels) <= inner_end);
    }
    convolve_singly(&args, &row, done, piece.end);
  }
}

// How many steps it takes to cover a distance, if that is positive. Most are 1, and a division is slow.
INLINE ptrdiff_t steps_in(ptrdiff_t distance, size_t step) {
  return step == 1 || distance <= 0 ? distance : (ptrdiff_t)divide_up((size_t)distance, step);
}

// Bit i says whether column `first + i * step` is inside the image. `first` wraps around in the padding.
INLINE uint32_t columns_inside(size_t first, size_t step, size_t width) {
  const ptrdiff_t start = steps_in((ptrdiff_t)-first, step), end = steps_in((ptrdiff_t)(width - first), step);
  const uint32_t below_start = start <= 0 ? 0 : start < 32 ? (1u << start) - 1 : UINT32_MAX;
  const uint32_t below_end = end <= 0 ? 0 : end < 32 ? (1u << end) - 1 : UINT32_MAX;
  return below_end & ~below_start;
}

// A tile hops from pixel to pixel, which the processor's prefetcher cannot follow. So each vector of channels
// asks for its share of what a later tile will be the first to touch.
INLINE void prefetch_share(struct variant v, uintptr_t later, size_t channel, size_t pixels) {
  const size_t size = element_size(v.datatype);
  for (size_t i = 0; i < pixels * LANES * size; i += 64) {
    __builtin_prefetch((const void*)(later + channel * pixels * size + i));
  }
}

// A constant window needs at least a vector of channels. With a dilation, which goes only without a stride,
// the outputs of a tile lie as far apart as the taps do, so that they still share their inputs.
INLINE void convolve_constant_rows(struct variant v, const struct xc_depthwise args, size_t task,
                                   pixels_function* convolve_singly) {
  const struct xc_images* images = &args.images;
  const struct piece piece = piece_of(&args, task);
  const size_t channels = images->channels, pixel = channels * element_size(v.datatype);
  const size_t line = images->across.inputs * pixel;
  const size_t step = v.stride == 1 ? images->across.dilation : 1;
  const bool prefetches = step == 1 && images->rows * line >= UNCACHED_BYTES;
  const size_t ahead = (images->down.taps - 1) * images->down.dilation * line + 2 * TILE * v.stride * pixel;

  FOR_EACH_IMAGE_ROW(row, images, piece.row_task) {
    for (size_t phase = 0; phase < step; phase++) {
      size_t first = piece.first + phase;
      for (; first + (fewest_outputs(channels) - 1) * step < piece.end; first += TILE * step) {
        struct tile tile = tile_at(v, images, &row, first);
        tile.pixel *= step;
        tile.inside = columns_inside(tile.column, step, images->across.inputs);
        const size_t outputs = (size_t)steps_in((ptrdiff_t)(piece.end - first), step);
        const vi32* block = (const vi32*)args.filter;
        for (size_t channel = 0; channel < channels; channel += LANES, block += block_vectors(v, images)) {
          if (prefetches) {
            prefetch_share(v, (uintptr_t)images->x + tile.x + ahead, channel, TILE * v.stride);
            prefetch_share(v, (uintptr_t)tile.y + 2 * TILE * pixel, channel, TILE);
          }
          convolve_constant_tile(v, &args, &tile, min_size(channel, channels - LANES), block, outputs);
        }
      }
      for (; first < piece.end; first += step) {
        convolve_singly(&args, &row, first, first + 1);
      }
    }
  }
}

// The kernel for any window. It is given copies, so that the compiler knows that no store changes them.
#define DEPTHWISE(name, type)                                                                             \
  OUTLINED void name##_pixels(const struct xc_depthwise* args, const struct image_row* row, size_t first, \
                              size_t end) {                                                               \
    convolve_pixels((struct variant){.datatype = type}, *args, row, first, end);                          \
  }                                                                                                       \
  KERNEL(depthwise_##name, struct xc_depthwise) {                                                         \
    convolve_any_rows((struct variant){.datatype = type}, *args, task, name##_pixels);                    \
  }

#define CONSTANT_DEPTHWISE(name, type, taps, stride)                                          \
  KERNEL(depthwise_##name##_##taps##_by_##stride, struct xc_depthwise) {                      \
    convolve_constant_rows((struct variant){type, taps, stride}, *args, task, name##_pixels); \
  }

// For the datatypes that networks use most: also a kernel for each of the usual window widths and strides.
#define COMMON_DEPTHWISE(name, type)   \
  DEPTHWISE(name, type)                \
  CONSTANT_DEPTHWISE(name, type, 3, 1) \
  CONSTANT_DEPTHWISE(name, type, 3, 2) \
  CONSTANT_DEPTHWISE(name, type, 5, 1) \
  CONSTANT_DEPTHWISE(name, type, 5, 2)
