// Running sums and extremes of unscaled elements, for reductions and poolings.
#pragma once

#include "unscaled.h"

enum reducer { SUM, SUM_SQUARED, MAX, MIN };

INLINE bool is_extreme(enum reducer reducer) { return reducer == MAX || reducer == MIN; }

// Lanes are as load_unscaled gives them.
INLINE vi32 empty_lanes(enum xc_datatype datatype, enum reducer reducer) {
  if (!is_extreme(reducer)) return vi32_splat(0);
  if (datatype == XC_INT32) return vi32_splat(reducer == MAX ? INT32_MIN : INT32_MAX);
  return (vi32)vf32_splat(reducer == MAX ? -INFINITY : INFINITY);
}

// The extreme of three floats, or NaN if any is. Two terms at once share the test for that.
INLINE vf32 extreme_of(enum reducer reducer, vf32 total, vf32 a, vf32 b) {
#ifdef __AVX2__
  __asm__("" : "+v"(a), "+v"(b));  // gcc would load each of them twice.
#endif
  return vf32_spoil(reducer == MAX ? vf32_max(vf32_max(a, b), total) : vf32_min(vf32_min(a, b), total), a, b);
}

// A sum of int32 wraps.
INLINE vi32 merge_lanes(enum xc_datatype datatype, enum reducer reducer, vi32 total, vi32 more) {
  if (datatype == XC_INT32)
    return reducer == MAX   ? vi32_max(total, more)
           : reducer == MIN ? vi32_min(total, more)
                            : vi32_add(total, more);
  const vf32 x = (vf32)more, y = (vf32)total;
  return (vi32)(is_extreme(reducer) ? vf32_spoil(reducer == MAX ? vf32_max(x, y) : vf32_min(x, y), x, x)
                                    : x + y);
}

// The extremes of codes are found on the codes as they are, a vector of bytes at a time.
INLINE vi32 empty_codes(enum xc_datatype datatype, enum reducer reducer) {
  const uint32_t least = datatype == XC_QINT8 ? 0x80808080 : 0;
  return vi32_splat((int32_t)(reducer == MAX ? least : ~least));
}

INLINE vi32 merge_codes(enum xc_datatype datatype, enum reducer reducer, vi32 a, vi32 b) {
  return reducer == MAX ? bytes_max(a, b, datatype == XC_QINT8) : bytes_min(a, b, datatype == XC_QINT8);
}
