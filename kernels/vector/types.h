// The vector types, for an instruction set that has defined LANES. C's arithmetic, bitwise and shift
// operators work on them lane by lane, also with a scalar on one side, and a cast keeps the bits.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Inlining is how a kernel is specialized for constant arguments. With a sanitizer's checks in every copy, it
// would take ten minutes to compile.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define UNUSED __attribute__((unused))
#define OUTLINED static UNUSED __attribute__((noinline))

#define VECTOR_BYTES (4 * LANES)

typedef float vf32 __attribute__((vector_size(4 * LANES)));
typedef int32_t vi32 __attribute__((vector_size(4 * LANES)));
typedef uint32_t vu32 __attribute__((vector_size(4 * LANES)));  // for arithmetic that may wrap
typedef uint64_t vu64 __attribute__((vector_size(4 * LANES)));  // half as many lanes
typedef int16_t vi16 __attribute__((vector_size(4 * LANES)));   // twice as many
typedef uint16_t vu16 __attribute__((vector_size(4 * LANES)));

// A block of 16 bytes, which every instruction set can rearrange freely.
typedef uint8_t vblock __attribute__((vector_size(16)));

// Two registers wide, so for arithmetic within one function only: no comparisons, arguments or results.
typedef double vf64 __attribute__((vector_size(8 * LANES)));

INLINE vi32 vi32_splat(int32_t x) { return x - (vi32){0}; }
INLINE vf32 vf32_splat(float x) { return x - (vf32){0}; }
