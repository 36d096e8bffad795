// Sums, means and extremes over any axes. Strides are in elements.
#pragma once

#include <stdbool.h>

#include "format.h"
#include "loops.h"

#define XC_REDUCED_OUTPUTS 1024  // the most iterations of the first kept loop in a task
#define XC_UNCUT_BYTES 128       // if that loop is dense in x and no longer than this, a task has all of it
#define XC_PARTED_OUTPUTS 128    // the most outputs of a reduction in parts

// Tasks divide the kept loops, and the reduced loops only into `parts` that do not depend on the number of
// threads. So each output is summed in one order. The first loop of one of the two nests is dense in x.
struct xc_reduce {
  const void* x;
  size_t x_bytes;
  void* y;
  struct xc_format format;  // of x
  size_t divisor;           // the number of terms for a mean, else 1
  struct xc_rescaling output;
  struct xc_loops kept, reduced;
  size_t parts, outputs;
  // NULL for one part. Otherwise a row of XC_PARTED_OUTPUTS totals for each, which `join_parts` makes y of.
  double* totals;
  bool is_max, is_min;  // for join_parts
};
