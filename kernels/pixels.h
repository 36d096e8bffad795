// What the kernels that map one [N, H, W, C] image to another, pixel by pixel, have in common.
#pragma once

#include <stddef.h>

#include "format.h"

// Along the height or the width. Tap t of output o reads input o * stride + t * dilation - before.
struct xc_image_axis {
  size_t inputs, outputs;
  size_t taps, stride, dilation, before;
};

// The output's rows are counted through the batch, and task t writes those from t * task_rows on.
struct xc_images {
  const char* x;
  char* y;
  struct xc_format format;  // of x
  size_t channels;
  struct xc_image_axis down, across;
  size_t rows, task_rows;
};

// For kernels that take a row in pieces, through lines in scratch. Their tasks may divide the columns too.
struct xc_pieces {
  size_t columns, task_columns;  // outputs of a piece, and of a task
  size_t line_bytes;             // from one line to the next. Each has a vector to spare
  size_t x_bytes;
};
