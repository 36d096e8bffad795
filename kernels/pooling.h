// Max, average and argmax pooling, and unpooling.
#pragma once

#include "pixels.h"

struct xc_pooling {
  struct xc_images images;
  struct xc_rescaling output;
};

// In unpooling the taps go the other way: tap t of input i writes output i * taps + t - before.
struct xc_indexed_pooling {
  struct xc_images images;
  int32_t* index;
};
