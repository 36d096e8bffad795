// What every kernel file includes. The build compiles each such file once for each instruction set.
#pragma once

#include "executor.h"
#include "vector/vector.h"

#define JOIN_NAME_(isa, name) xc_##isa##_##name
#define JOIN_NAME(isa, name) JOIN_NAME_(isa, name)

// Names a function that several kernel files share: `#define my_helper SHARED(my_helper)`.
#define SHARED(name) JOIN_NAME(BASE_ISA, name)
// The same, for one of which each extension has its own.
#define EXTENDED(name) JOIN_NAME(ISA, name)

#define EXPORT __attribute__((visibility("default")))

// Defines a kernel, which Python finds by its name. The body sees `args`, `task` and `scratch`.
#define KERNEL(name, args_type)                                                    \
  INLINE void name##_task(const args_type* args, size_t task, void* scratch);      \
  EXPORT void JOIN_NAME(ISA, name)(const void* args, size_t task, void* scratch) { \
    name##_task(args, task, scratch);                                              \
  }                                                                                \
  INLINE void name##_task(const args_type* args, UNUSED size_t task, UNUSED void* scratch)

// Publishes a number, such as a tile size, which Python reads with `isa.constant(name)`.
#define CONSTANT(name, value) EXPORT const int32_t JOIN_NAME(ISA, name) = (value)

// Runs the statement for each vector of `total` elements, with `index` its first element and `count` its
// length. The statement is compiled twice, so that all but the last vector have a constant count.
#define FOR_EACH_VECTOR(index, count, total, ...)          \
  do {                                                     \
    const size_t index##_end = (total);                    \
    size_t index = 0;                                      \
    for (; index + LANES <= index##_end; index += LANES) { \
      const size_t count = LANES;                          \
      __VA_ARGS__;                                         \
    }                                                      \
    if (index < index##_end) {                             \
      const size_t count = index##_end % LANES;            \
      __VA_ARGS__;                                         \
    }                                                      \
  } while (0)

enum { LINE = 64 };  // bytes in a line of the cache

// Put before a loop with a small constant count, so that the arrays that it indexes stay in registers.
#define UNROLL _Pragma("GCC unroll 32")

// Hides from the compiler what a pointer or an integer holds.
#define OPAQUE(variable) __asm__("" : "+r"(variable))

// Outside matrix products, an fp32 sum takes at most this many terms in a row, and the sums of such blocks
// are added in fp64. So its error does not grow with its length, as docs/reference/bounds.md promises.
enum { SUM_BLOCK = 64 };

INLINE size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
INLINE size_t max_size(size_t a, size_t b) { return a > b ? a : b; }
INLINE size_t divide_up(size_t a, size_t b) { return (a + b - 1) / b; }
INLINE size_t round_up(size_t a, size_t b) { return divide_up(a, b) * b; }
