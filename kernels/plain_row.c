#include "plain_row.h"

#include "staging.h"
#include "tile.h"
#include "vector/transpose.h"

enum { CHAINS = 8 };  // sums at once, to hide the latency of the additions

// The stride is in bytes, and leads along the dimension that is not dense.
struct lines {
  enum staging staging;
  struct stager stager;
  const char* data;
  size_t stride, depth, columns;
};

INLINE enum xc_operands operands_of(struct lines b) {
  return b.staging == WIDEN_BYTES ? XC_PAIRS : XC_FLOATS;
}

INLINE struct running_sum add_products(struct lines b, struct running_sum sum, vi32 left, vi32 right) {
  return running(multiply_add(operands_of(b), bits_of(operands_of(b), sum), left, right));
}

INLINE void combine_rows(const char* x, struct lines b, size_t first, size_t vectors, size_t count,
                         int32_t* y) {
  const bool has_codes = b.staging == WIDEN_BYTES;
  const size_t size = source_size(b.staging);
  struct running_sum sums[CHAINS];
  UNROLL for (size_t k = 0; k < vectors; k++) sums[k] = running(vi32_load(y + first + k * LANES, LANES));
  for (size_t i = 0; i < b.depth; i++, b.data += b.stride) {
    // A code has a lane to itself, whose upper half is multiplied by zero.
    const vi32 left =
        has_codes ? vi32_splat(((const uint16_t*)x)[i]) : (vi32)vf32_splat(((const float*)x)[i]);
    UNROLL for (size_t k = 0; k < vectors; k++) {
      const char* from = b.data + (first + k * LANES) * size;
      const vi32 right = has_codes        ? load_centred(b.stager, from, count)
                         : count == LANES ? stage_vector(b.staging, b.stager, from)
                                          : stage_part(b.staging, b.stager, from, count);
      sums[k] = add_products(b, sums[k], left, right);
    }
  }
  UNROLL for (size_t k = 0; k < vectors; k++)
      vi32_store(y + first + k * LANES, bits_of(operands_of(b), sums[k]), LANES);
}

// B's rows are dense. They go in bands, so that a wide matrix is read as a few streams.
INLINE void multiply_by_rows(const char* x, struct lines b, int32_t* y) {
  const size_t depth = b.depth;
  size_t band = b.columns > CHAINS * LANES ? 16 : 64;
  OPAQUE(band);  // Else gcc unrolls a whole band.
  for (size_t first = 0; first < depth; first += band, b.data += band * b.stride) {
    const char* const left = x + first * staged_size(b.staging);
    b.depth = min_size(band, depth - first);
    size_t i = 0;
    for (; i + CHAINS * LANES <= b.columns; i += CHAINS * LANES) {
      combine_rows(left, b, i, CHAINS, LANES, y);
    }
    for (; i + 2 * LANES <= b.columns; i += 2 * LANES) {
      combine_rows(left, b, i, 2, LANES, y);
    }
    FOR_EACH_VECTOR(last, count, b.columns - i, combine_rows(left, b, i + last, 1, count, y));
  }
}

// Adds the sum of each vector's lanes to a lane of `y`.
OUTLINED void add_lane_sums(const vi32 vectors[LANES], bool as_integers, int32_t* y) {
  vi32 sums[LANES];
  UNROLL for (size_t k = 0; k < LANES; k++) sums[k] = vectors[k];
  vi32_transpose(sums);
  if (as_integers) {
    UNROLL for (size_t k = 1; k < LANES; k++) sums[0] = vi32_add(sums[0], sums[k]);
    vi32_store(y, vi32_add(vi32_load(y, LANES), sums[0]), LANES);
    return;
  }
  UNROLL for (size_t half = LANES / 2; half; half /= 2) {
    UNROLL for (size_t k = 0; k < half; k++) sums[k] = (vi32)((vf32)sums[k] + (vf32)sums[k + half]);
  }
  vf32_store(y, vf32_load(y, LANES) + (vf32)sums[0], LANES);
}

// B's columns are dense. Each is summed lane by lane, and the lanes after a transposition.
INLINE void multiply_by_columns(const char* x, struct lines b, int32_t* y) {
  const size_t size = source_size(b.staging), step = vector_elements(b.staging);
  const size_t rest = b.depth % step, whole = b.depth - rest;
  const vi32 last_left = bytes_load(x + whole * staged_size(b.staging), rest * staged_size(b.staging));
  for (size_t first = 0; first < b.columns; first += LANES) {
    const size_t last_column = min_size(LANES, b.columns - first) - 1;
    vi32 totals[LANES];
    struct running_sum sums[LANES];
    UNROLL for (size_t k = 0; k < LANES; k++) sums[k] = running(vi32_splat(0));
    for (size_t i = 0; i < whole; i += step) {
      const vi32 left = vi32_load(x + i * staged_size(b.staging), LANES);
      const char* from = b.data + first * b.stride + i * size;
      UNROLL for (size_t k = 0; k < LANES; k++) {
        const vi32 right = stage_vector(b.staging, b.stager, from + min_size(k, last_column) * b.stride);
        sums[k] = add_products(b, sums[k], left, right);
      }
    }
    UNROLL for (size_t k = 0; k < LANES; k++) totals[k] = bits_of(operands_of(b), sums[k]);
    for (size_t k = 0; rest && k <= last_column; k++) {
      const vi32 right =
          stage_part(b.staging, b.stager, b.data + (first + k) * b.stride + whole * size, rest);
      totals[k] = multiply_add(operands_of(b), totals[k], last_left, right);
    }
    add_lane_sums(totals, b.staging == WIDEN_BYTES, y + first);
  }
}

INLINE void multiply_as(enum staging staging, const char* x, const struct matrix* b, int32_t* y) {
  const size_t size = source_size(staging);
  struct lines lines = {staging,
                        centring_stager(b->format),
                        (const char*)b->data + b->offset * size,
                        b->row_stride * size,
                        b->rows,
                        b->columns};
  if (b->column_stride <= 1 && b->row_stride != 1) {
    multiply_by_rows(x, lines, y);
  } else {
    lines.stride = b->column_stride * size;
    multiply_by_columns(x, lines, y);
  }
}

void multiply_plain_row(const void* x, const struct matrix* b, int32_t* sums) {
  switch (b->format.datatype) {
    case XC_FP32:
      multiply_as(COPY_WORDS, x, b, sums);
      break;
    case XC_FP16:
      multiply_as(DECODE_FP16, x, b, sums);
      break;
    case XC_BF16:
      multiply_as(DECODE_BF16, x, b, sums);
      break;
    default:
      multiply_as(WIDEN_BYTES, x, b, sums);
  }
}
