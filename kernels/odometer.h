// Walks over one task's part of a nest of loops.
#pragma once

#include "kernel.h"
#include "loops.h"

struct odometer {
  size_t x, y;  // the offsets at `index`
  size_t index[XC_MAX_RANK];
  size_t first[XC_MAX_RANK], count[XC_MAX_RANK];  // the task's part of each loop
};

INLINE void start_odometer(struct odometer* at, const struct xc_loops* nest, size_t task) {
  at->x = at->y = 0;
  size_t axis = 0;
  do {
    const struct xc_loop* loop = &nest->loops[axis];
    size_t first = 0;
    if (task > 0 && loop->task_count < loop->count) {
      const size_t parts = divide_up(loop->count, loop->task_count);
      first = task % parts * loop->task_count;
      task /= parts;
    }
    at->index[axis] = at->first[axis] = first;
    at->count[axis] = min_size(loop->task_count, loop->count - first);
    at->x += first * loop->x_stride;
    at->y += first * loop->y_stride;
  } while (++axis < max_size(nest->rank, 2));
}

// Steps the loops from `axis` outwards. Returns false when they have come round to their start.
INLINE bool advance_odometer(struct odometer* at, const struct xc_loops* nest, size_t axis) {
  for (; axis < nest->rank; axis++) {
    const struct xc_loop* loop = &nest->loops[axis];
    at->x += loop->x_stride;
    at->y += loop->y_stride;
    if (++at->index[axis] < at->first[axis] + at->count[axis]) return true;
    at->index[axis] = at->first[axis];
    at->x -= at->count[axis] * loop->x_stride;
    at->y -= at->count[axis] * loop->y_stride;
  }
  return false;
}
