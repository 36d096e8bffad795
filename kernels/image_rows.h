// Walks over one task's rows of an output image.
#pragma once

#include "codec.h"
#include "pixels.h"

// Offsets are in elements.
struct image_row {
  size_t remaining;  // rows of the task, counting this one
  size_t index;      // within its image
  size_t x, y;       // where its input image starts, and where it starts itself
};

INLINE struct image_row first_row(const struct xc_images* images, size_t task) {
  const size_t row = task * images->task_rows, image = row / images->down.outputs;
  return (struct image_row){
      .remaining = min_size(images->task_rows, images->rows - row),
      .index = row % images->down.outputs,
      .x = image * images->down.inputs * images->across.inputs * images->channels,
      .y = row * images->across.outputs * images->channels,
  };
}

INLINE void next_row(const struct xc_images* images, struct image_row* row) {
  row->remaining--;
  row->y += images->across.outputs * images->channels;
  if (++row->index < images->down.outputs) return;
  row->index = 0;
  row->x += images->down.inputs * images->across.inputs * images->channels;
}

#define FOR_EACH_IMAGE_ROW(row, images, task) \
  for (struct image_row row = first_row(images, task); row.remaining > 0; next_row(images, &row))

// The input that a tap reads. It wraps around to a huge number in the padding before the image.
INLINE size_t tap_input(const struct xc_image_axis* axis, size_t output, size_t tap) {
  return output * axis->stride + tap * axis->dilation - axis->before;
}

struct columns {
  size_t first, end;
};

// Finds a task's part of each row, and turns `task` into the number that FOR_EACH_IMAGE_ROW takes.
INLINE struct columns columns_of_task(const struct xc_images* images, const struct xc_pieces* pieces,
                                      size_t* task) {
  const size_t parts = divide_up(images->across.outputs, pieces->task_columns);
  const size_t first = *task % parts * pieces->task_columns;
  *task /= parts;
  return (struct columns){first, min_size(first + pieces->task_columns, images->across.outputs)};
}
