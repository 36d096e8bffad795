// Multiplies some rows of A by one panel of B, tile by tile.
#pragma once

#include "tile.h"

// The extensions have their own, for their dot products.
#define multiply_strip JOIN_NAME(ISA, multiply_strip)

enum ending {
  KEEP_SUMS,   // stores them as they are, in whole vectors
  FINISH,      // clamps fp32 and int32 sums, and turns quantized ones into codes
  DEQUANTIZE,  // turns the sums of qdint8 rows into fp32, and finishes those
};

// The strides are in elements. What has a number for each column is read in whole vectors, but for `addend`.
struct strip {
  struct factors factors;
  size_t rows, columns;
  const int32_t* start;  // what the sums start from
  size_t start_stride;

  enum ending ending;
  void* y;
  size_t y_stride;
  const float* addend;
  size_t addend_stride;
  struct xc_bounds bounds;

  const float* scales;
  int32_t zero_point;  // of the codes
  const struct xc_row_quantization* quantization;
  size_t quantization_stride;
  const int32_t* column_sums;  // which each row's zero point multiplies, if it was not subtracted from A
};

void multiply_strip(enum xc_operands operands, const struct strip* strip);
