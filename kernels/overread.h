// Lets a kernel load whole vectors anywhere in a tensor, and ignore the lanes that it does not need. That is
// cheaper than a partial load. One that would pass the tensor's end reads a padded copy of that end instead.
#pragma once

#include "kernel.h"

struct overread {
  uintptr_t edge;    // where the copied bytes start
  uintptr_t detour;  // from there to the copy
};

INLINE struct overread allow_overread(const char* tensor, size_t bytes, vi32 copy[2]) {
  const size_t copied = min_size(bytes, VECTOR_BYTES);
  const uintptr_t edge = (uintptr_t)tensor + bytes - copied;
  copy[0] = copy[1] = vi32_splat(0);
  if (copied) copy[0] = bytes_load((const char*)edge, copied);
  return (struct overread){edge, (uintptr_t)copy - edge};
}

// For memory that has a vector to spare.
#define NO_DETOUR ((struct overread){UINTPTR_MAX, 0})

// Where to load the vector at `x` from.
INLINE const char* readable(struct overread over, const char* x) {
  if (__builtin_expect((uintptr_t)x < over.edge, true)) return x;
  OPAQUE(x);  // It keeps the branch, which is cheaper here than a conditional move.
  return (const char*)((uintptr_t)x + over.detour);
}
