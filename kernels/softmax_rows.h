// Softmax of fp32 rows, for the kernels that need one.
#pragma once

#include "kernel.h"

// `y` may be `x`.
#define softmax_rows SHARED(softmax_rows)
void softmax_rows(const float* x, float* y, size_t rows, size_t columns);
