// A depthwise convolution between two pointwise ones, in fp32, a row of the image at a time. The tensors
// between them are the largest of such a network, and so they never leave the cache.
#pragma once

#include "depthwise.h"
#include "executor.h"
#include "matmul.h"

struct xc_pointwise {
  const float* panels;  // of XC_FLOATS
  const float* bias;    // in whole panels
  size_t depth, columns, panel_columns;
  struct xc_bounds bounds;
  bool gelu;
};

// The depthwise images give the block's x and y, and its tasks. The scratch holds a row of the depthwise
// output, and from `band_offset` on a band of its input's rows.
struct xc_mobile_block {
  struct xc_pointwise expansion;  // none, if its panels are NULL
  xc_kernel depthwise_kernel;
  struct xc_depthwise depthwise;
  struct xc_pointwise projection;
  const float* addend;  // laid out like y, unless it is one row for all
  bool addend_is_row;
  size_t band_offset, band_rows;
};
