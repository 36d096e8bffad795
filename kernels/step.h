// For defining the steps of an elementwise program.
#pragma once

#include "codec.h"
#include "elementwise.h"

// One operand's part of a tile.
struct window {
  char* data;
  size_t row_stride;
  bool is_scalar;  // one element stands for the whole row
};

struct xc_tile {
  size_t rows, columns;
  struct window operands[XC_STEP_OPERANDS];
};

typedef void (*step_function)(const struct xc_step* step, const struct xc_tile* tile);

// Defines a step, which Python finds by its name. The body sees `step` and `tile`.
#define STEP(name) \
  EXPORT void JOIN_NAME(ISA, step_##name)(UNUSED const struct xc_step* step, const struct xc_tile* tile)

INLINE char* row_of(struct window window, size_t row) { return window.data + row * window.row_stride; }

// store_real, for what was computed from operands of the same datatype.
INLINE void store_result(const struct codec* codec, void* data, size_t index, vf32 x, size_t count) {
  if (codec->datatype == XC_BF16) {
    vf32_store_bf16_result((uint16_t*)data + index, x, count);
  } else {
    store_real(codec, data, index, x, count);
  }
}

// Walks along a row by vectors. A scalar is first copied into every lane of a buffer, on which the cursor
// then stays, so that one loop serves every kind of broadcast.
struct cursor {
  const char* next;
  size_t advance;
};

INLINE struct cursor start_row(struct window window, size_t row, size_t size, vi32* buffer) {
  const char* data = row_of(window, row);
  if (!window.is_scalar) return (struct cursor){data, LANES * size};
  *buffer = splat_element(data, size);
  return (struct cursor){(const char*)buffer, 0};
}

INLINE const void* next_vector(struct cursor* cursor) {
  const char* vector = cursor->next;
  cursor->next += cursor->advance;
  return vector;
}

// Runs the statement for each vector of a tile of elements of `size` bytes. It sees `count`, the output's
// address `y`, and the addresses `a`, `b` and `c` of as many inputs as there are.
#define FOR_EACH_IN_TILE(inputs, size, ...)                                          \
  do {                                                                               \
    const struct xc_tile local = *tile;                                              \
    vi32 buffers[3];                                                                 \
    for (size_t row = 0; row < local.rows; row++) {                                  \
      struct cursor cursors[3] = {{0}};                                              \
      UNROLL for (int k = 0; k < (inputs); k++) {                                    \
        cursors[k] = start_row(local.operands[k + 1], row, size, &buffers[k]);       \
      }                                                                              \
      char* const y_row = row_of(local.operands[0], row);                            \
      FOR_EACH_VECTOR(i, count, local.columns, {                                     \
        void* const y = y_row + i * (size);                                          \
        const void* const a = next_vector(&cursors[0]);                              \
        const void* const b = next_vector(&cursors[1]);                              \
        UNUSED const void* const c = (inputs) > 2 ? next_vector(&cursors[2]) : NULL; \
        __VA_ARGS__;                                                                 \
      });                                                                            \
    }                                                                                \
  } while (0)

// Runs the statement for each row of a step with one input. It sees `columns`, `input` and `output`.
#define FOR_EACH_ROW(...)                                     \
  for (size_t row = 0; row < tile->rows; row++) {             \
    const size_t columns = tile->columns;                     \
    const void* const input = row_of(tile->operands[1], row); \
    void* const output = row_of(tile->operands[0], row);      \
    __VA_ARGS__;                                              \
  }
