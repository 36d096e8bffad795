#include "movement.h"

#include "codec.h"
#include "odometer.h"
#include "vector/transpose.h"

enum { LONG_RUN = 2048 };  // bytes from which the C library's copy is worth its call
enum { AHEAD = 2048 };     // bytes by which y is prefetched: the processor does not follow runs with gaps

// A run ends with a vector that overlaps the one before, which is cheaper than a partial one.
INLINE void copy_run(char* y, const char* x, size_t size) {
  if (size < VECTOR_BYTES) {
    bytes_store(y, bytes_load(x, size), size);
  } else if (size < LONG_RUN) {
    const size_t last = size - VECTOR_BYTES;
    for (size_t i = 0; i < last; i += VECTOR_BYTES) {
      __builtin_prefetch(y + i + AHEAD, 1);
      vi32_store(y + i, vi32_load(x + i, LANES), LANES);
    }
    vi32_store(y + last, vi32_load(x + last, LANES), LANES);
  } else {
    memcpy(y, x, size);
  }
}

INLINE void fill_run(char* y, vi32 pattern, size_t size) {
  size_t i = 0;
  for (; i + VECTOR_BYTES <= size; i += VECTOR_BYTES) {
    vi32_store(y + i, pattern, LANES);
  }
  if (i < size) bytes_store(y + i, pattern, size % VECTOR_BYTES);
}

// Runs the statement for each iteration of all loops but the first. It sees `x`, `y` and the run's `size`.
#define FOR_EACH_RUN(...)                                                            \
  struct odometer at;                                                                \
  start_odometer(&at, &args->nest, task);                                            \
  const struct xc_loop runs = args->nest.loops[1];                                   \
  const size_t size = at.count[0] * args->element_size;                              \
  do {                                                                               \
    const char* x = args->x + at.x;                                                  \
    char* y = args->y + at.y;                                                        \
    for (size_t n = at.count[1]; n > 0; n--, x += runs.x_stride, y += runs.y_stride) \
      __VA_ARGS__;                                                                   \
  } while (advance_odometer(&at, &args->nest, 2))

KERNEL(copy_runs, struct xc_move) { FOR_EACH_RUN(copy_run(y, x, size)); }

KERNEL(repeat_runs, struct xc_move) { FOR_EACH_RUN(fill_run(y, splat_element(x, args->element_size), size)); }

// How many of the `count` indices from `first` on are below `limit`.
INLINE size_t count_below(size_t limit, size_t first, size_t count) {
  return min_size(max_size(limit, first) - first, count);
}

KERNEL(pad, struct xc_pad) {
  const struct xc_loops* nest = &args->move.nest;
  struct odometer at;
  start_odometer(&at, nest, task);
  const size_t element = args->move.element_size, size = at.count[0] * element;
  const size_t start = count_below(args->before[0], at.first[0], at.count[0]) * element;
  const size_t end = count_below(args->before[0] + args->inside[0], at.first[0], at.count[0]) * element;
  int32_t encoded;
  encode_row(&args->format, &encoded, 0, &args->filler, 1);
  const vi32 filler = splat_element(&encoded, element);
  size_t origin = 0;
  for (size_t axis = 0; axis < nest->rank; axis++) {
    origin += args->before[axis] * nest->loops[axis].x_stride;
  }

  do {
    bool is_inside = start < end;
    for (size_t axis = 1; axis < nest->rank; axis++) {
      is_inside &= at.index[axis] - args->before[axis] < args->inside[axis];
    }
    char* y = args->move.y + at.y;
    if (is_inside) {
      fill_run(y, filler, start);
      copy_run(y + start, args->move.x + (at.x + start - origin), end - start);
      fill_run(y + end, filler, size - end);
    } else {
      fill_run(y, filler, size);
    }
  } while (advance_odometer(&at, nest, 1));
}

CONSTANT(transpose_scratch, LINE* LINE);

// A matrix whose rows in x become columns in y.
struct matrix {
  const char* x;
  char* y;
  size_t x_stride, y_stride;
};

INLINE struct matrix from_element(struct matrix m, size_t row, size_t column, size_t size) {
  return (struct matrix){m.x + row * m.x_stride + column * size, m.y + column * m.y_stride + row * size,
                         m.x_stride, m.y_stride};
}

// Takes one block from each of a vector's worth of rows of x, and makes a vector for each of a block's worth
// of rows of y. It stores `rows` elements of the first `columns` of those.
INLINE void transpose_blocks(struct matrix m, size_t rows, size_t columns, size_t size) {
  const size_t n = 16 / size;
  const int rounds = __builtin_ctz((unsigned)n);
  vi32 vectors[16], mixed[16];
  UNROLL for (size_t i = 0; i < n; i++) { vectors[i] = blocks_load(m.x + i * m.x_stride, n * m.x_stride); }
  UNROLL for (int round = 0; round < rounds; round++) {
    UNROLL for (size_t i = 0; i < n; i++) {
      mixed[i] = blocks_interleave(vectors[i / 2], vectors[(n + i) / 2], size, i % 2);
    }
    UNROLL for (size_t i = 0; i < n; i++) { vectors[i] = mixed[i]; }
  }
  UNROLL for (size_t i = 0; i < n; i++) {
    if (i < columns) bytes_store(m.y + i * m.y_stride, vectors[i], rows * size);
  }
}

// A tile of at most a cache line each way. It is first copied to a dense square, so that each line of x is
// read once, however the rows collide in the cache, and nothing is read beyond a ragged edge.
INLINE void transpose_tile(struct matrix m, size_t rows, size_t columns, size_t size, char* square) {
  for (size_t row = 0; row < rows; row++) {
    for (size_t i = 0; i < columns * size; i += VECTOR_BYTES) {
      vi32_store(square + row * LINE + i,
                 bytes_load(m.x + row * m.x_stride + i, min_size(columns * size - i, VECTOR_BYTES)), LANES);
    }
  }
  m = (struct matrix){square, m.y, LINE, m.y_stride};
  for (size_t column = 0; column < columns; column += 16 / size) {
    for (size_t row = 0; row < rows; row += VECTOR_BYTES / size) {
      transpose_blocks(from_element(m, row, column, size), min_size(rows - row, VECTOR_BYTES / size),
                       columns - column, size);
    }
  }
}

INLINE void transpose_matrix(struct matrix m, size_t rows, size_t columns, size_t size, char* square) {
  const size_t side = LINE / size;
  for (size_t column = 0; column < columns; column += side) {
    for (size_t row = 0; row < rows; row += side) {
      const struct matrix tile = from_element(m, row, column, size);
      if (row + side <= rows && column + side <= columns) {
        transpose_tile(tile, side, side, size, square);
      } else {
        transpose_tile(tile, min_size(side, rows - row), min_size(side, columns - column), size, square);
      }
    }
  }
}

// 32-bit elements go through registers, a square of vectors at a time. The last squares overlap those before.
INLINE void transpose_words(struct matrix m, size_t rows, size_t columns) {
  for (size_t column = 0; column < columns; column += LANES) {
    for (size_t row = 0; row < rows; row += LANES) {
      const struct matrix part =
          from_element(m, min_size(row, rows - LANES), min_size(column, columns - LANES), 4);
      vi32 square[LANES];
      UNROLL for (size_t i = 0; i < LANES; i++) square[i] = vi32_load(part.x + i * m.x_stride, LANES);
      vi32_transpose(square);
      UNROLL for (size_t i = 0; i < LANES; i++) vi32_store(part.y + i * m.y_stride, square[i], LANES);
    }
  }
}

KERNEL(transpose, struct xc_move) {
  struct odometer at;
  start_odometer(&at, &args->nest, task);
  do {
    const struct matrix m = {args->x + at.x, args->y + at.y, args->nest.loops[0].x_stride,
                             args->nest.loops[1].y_stride};
    const size_t rows = at.count[0], columns = at.count[1];
    if (args->element_size == 1) {
      transpose_matrix(m, rows, columns, 1, scratch);
    } else if (args->element_size == 2) {
      transpose_matrix(m, rows, columns, 2, scratch);
    } else if (rows < LANES || columns < LANES) {
      transpose_matrix(m, rows, columns, 4, scratch);
    } else {
      transpose_words(m, rows, columns);
    }
  } while (advance_odometer(&at, &args->nest, 2));
}
