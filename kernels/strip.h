// Multiplies some rows of A by one panel of B, tile by tile.
#pragma once

#include "tile.h"

// The strides are in elements.
struct strip {
  struct factors factors;
  size_t rows, columns;
  const int32_t* start;  // what the sums start from, in whole vectors
  size_t start_stride;
  void* y;  // where they go, in whole vectors unless the strip `finishes`
  size_t y_stride;

  // For XC_FLOATS only: whether the tiles make results of their sums, and how.
  bool finishes;
  const float* addend;
  size_t addend_stride;
  struct xc_bounds bounds;
  bool gelu;
};

// Replaces the fp32 results of one tile with their GELU.
#define gelu_of_tile SHARED(gelu_of_tile)
void gelu_of_tile(float* y, size_t stride, size_t rows, size_t columns);

// The same for any number of rows.
INLINE void apply_gelu(float* y, size_t stride, size_t rows, size_t columns) {
  for (size_t row = 0; row < rows; row += TILE_ROWS) {
    gelu_of_tile(y + row * stride, stride, min_size(TILE_ROWS, rows - row), columns);
  }
}

// The strips whose sums are floats, or plain int32.
#define multiply_floats SHARED(multiply_floats)
#define multiply_numbers SHARED(multiply_numbers)
void multiply_floats(const struct strip* strip);
void multiply_numbers(enum xc_operands operands, const struct strip* strip);

// Those of quantized operands.
#define multiply_codes EXTENDED(multiply_codes)
void multiply_codes(enum xc_operands operands, const struct strip* strip);
