// Multiplies some rows of A by one panel of B, tile by tile.
#pragma once

#include "tile.h"

// The extensions have their own, for their dot products.
#define multiply_strip JOIN_NAME(ISA, multiply_strip)

struct strip {
  struct factors factors;
  size_t rows, columns;

  const int32_t* start;  // what the sums start from, in whole vectors
  size_t start_stride;

  // If `is_final`, fp32 and int32 sums are clamped and quantized ones become codes. Else they are stored as
  // they are, in whole vectors.
  bool is_final;
  void* y;
  size_t y_stride;
  const float* addend;
  size_t addend_stride;
  const float* scales;  // in whole vectors
  const struct xc_result* result;
};

void multiply_strip(enum xc_operands operands, const struct strip* strip);
