// Sums, means and extremes over any axes. Strides are in elements.
#pragma once

#include "format.h"
#include "loops.h"

#define XC_REDUCED_OUTPUTS 1024  // the most iterations of the first kept loop in a task
#define XC_UNCUT_BYTES 128       // if that loop is dense in x and no longer than this, a task has all of it

// Tasks divide the kept loops only, so each output is summed in one order. The first loop of one of the two
// nests is dense in x.
struct xc_reduce {
  const void* x;
  size_t x_bytes;
  void* y;
  struct xc_format format;  // of x
  size_t divisor;           // the number of terms for a mean, else 1
  struct xc_rescaling output;
  struct xc_loops kept, reduced;
};
