// Turns the sums of a matrix product into its results, for all but the fp32 tiles that do so themselves.
#pragma once

#include "kernel.h"
#include "matmul.h"

// A block of sums, which is small enough to be in the first-level cache. The strides are in elements.
struct ending {
  const struct xc_result* result;
  int32_t* sums;  // fp32 or int32, in whole vectors
  size_t rows, columns, stride;
  size_t y_index;
  const float* addend;
  size_t addend_stride;

  // For integer sums of quantized operands.
  const float* scales;
  int32_t b_zero_point;     // which is still in B's operands
  const int32_t* row_sums;  // of A's distances from its zero point, if that or `offsets` needs them

  // For those of qdint8 rows. Other sums started from their bias.
  const struct xc_row_quantization* quantization;
  size_t quantization_stride;
  const int32_t* column_sums;  // of B's operands, unless A's zero point is subtracted
  const float *bias, *offsets;
};

#define store_results SHARED(store_results)
void store_results(const struct ending* ending);
