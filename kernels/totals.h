// Running sums and extremes of unscaled elements, for reductions and poolings.
#pragma once

#include "unscaled.h"

enum reducer { SUM, SUM_SQUARED, MAX, MIN };

// A mean of int32 needs the exact sum, whose upper 32 bits are in `high`. Nothing else uses it.
struct totals {
  vi32 low, high;
};

INLINE bool is_extreme(enum reducer reducer) { return reducer == MAX || reducer == MIN; }

INLINE struct totals empty_totals(enum xc_datatype datatype, enum reducer reducer) {
  if (!is_extreme(reducer)) return (struct totals){{0}, {0}};
  if (datatype == XC_INT32) return (struct totals){.low = vi32_splat(reducer == MAX ? INT32_MIN : INT32_MAX)};
  return (struct totals){.low = (vi32)vf32_splat(reducer == MAX ? -INFINITY : INFINITY)};
}

INLINE struct totals select_totals(vmask mask, struct totals yes, struct totals no) {
  return (struct totals){vi32_select(mask, yes.low, no.low), vi32_select(mask, yes.high, no.high)};
}

INLINE struct totals merge_totals(enum xc_datatype datatype, enum reducer reducer, struct totals a,
                                  struct totals b) {
  if (datatype != XC_INT32) {
    const vf32 x = (vf32)b.low, y = (vf32)a.low;
    a.low = (vi32)(reducer == MAX ? vf32_maximum(x, y) : reducer == MIN ? vf32_minimum(x, y) : x + y);
  } else if (is_extreme(reducer)) {
    a.low = reducer == MAX ? vi32_max(a.low, b.low) : vi32_min(a.low, b.low);
  } else {
    const vi32 low = vi32_add(a.low, b.low);
    const vu32 carry = (vu32)((a.low & b.low) | ((a.low | b.low) & ~low)) >> 31;
    a = (struct totals){low, a.high + b.high + (vi32)carry};
  }
  return a;
}

INLINE struct totals add_to_totals(enum xc_datatype datatype, enum reducer reducer, struct totals totals,
                                   vi32 x) {
  if (reducer == SUM_SQUARED) {
    if (datatype != XC_INT32)
      return (struct totals){.low = (vi32)vf32_fma((vf32)x, (vf32)x, (vf32)totals.low)};
    x = (vi32)((vu32)x * (vu32)x);
  }
  return merge_totals(datatype, reducer, totals, (struct totals){x, x >> 31});
}

// The means of int32 sums, truncated toward zero. No instruction set divides integers in vectors.
OUTLINED vi32 divide_totals(struct totals totals, size_t divisor) {
  vi32 means = {0};
  for (size_t lane = 0; lane < LANES; lane++) {
    const int64_t sum = totals.high[lane] * ((int64_t)1 << 32) + (uint32_t)totals.low[lane];
    means[lane] = (int32_t)(sum / (int64_t)divisor);
  }
  return means;
}
