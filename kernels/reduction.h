// Sums, means and extremes over any axes. Strides are in elements.
#pragma once

#include "format.h"
#include "loops.h"

// Tasks divide the kept loops only, so each output is summed in one order. The first loop of one of the two
// nests is dense in x. The scratch holds four vectors for each vector of a task's first kept loop.
struct xc_reduce {
  const void* x;
  void* y;
  struct xc_format format;  // of x
  size_t divisor;           // the number of terms for a mean, else 1
  struct xc_rescaling output;
  struct xc_loops kept, reduced;
};
