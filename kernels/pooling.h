// Max, average and argmax pooling, and unpooling.
#pragma once

#include "pixels.h"

// The scratch holds a line of a piece's inputs, and then 8 bytes for each of its outputs and a vector.
struct xc_pooling {
  struct xc_images images;
  struct xc_pieces pieces;
  struct xc_rescaling output;
};

// In unpooling the taps go the other way: tap t of input i writes output i * taps + t - before.
struct xc_indexed_pooling {
  struct xc_images images;
  int32_t* index;
};
