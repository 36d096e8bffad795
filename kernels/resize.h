// Bilinear resizing.
#pragma once

#include "pixels.h"

// The two inputs that an output lies between, along one axis, and their weights.
struct xc_sample {
  uint32_t inputs[2];
  float weights[2];
};

// The axes of `images` give sizes only.
struct xc_resize {
  struct xc_images images;
  const struct xc_sample* row_samples;
  const struct xc_sample* column_samples;
};
