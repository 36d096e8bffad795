// Bilinear resizing.
#pragma once

#include "pixels.h"

// The two inputs that an output lies between, along one axis, and their weights.
struct xc_sample {
  uint32_t inputs[2];
  float weights[2];
};

// Output i lies at (start + i * step) / denominator, or at the nearest input if that is outside them.
// Fractions of integers put each between the right two inputs.
struct xc_sampling {
  struct xc_sample* samples;
  int64_t inputs, outputs;
  int64_t start, step, denominator;
};

// The axes of `images` give sizes only. The scratch holds three lines of a piece's outputs.
struct xc_resize {
  struct xc_images images;
  struct xc_pieces pieces;
  struct xc_rescaling output;
  const struct xc_sample* row_samples;
  const struct xc_sample* column_samples;
};
