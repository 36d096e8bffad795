// Depthwise convolution with one output channel for each input channel.
#pragma once

#include "pixels.h"

// The filter is in blocks of one vector of channels. Where the channels do not fill the last block, it
// overlaps the one before, if there is one. A block is a vector for each of these:
//   the bias, less the input's zero point times the sum of the taps;
//   for quantized types, the multiplier, and what is added after it;
//   each tap, as fp32 or int32.
struct xc_depthwise {
  struct xc_images images;
  const int32_t* filter;
  struct xc_rescaling output;  // its multiplier is not used
};
