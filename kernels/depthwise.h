// Depthwise convolution with one output channel for each input channel.
#pragma once

#include "pixels.h"

#define XC_DEPTHWISE_TILE 8  // output pixels of a row whose sums stay in registers

// The filter is in blocks of one vector of channels. Where the channels do not fill the last block, it
// overlaps the one before, or if there is none, it repeats them. A block is a vector for each of these:
//   the bias, less the input's zero point times the sum of the taps;
//   for quantized types, the multiplier, and what is added after it;
//   each tap, as fp32 or int32.
struct xc_depthwise {
  struct xc_images images;
  size_t task_columns;  // whole tiles; if a row is longer, consecutive tasks share the same rows
  const int32_t* filter;
  struct xc_rescaling output;  // its multiplier is not used
};
