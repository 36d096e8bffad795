// One fp32 row times a matrix that is read where it lies: with a single row, packing would cost the most.
#pragma once

#include <stddef.h>

#include "kernel.h"

// One of the strides is 1, unless that dimension is.
struct plain_matrix {
  const float* data;
  size_t depth, columns;
  size_t depth_stride, column_stride;
};

// y += x B. A column's result does not depend on which others are computed with it.
#define multiply_plain_row SHARED(multiply_plain_row)
void multiply_plain_row(const float* x, const struct plain_matrix* b, float* y);
