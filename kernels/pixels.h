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
