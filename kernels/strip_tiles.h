// The tiles of a strip, for the files that compile them for each kind of operand.
#pragma once

#include "strip.h"

// Adding this to a small number leaves the nearest integer in the lowest bits.
#define ROUNDER 0x1.8p23f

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

INLINE void store_integers(int rows, int vectors, tile_sums sums, const struct strip* strip, size_t row) {
  const vi32 low = vi32_splat(strip->bounds.int_low), high = vi32_splat(strip->bounds.int_high);
  FOR_EACH_PLACE(int32_t, strip->y, strip->y_stride,
                 vi32_store(place, vi32_clamp(sums[r][v], low, high), count));
}

// Positive floats are in the order of their bits, and the others are below them, so the clamp is an integer
// one.
INLINE void requantize(int rows, int vectors, tile_sums sums, const struct strip* strip, size_t row) {
  const vf32 rounder = vf32_splat(ROUNDER + (float)strip->zero_point);
  const vi32 low = (vi32)(rounder + strip->bounds.low), high = (vi32)(rounder + strip->bounds.high);
  const float* const scales = strip->scales;
  FOR_EACH_SUM(r, v, rows, vectors) {
    sums[r][v] = (vi32)vf32_fma(vf32_from_i32(sums[r][v]), vf32_load(scales + v * LANES, LANES), rounder);
  }
  FOR_EACH_PLACE(uint8_t, strip->y, strip->y_stride,
                 vi32_store_8(place, vi32_clamp(sums[r][v], low, high), count));
}

INLINE void dequantize_sums(enum xc_operands operands, int rows, int vectors, tile_sums sums,
                            const struct strip* strip, size_t row) {
  FOR_EACH_SUM(r, v, rows, vectors) {
    sums[r][v] =
        (vi32)dequantize_sum(operands, sums[r][v], strip->column_sums + v * LANES, strip->scales + v * LANES,
                             strip->quantization[(row + r) * strip->quantization_stride]);
  }
}

INLINE void multiply_tile(enum xc_operands operands, int rows, int vectors, const struct strip* strip,
                          size_t row) {
  tile_sums sums;
  if (operands != XC_NARROW_PAIRS && strip->start_stride) {
    FOR_EACH_PLACE(const int32_t, strip->start, strip->start_stride, sums[r][v] = vi32_load(place, LANES));
  } else {
    FOR_EACH_SUM(r, v, rows, vectors) sums[r][v] = vi32_load(strip->start + v * LANES, LANES);
  }

  accumulate(operands, rows, vectors, sums, from_row(strip->factors, row));

  OPAQUE(strip);
  if (operands != XC_NARROW_PAIRS && strip->ending == KEEP_SUMS) {
    FOR_EACH_PLACE(int32_t, strip->y, strip->y_stride, vi32_store(place, sums[r][v], LANES));
  } else if (has_float_sums(operands)) {
    store_floats(rows, vectors, sums, strip, row);
  } else if (operands == XC_WORDS) {
    store_integers(rows, vectors, sums, strip, row);
  } else if (operands == XC_NARROW_PAIRS || strip->ending == DEQUANTIZE) {
    dequantize_sums(operands, rows, vectors, sums, strip, row);
    store_floats(rows, vectors, sums, strip, row);
  } else {
    requantize(rows, vectors, sums, strip, row);
  }
}

INLINE void multiply_tiles(enum xc_operands operands, const struct strip* strip, size_t first_row) {
  const size_t height = tile_height(operands);
  WITH_CONSTANT(vectors, divide_up(strip->columns, LANES), TILE_VECTORS, {
    for (size_t row = first_row, count; row < strip->rows; row += count) {
      count = next_tile_rows(strip->rows - row, height);
      WITH_CONSTANT(rows, count, height, multiply_tile(operands, rows, vectors, strip, row))
      if (strip->gelu)
        gelu_of_tile((float*)strip->y + row * strip->y_stride, strip->y_stride, count, strip->columns);
    }
  })
}

#define DEFINE_STRIP(name, operands) \
  void name(const struct strip* strip) { multiply_tiles(operands, strip, 0); }
