// The loops of depthwise convolution, for any datatype and window.
#pragma once

#include "depthwise.h"
#include "image_rows.h"
#include "unscaled.h"

enum {
  TILE = 8,        // output pixels of a row whose sums stay in registers
  ANY_WINDOW = 0,  // in place of a constant number of taps and stride
  WIDEST_WINDOW = 5,
  UNCACHED_BYTES = 4 << 20,  // an input this large is likely to come from memory
};

// What a kernel is compiled for. Only the width of a window is ever constant, and then it has no dilation.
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

INLINE vi32 add_product(struct variant v, vi32 sum, vi32 x, vi32 weight) {
  if (is_quantized(v)) return vi32_add_short_product(sum, x, weight);
  if (v.datatype == XC_INT32) return (vi32)((vu32)sum + (vu32)x * (vu32)weight);
  return (vi32)vf32_fma((vf32)x, (vf32)weight, (vf32)sum);
}

// A tile of one vector of channels. Offsets are in bytes, and wrap around where they lead into padding.
struct tile {
  size_t x;            // the offset of the first tap of the first output
  size_t row, column;  // where that is in the image
  size_t pixel, line;  // the distance to the next column and row
  uint32_t inside;     // for a constant window, a bit for each column that it reads inside the image
  vi32 padding;
};

// Loads each input once, for all the outputs whose window it is in.
INLINE void add_constant_row(struct variant v, const char* image, size_t x, size_t pixel, uint32_t inside,
                             vi32 padding, const vi32* weights, vi32 sums[TILE]) {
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

INLINE void add_any_row(struct variant v, const struct xc_images* images, const struct tile* tile, size_t x,
                        size_t width, const vi32* weights, size_t count, vi32 sums[TILE]) {
  const struct xc_image_axis across = images->across;
  for (size_t kx = 0; kx < across.taps; kx++) {
    size_t column = tile->column + kx * across.dilation, at = x + kx * across.dilation * tile->pixel;
    UNROLL for (size_t k = 0; k < TILE; k++, column += across.stride, at += across.stride * tile->pixel) {
      vi32 input = tile->padding;
      if (__builtin_expect(column < width, 1)) input = load_input(v, images->x + at, count);
      sums[k] = add_product(v, sums[k], input, weights[kx]);
    }
  }
}

INLINE void convolve_tile(struct variant v, const struct xc_depthwise* args, const struct tile* tile,
                          size_t channel, size_t count, const vi32* block, char* y, size_t outputs) {
  const struct xc_images* images = &args->images;
  vi32 sums[TILE];
  UNROLL for (size_t k = 0; k < TILE; k++) { sums[k] = block[0]; }

  const vi32* weights = block + vectors_before_taps(v);
  size_t row = tile->row, x = tile->x + channel * element_size(v.datatype);
  for (size_t ky = 0; ky < images->down.taps; ky++, weights += images->across.taps) {
    const bool is_inside = row < images->down.inputs;
    if (v.taps == ANY_WINDOW) {
      add_any_row(v, images, tile, x, is_inside ? images->across.inputs : 0, weights, count, sums);
    } else {
      add_constant_row(v, images->x, x, tile->pixel, is_inside ? tile->inside : 0, tile->padding, weights,
                       sums);
    }
    row += images->down.dilation;
    x += images->down.dilation * tile->line;
  }

  const vf32 multiplier = (vf32)block[is_quantized(v) ? 1 : 0], offset = (vf32)block[is_quantized(v) ? 2 : 0];
  UNROLL for (size_t k = 0; k < TILE; k++, y += tile->pixel) {
    if (k == outputs) break;
    if (is_quantized(v)) sums[k] = (vi32)vf32_fma(vf32_from_i32(sums[k]), multiplier, offset);
    store_bounded(v.datatype, &args->output, y, channel, sums[k], count);
  }
}

// Bit i says whether column `first + i` is inside the image. `first` wraps around in the padding.
INLINE uint32_t columns_inside(size_t first, size_t width) {
  const ptrdiff_t start = (ptrdiff_t)-first, end = (ptrdiff_t)(width - first);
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

// A constant window needs at least a vector of channels.
INLINE void convolve_rows(struct variant v, const struct xc_depthwise args, size_t task) {
  const struct xc_images* images = &args.images;
  const size_t size = element_size(v.datatype), channels = images->channels;
  const size_t block_vectors = vectors_before_taps(v) + images->down.taps * images->across.taps;
  struct tile tile = {.pixel = channels * size, .line = images->across.inputs * channels * size};
  const bool prefetches = v.taps != ANY_WINDOW && images->rows * tile.line >= UNCACHED_BYTES;
  const size_t ahead =
      (images->down.taps - 1) * images->down.dilation * tile.line + 2 * TILE * v.stride * tile.pixel;
  if (is_quantized(v)) tile.padding = vi32_splat(images->format.zero_point);

  FOR_EACH_IMAGE_ROW(row, images, task) {
    tile.row = tap_input(&images->down, row.index, 0);
    for (size_t first = 0; first < images->across.outputs; first += TILE) {
      tile.column = tap_input(&images->across, first, 0);
      tile.inside = columns_inside(tile.column, images->across.inputs);
      tile.x = row.x * size + tile.row * tile.line + tile.column * tile.pixel;
      char* y = images->y + row.y * size + first * tile.pixel;
      const size_t outputs = images->across.outputs - first;
      const vi32* block = (const vi32*)args.filter;
      if (v.taps == ANY_WINDOW && channels < LANES) {
        convolve_tile(v, &args, &tile, 0, channels, block, y, outputs);
        continue;
      }
      for (size_t channel = 0; channel < channels; channel += LANES, block += block_vectors) {
        if (prefetches) {
          prefetch_share(v, (uintptr_t)images->x + tile.x + ahead, channel, TILE * v.stride);
          prefetch_share(v, (uintptr_t)y + 2 * TILE * tile.pixel, channel, TILE);
        }
        convolve_tile(v, &args, &tile, min_size(channel, channels - LANES), LANES, block, y, outputs);
      }
    }
  }
}

#define DEPTHWISE(name, ...) \
  KERNEL(depthwise_##name, struct xc_depthwise) { convolve_rows((struct variant){__VA_ARGS__}, *args, task); }

// For the datatypes that networks use most: a kernel for each of the usual window widths and strides.
#define COMMON_DEPTHWISE(name, datatype)            \
  DEPTHWISE(name, datatype, ANY_WINDOW, ANY_WINDOW) \
  DEPTHWISE(name##_3_by_1, datatype, 3, 1)          \
  DEPTHWISE(name##_3_by_2, datatype, 3, 2)          \
  DEPTHWISE(name##_5_by_1, datatype, 5, 1)          \
  DEPTHWISE(name##_5_by_2, datatype, 5, 2)
