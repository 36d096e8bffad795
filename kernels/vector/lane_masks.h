// Masks for instruction sets whose comparisons fill a lane with ones or zeros.
#pragma once

#include "types.h"

typedef vi32 vmask;

INLINE vmask vf32_lt(vf32 a, vf32 b) { return a < b; }
INLINE vmask vf32_le(vf32 a, vf32 b) { return a <= b; }
INLINE vmask vf32_eq(vf32 a, vf32 b) { return a == b; }
INLINE vmask vf32_ne(vf32 a, vf32 b) { return a != b; }
INLINE vmask vi32_lt(vi32 a, vi32 b) { return a < b; }
INLINE vmask vi32_eq(vi32 a, vi32 b) { return a == b; }
