// One row times a matrix that is read where it lies: with a single row, packing would cost the most.
#pragma once

#include "packing.h"

// Adds x B to the sums, which are in whole vectors. `x` holds XC_PAIRS if B has codes, and else XC_FLOATS. A
// column's result does not depend on which others are computed with it.
#define multiply_plain_row SHARED(multiply_plain_row)
void multiply_plain_row(const void* x, const struct matrix* b, int32_t* sums);
