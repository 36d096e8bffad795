#include "strip.h"

// Adding this to a small number leaves the nearest integer in the lowest bits.
#define ROUNDER 0x1.8p23f

INLINE void store_final(enum xc_operands operands, int rows, int vectors, tile_sums sums,
                        const struct strip* strip, size_t row) {
  const size_t stride = strip->y_stride, first = row * stride;
  const size_t last_count = strip->columns - (size_t)(vectors - 1) * LANES;
  const struct xc_result* result = strip->result;
  void* const y = strip->y;
#define INDEX (first + r * stride + v * LANES)
#define COUNT (v + 1 < vectors ? LANES : last_count)
  if (has_float_sums(operands)) {
    if (strip->addend) {
      const float* addend = strip->addend + row * strip->addend_stride;
      FOR_EACH_SUM(r, v, rows, vectors)
      sums[r][v] = (vi32)((vf32)sums[r][v] + vf32_load(addend + r * strip->addend_stride + v * LANES, COUNT));
    }
    const vf32 low = vf32_splat(result->low), high = vf32_splat(result->high);
    FOR_EACH_SUM(r, v, rows, vectors)
    vf32_store((float*)y + INDEX, vf32_clamp((vf32)sums[r][v], low, high), COUNT);
  } else if (operands == XC_WORDS) {
    const vi32 low = vi32_splat(result->int_low), high = vi32_splat(result->int_high);
    FOR_EACH_SUM(r, v, rows, vectors)
    vi32_store((int32_t*)y + INDEX, vi32_clamp(sums[r][v], low, high), COUNT);
  } else {
    const vf32 low = vf32_splat(result->low + ROUNDER), high = vf32_splat(result->high + ROUNDER);
    const vi32 zero_point = vi32_splat(result->format.zero_point);
    const float* scales = strip->scales;
    FOR_EACH_SUM(r, v, rows, vectors) {
      const vf32 steps =
          vf32_fma(vf32_from_i32(sums[r][v]), vf32_load(scales + v * LANES, LANES), vf32_splat(ROUNDER));
      vi32_store_8((uint8_t*)y + INDEX, (vi32)vf32_clamp(steps, low, high) + zero_point, COUNT);
    }
  }
#undef INDEX
#undef COUNT
}

INLINE void multiply_tile(enum xc_operands operands, int rows, int vectors, const struct strip* strip,
                          size_t row) {
  tile_sums sums;
  const int32_t* start = strip->start + row * strip->start_stride;
  FOR_EACH_SUM(r, v, rows, vectors)
  sums[r][v] = vi32_load(start + r * strip->start_stride + v * LANES, LANES);

  struct factors factors = strip->factors;
  factors.a += row * factors.a_row_stride;
  accumulate(operands, rows, vectors, sums, factors);

  if (strip->is_final) {
    store_final(operands, rows, vectors, sums, strip, row);
  } else {
    const size_t stride = strip->y_stride;
    int32_t* y = (int32_t*)strip->y + row * stride;
    FOR_EACH_SUM(r, v, rows, vectors) vi32_store(y + r * stride + v * LANES, sums[r][v], LANES);
  }
}

INLINE void multiply_tiles(enum xc_operands operands, const struct strip* strip) {
  const size_t height = tile_height(operands);
  WITH_CONSTANT(vectors, divide_up(strip->columns, LANES), TILE_VECTORS, {
    for (size_t row = 0, count; row < strip->rows; row += count) {
      count = next_tile_rows(strip->rows - row, height);
      WITH_CONSTANT(rows, count, height, multiply_tile(operands, rows, vectors, strip, row))
    }
  })
}

#define DEFINE_STRIP(name, operands) \
  static void name(const struct strip* strip) { multiply_tiles(operands, strip); }

DEFINE_STRIP(multiply_floats, XC_FLOATS)
DEFINE_STRIP(multiply_halves, XC_HALVES)
DEFINE_STRIP(multiply_words, XC_WORDS)
DEFINE_STRIP(multiply_pairs, XC_PAIRS)
DEFINE_STRIP(multiply_bytes, XC_BYTES)
DEFINE_STRIP(multiply_nibbles, XC_NIBBLES)

void multiply_strip(enum xc_operands operands, const struct strip* strip) {
  static void (*const functions[])(const struct strip*) = {
      [XC_FLOATS] = multiply_floats, [XC_HALVES] = multiply_halves, [XC_WORDS] = multiply_words,
      [XC_PAIRS] = multiply_pairs,   [XC_BYTES] = multiply_bytes,   [XC_NIBBLES] = multiply_nibbles,
  };
  functions[operands](strip);
}
