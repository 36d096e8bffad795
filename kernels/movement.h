// Rearranges elements bit for bit. Strides are in bytes.
#pragma once

#include <stdint.h>

#include "format.h"
#include "loops.h"

// What the first two loops must be like depends on the kernel:
//   copy_runs    loop 0 is dense in both tensors;
//   repeat_runs  loop 0 is dense in y and stays on one element of x;
//   transpose    loop 0 is dense in y, and loop 1 in x. Its elements have 1, 2, 4 or 8 bytes.
struct xc_move {
  const char* x;
  char* y;
  size_t element_size;
  struct xc_loops nest;
};

// The loops range over y. Along each, x lies from index `before` on and has `inside` elements.
struct xc_pad {
  struct xc_move move;
  size_t before[XC_MAX_RANK], inside[XC_MAX_RANK];
  float filler;
  struct xc_format format;
};
