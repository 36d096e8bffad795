// The tiles of a strip, for the files that compile them for each kind of operand.
#pragma once

#include "strip.h"

// Runs the statement for each of a tile's sums, with `place` its element of the matrix at `data`, and `count`
// the columns in its vector. If the compiler saw through `line`, it would work out all of a tile's addresses
// ahead of time and spill them.
#define FOR_EACH_PLACE(type, data, stride, ...)                                                \
  do {                                                                                         \
    const size_t step = (stride), last_count = strip->columns - (size_t)(vectors - 1) * LANES; \
    type* line = (type*)(data) + row * step;                                                   \
    UNROLL for (int r = 0; r < rows; r++, line += step) {                                      \
      OPAQUE(line);                                                                            \
      UNROLL for (int v = 0; v < vectors; v++) {                                               \
        type* const place = line + v * LANES;                                                  \
        UNUSED const size_t count = v + 1 < vectors ? LANES : last_count;                      \
        __VA_ARGS__;                                                                           \
      }                                                                                        \
    }                                                                                          \
  } while (0)

INLINE void store_floats(int rows, int vectors, tile_sums sums, const struct strip* strip, size_t row) {
  if (strip->addend) {
    FOR_EACH_PLACE(const float, strip->addend, strip->addend_stride,
                   sums[r][v] = (vi32)((vf32)sums[r][v] + vf32_load(place, count)));
  }
  const vf32 low = vf32_splat(strip->bounds.low), high = vf32_splat(strip->bounds.high);
  FOR_EACH_PLACE(float, strip->y, strip->y_stride,
                 vf32_store(place, vf32_clamp((vf32)sums[r][v], low, high), count));
}

INLINE void multiply_tile(enum xc_operands operands, int rows, int vectors, const struct strip* strip,
                          size_t row) {
  tile_sums sums;
  FOR_EACH_PLACE(const int32_t, strip->start, strip->start_stride, sums[r][v] = vi32_load(place, LANES));

  accumulate(operands, rows, vectors, sums, from_row(strip->factors, row));

  OPAQUE(strip);
  if (operands == XC_FLOATS && strip->finishes) {
    store_floats(rows, vectors, sums, strip, row);
  } else {
    FOR_EACH_PLACE(int32_t, strip->y, strip->y_stride, vi32_store(place, sums[r][v], LANES));
  }
}

INLINE void multiply_tiles(enum xc_operands operands, const struct strip* strip, size_t first_row) {
  const size_t width = has_full_panels(operands) ? TILE_VECTORS : divide_up(strip->columns, LANES);
  WITH_CONSTANT(vectors, width, TILE_VECTORS, {
    const size_t height = tile_height(operands, vectors);
    for (size_t row = first_row, count; row < strip->rows; row += count) {
      count = next_tile_rows(strip->rows - row, height);
      WITH_CONSTANT(rows, count, height, multiply_tile(operands, rows, vectors, strip, row))
      if (operands == XC_FLOATS && strip->gelu)
        apply_gelu((float*)strip->y + row * strip->y_stride, strip->y_stride, count, strip->columns);
    }
  })
}

// Each kind of operand has a function of its own, which keeps the compiler's work small.
#define DEFINE_STRIP(name, operands) \
  OUTLINED void name(const struct strip* strip) { multiply_tiles(operands, strip, 0); }
