#include "mobile_block.h"

#include "image_rows.h"
#include "strip.h"

static void convolve_points(const struct xc_pointwise* layer, const float* x, size_t pixels,
                            const float* addend, size_t addend_stride, float* y) {
  const size_t width = layer->panel_columns;
  struct strip strip = {
      .factors = {.a = (const char*)x,
                  .a_row_stride = layer->depth * sizeof(float),
                  .a_word_stride = sizeof(float),
                  .b_stride = width * sizeof(float),
                  .ahead = (const char*)x,
                  .segments = 1,
                  .words = layer->depth},
      .rows = pixels,
      .finishes = true,
      .y_stride = layer->columns,
      .addend_stride = addend_stride,
      .bounds = layer->bounds,
      .gelu = layer->gelu,
  };
  for (size_t column = 0; column < layer->columns; column += width) {
    strip.factors.b = (const char*)(layer->panels + column * layer->depth);
    strip.columns = min_size(width, layer->columns - column);
    strip.start = (const int32_t*)layer->bias + column;
    strip.addend = addend ? addend + column : NULL;
    strip.y = y + column;
    multiply_floats(&strip);
  }
}

// The rows of the expanded image from `first` to `end`.
struct band {
  float* rows;
  size_t first, end;
};

// Brings the rows that output row `index` reads into the band.
INLINE void expand_rows(const struct xc_mobile_block* args, const float* image, size_t index,
                        struct band* band) {
  const struct xc_image_axis* down = &args->depthwise.images.down;
  const size_t width = args->depthwise.images.across.inputs, line = width * args->expansion.columns;
  const size_t top = index * down->stride;
  const size_t first = min_size(max_size(top, down->before) - down->before, down->inputs);
  const size_t end = min_size(max_size(top + down->taps, down->before) - down->before, down->inputs);
  if (index == 0 || first >= band->end) band->first = band->end = first;
  if (end - band->first > args->band_rows) {
    memmove(band->rows, band->rows + (first - band->first) * line,
            (band->end - first) * line * sizeof(float));
    band->first = first;
  }
  convolve_points(&args->expansion, image + band->end * width * args->expansion.depth,
                  (end - band->end) * width, NULL, 0, band->rows + (band->end - band->first) * line);
  band->end = end;
}

KERNEL(mobile_block, struct xc_mobile_block) {
  const struct xc_images* images = &args->depthwise.images;
  const struct xc_image_axis down = images->down, across = images->across;
  const size_t columns = args->projection.columns,
               end = min_size((task + 1) * images->task_rows, images->rows);
  const size_t x_channels = args->expansion.panels ? args->expansion.depth : images->channels;
  struct band band = {.rows = (float*)((char*)scratch + args->band_offset)};

  struct xc_depthwise one_row = args->depthwise;
  one_row.images.y = scratch;
  one_row.images.rows = one_row.images.task_rows = one_row.images.down.outputs = 1;

  for (size_t row = task * images->task_rows; row < end; row++) {
    const size_t index = row % down.outputs;
    const float* x = (const float*)images->x + row / down.outputs * down.inputs * across.inputs * x_channels;
    if (args->expansion.panels) {
      expand_rows(args, x, index, &band);
      x = band.rows;
      one_row.images.down.inputs = band.end - band.first;
    }
    one_row.images.x = (const char*)x;
    one_row.images.down.before = down.before + band.first - index * down.stride;  // It may wrap around.
    args->depthwise_kernel(&one_row, 0, NULL);

    const size_t first = row * across.outputs * columns;
    const float* addend = args->addend && !args->addend_is_row ? args->addend + first : args->addend;
    convolve_points(&args->projection, scratch, across.outputs, addend, args->addend_is_row ? 0 : columns,
                    (float*)images->y + first);
  }
}
