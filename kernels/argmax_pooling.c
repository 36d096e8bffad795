// Argmax pooling, and the unpooling that undoes it.
#include "image_rows.h"
#include "pooling.h"
#include "unscaled.h"

enum { STRIP = 4 };  // vectors of channels that go through a window together

// How many channels of a pixel to do. They are whole vectors if there is room in the row, since the next
// pixel overwrites the excess.
INLINE size_t spilling(size_t channels, size_t room) {
  return round_up(channels, LANES) <= room ? round_up(channels, LANES) : channels;
}

// Padding repeats the edge.
INLINE size_t nearest_input(const struct xc_image_axis* axis, size_t output, size_t tap) {
  const size_t padded = output * axis->taps + tap;
  return min_size(max_size(padded, axis->before) - axis->before, axis->inputs - 1);
}

// The first NaN beats everything.
INLINE vmask beats(enum xc_datatype datatype, vi32 x, vi32 best) {
  if (datatype == XC_INT32) return vi32_lt(best, x);
  return ~vf32_le((vf32)x, (vf32)best) & vf32_eq((vf32)best, (vf32)best);
}

// `taps` holds where each pixel of the window is in x, in the order that the index counts them.
INLINE void argmax_strip(enum xc_datatype datatype, const char* x, const size_t* taps, size_t tap_count,
                         char* y, int32_t* index, size_t channel, size_t vectors, size_t count) {
  vi32 best[STRIP], winners[STRIP];
  UNROLL for (size_t k = 0; k < vectors; k++) {
    best[k] = load_unscaled(datatype, 0, x, taps[0] + channel + k * LANES, count);
    winners[k] = vi32_splat(0);
  }
  for (size_t tap = 1; tap < tap_count; tap++) {
    UNROLL for (size_t k = 0; k < vectors; k++) {
      const vi32 candidate = load_unscaled(datatype, 0, x, taps[tap] + channel + k * LANES, count);
      const vmask wins = beats(datatype, candidate, best[k]);
      best[k] = vi32_select(wins, candidate, best[k]);
      winners[k] = vi32_select(wins, vi32_splat((int32_t)tap), winners[k]);
    }
  }
  UNROLL for (size_t k = 0; k < vectors; k++) {
    store_unscaled(datatype, 0, y, channel + k * LANES, best[k], count);
    vi32_store(index + channel + k * LANES, winners[k], count);
  }
}

INLINE void argmax_pool(const struct xc_indexed_pooling* args, size_t task, enum xc_datatype datatype,
                        size_t* restrict taps) {
  const struct xc_images images = args->images;
  const size_t channels = images.channels, line = images.across.inputs * channels;
  FOR_EACH_IMAGE_ROW(row, &images, task) {
    for (size_t column = 0; column < images.across.outputs; column++) {
      size_t tap_count = 0;
      for (size_t kx = 0; kx < images.across.taps; kx++) {
        const size_t top = row.x + nearest_input(&images.across, column, kx) * channels;
        for (size_t ky = 0; ky < images.down.taps; ky++) {
          taps[tap_count++] = top + nearest_input(&images.down, row.index, ky) * line;
        }
      }
      char* y = images.y + (row.y + column * channels) * element_size(datatype);
      int32_t* index = args->index + row.y + column * channels;
      size_t channel = 0;
      for (; channel + STRIP * LANES <= channels; channel += STRIP * LANES) {
        argmax_strip(datatype, images.x, taps, tap_count, y, index, channel, STRIP, LANES);
      }
      const size_t room = min_size((images.across.outputs - column) * channels,
                                   row.x + images.down.inputs * line - taps[tap_count - 1]);
      FOR_EACH_VECTOR(i, count, spilling(channels, room) - channel,
                      argmax_strip(datatype, images.x, taps, tap_count, y, index, channel + i, 1, count));
    }
  }
}

// The scratch holds a size_t for each pixel of the window.
KERNEL(argmax_pooling, struct xc_indexed_pooling) {
  FOR_DATATYPE(args->images.format.datatype, argmax_pool(args, task, datatype, scratch));
}

// The one input whose window covers an output, and which of its taps land there: at the image's edge, also
// those that were cropped away.
struct source {
  size_t input, first_tap, end_tap;
};

// Given that output + before is input * taps + tap.
INLINE struct source source_of(const struct xc_image_axis* axis, size_t output, size_t input, size_t tap) {
  return (struct source){input, output == 0 ? 0 : tap, output == axis->outputs - 1 ? axis->taps : tap + 1};
}

INLINE vmask lands_here(vi32 index, struct source down, struct source across, size_t height) {
  if (down.end_tap - down.first_tap == 1 && across.end_tap - across.first_tap == 1)
    return vi32_eq(index, vi32_splat((int32_t)(across.first_tap * height + down.first_tap)));
  vmask lands = {0};
  for (size_t kx = across.first_tap; kx < across.end_tap; kx++) {
    lands |= ~vi32_lt(index, vi32_splat((int32_t)(kx * height + down.first_tap))) &
             vi32_lt(index, vi32_splat((int32_t)(kx * height + down.end_tap)));
  }
  return lands;
}

// Does whole windows, of whose taps the output row has the one that `first_index` counts first. It stores
// whole vectors, so there must be room for one behind the last window, in both x and y.
INLINE void unpool_windows(const struct xc_indexed_pooling* args, enum xc_datatype datatype, size_t from,
                           size_t to, size_t windows, size_t first_index) {
  const struct xc_images images = args->images;
  const int32_t zero_point = images.format.zero_point, *const indices = args->index;
  const vi32 height = vi32_splat((int32_t)images.down.taps);
  for (; windows > 0; windows--, from += images.channels) {
    vi32 here = vi32_splat((int32_t)first_index);
    for (size_t tap = 0; tap < images.across.taps;
         tap++, to += images.channels, here = vi32_add(here, height)) {
      size_t i = 0;
      do {
        const vmask lands = vi32_eq(vi32_load(indices + from + i, LANES), here);
        const vi32 x = load_unscaled(datatype, zero_point, images.x, from + i, LANES);
        store_unscaled(datatype, zero_point, images.y, to + i, vi32_select(lands, x, vi32_splat(0)), LANES);
      } while ((i += LANES) < images.channels);
    }
  }
}

INLINE void unpool(const struct xc_indexed_pooling* args, size_t task, enum xc_datatype datatype) {
  const struct xc_images images = args->images;
  const int32_t zero_point = images.format.zero_point;
  const size_t spare =
      divide_up(LANES, images.channels);  // windows at a row's end that go one pixel at a time
  FOR_EACH_IMAGE_ROW(row, &images, task) {
    const size_t padded = row.index + images.down.before;
    const struct source down =
        source_of(&images.down, row.index, padded / images.down.taps, padded % images.down.taps);
    size_t input = images.across.before / images.across.taps, tap = images.across.before % images.across.taps;
    for (size_t column = 0; column < images.across.outputs; column++) {
      const size_t left = images.across.outputs - column;
      if (column > 0 && tap == 0 && down.end_tap - down.first_tap == 1 &&
          left >= (spare + 1) * images.across.taps) {
        const size_t windows = left / images.across.taps - spare;
        unpool_windows(args, datatype, row.x + (down.input * images.across.inputs + input) * images.channels,
                       row.y + column * images.channels, windows, down.first_tap);
        input += windows, column += windows * images.across.taps;
      }
      const struct source across = source_of(&images.across, column, input, tap);
      if (++tap == images.across.taps) tap = 0, input++;
      const size_t from = row.x + (down.input * images.across.inputs + across.input) * images.channels;
      const size_t pixels = min_size(images.across.outputs - column, images.across.inputs - across.input);
      FOR_EACH_VECTOR(i, count, spilling(images.channels, pixels * images.channels), {
        const vmask lands =
            lands_here(vi32_load(args->index + from + i, count), down, across, images.down.taps);
        const vi32 x = load_unscaled(datatype, zero_point, images.x, from + i, count);
        store_unscaled(datatype, zero_point, images.y, row.y + column * images.channels + i,
                       vi32_select(lands, x, vi32_splat(0)), count);
      });
    }
  }
}

KERNEL(unpooling, struct xc_indexed_pooling) {
  FOR_DATATYPE(args->images.format.datatype, unpool(args, task, datatype));
}
