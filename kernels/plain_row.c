#include "plain_row.h"

#include "vector/transpose.h"

enum { CHAINS = 8 };  // sums at once, to hide the latency of the additions

INLINE void combine_rows(const float* x, struct plain_matrix b, size_t first, size_t vectors, size_t count,
                         float* y) {
  vf32 sums[CHAINS];
  UNROLL for (size_t k = 0; k < vectors; k++) sums[k] = vf32_load(y + first + k * LANES, count);
  for (size_t i = 0; i < b.depth; i++, b.data += b.depth_stride) {
    UNROLL for (size_t k = 0; k < vectors; k++) {
      sums[k] = vf32_fma(vf32_splat(x[i]), vf32_load(b.data + first + k * LANES, count), sums[k]);
    }
  }
  UNROLL for (size_t k = 0; k < vectors; k++) vf32_store(y + first + k * LANES, sums[k], count);
}

// B's rows are dense. They go in bands, so that a wide matrix is read as a few streams.
static void multiply_by_rows(const float* x, struct plain_matrix b, float* y) {
  const size_t depth = b.depth, band = b.columns > CHAINS * LANES ? 16 : depth;
  for (size_t first = 0; first < depth; first += band, x += band, b.data += band * b.depth_stride) {
    b.depth = min_size(band, depth - first);
    size_t i = 0;
    for (; i + CHAINS * LANES <= b.columns; i += CHAINS * LANES) {
      combine_rows(x, b, i, CHAINS, LANES, y);
    }
    UNROLL for (size_t vectors = CHAINS / 2; vectors; vectors /= 2) {
      if (i + vectors * LANES > b.columns) continue;
      combine_rows(x, b, i, vectors, LANES, y);
      i += vectors * LANES;
    }
    if (i < b.columns) combine_rows(x, b, i, 1, b.columns - i, y);
  }
}

// B's columns are dense. A vector of them is summed lane by lane, and the lanes after a transposition.
static void multiply_by_columns(const float* x, struct plain_matrix b, float* y) {
  FOR_EACH_VECTOR(first, columns, b.columns, {
    const float* const data = b.data + first * b.column_stride;
    vi32 sums[LANES] = {{0}};
    FOR_EACH_VECTOR(i, count, b.depth, {
      const vf32 left = vf32_load(x + i, count);
      UNROLL for (size_t k = 0; k < LANES; k++) {
        const vf32 right = vf32_load(data + min_size(k, columns - 1) * b.column_stride + i, count);
        sums[k] = (vi32)vf32_fma(left, right, (vf32)sums[k]);
      }
    });
    vi32_transpose(sums);
    UNROLL for (size_t half = LANES / 2; half; half /= 2) {
      UNROLL for (size_t k = 0; k < half; k++) sums[k] = (vi32)((vf32)sums[k] + (vf32)sums[k + half]);
    }
    vf32_store(y + first, vf32_load(y + first, columns) + (vf32)sums[0], columns);
  });
}

void multiply_plain_row(const float* x, const struct plain_matrix* b, float* y) {
  if (b->column_stride <= 1) {
    multiply_by_rows(x, *b, y);
  } else {
    multiply_by_columns(x, *b, y);
  }
}
