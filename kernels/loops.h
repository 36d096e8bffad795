// A nest of strided loops over an input and an output, cut into tasks.
#pragma once

#include <stddef.h>

#include "executor.h"

struct xc_loop {
  size_t count;
  size_t task_count;  // how many of its iterations one task does
  size_t x_stride, y_stride;
};

// The innermost loop comes first. A kernel does the first one or two itself, so there are at least two.
struct xc_loops {
  size_t rank;
  struct xc_loop loops[XC_MAX_RANK];
};
