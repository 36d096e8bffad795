#include "movement.h"

#include "codec.h"
#include "odometer.h"
#include "vector/transpose.h"

enum { SHORT_RUN = 32 };   // bytes below which a run is copied as one unit
enum { LONG_LOOP = 8 };    // iterations from which a loop is worth its start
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

// Copies `size` bytes as two pieces of a constant `width`, which may overlap, or as one if that is all.
INLINE void copy_unit(char* y, const char* x, size_t size, size_t width) {
  memcpy(y, x, width);
  if (size != width) memcpy(y + size - width, x + size - width, width);
}

// Copies a unit for each iteration of the loop. Its size is from `width` to just under twice that.
INLINE void copy_along(char* y, const char* x, struct xc_loop loop, size_t size, size_t width) {
  size_t left = loop.count;
  if (size == width) {
#pragma GCC unroll 4
    for (; left > 0; left--, x += loop.x_stride, y += loop.y_stride)
      memcpy(y, x, width);
    return;
  }
  // Each unit but the last may be one wider piece, if the next one overwrites the excess.
  if (width <= 8 && loop.y_stride == size && loop.x_stride >= size) {
#pragma GCC unroll 4
    for (; left > 1; left--, x += loop.x_stride, y += size)
      memcpy(y, x, 2 * width);
  }
  for (; left > 0; left--, x += loop.x_stride, y += loop.y_stride)
    copy_unit(y, x, size, width);
}

// Copies a unit of fewer than SHORT_RUN bytes for each iteration of two loops.
static void copy_units(char* y, const char* x, struct xc_loop inner, struct xc_loop outer, size_t size) {
  for (size_t left = outer.count; left > 0; left--, x += outer.x_stride, y += outer.y_stride) {
    if (size < 4) {
      size < 2 ? copy_along(y, x, inner, 1, 1) : copy_along(y, x, inner, size, 2);
    } else if (size < 16) {
      size < 8 ? copy_along(y, x, inner, size, 4) : copy_along(y, x, inner, size, 8);
    } else {
      copy_along(y, x, inner, size, 16);
    }
  }
}

// Does a task unit by unit, over the loops from `first` on. The first long one of those becomes the
// innermost.
static void copy_task_by_units(const struct xc_move* args, const struct odometer* task, size_t first,
                               size_t size) {
  struct xc_loops part = {.rank = max_size(args->nest.rank - first, 2),
                          .loops = {{1, 1, 0, 0}, {1, 1, 0, 0}}};
  for (size_t axis = first; axis < args->nest.rank; axis++) {
    struct xc_loop loop = args->nest.loops[axis];
    loop.count = loop.task_count = task->count[axis];
    const bool goes_inside = part.loops[0].count < min_size(loop.count, LONG_LOOP);
    part.loops[axis - first] = goes_inside ? part.loops[0] : loop;
    if (goes_inside) part.loops[0] = loop;
  }
  struct odometer at;
  start_odometer(&at, &part, 0);
  do {
    copy_units(args->y + task->y + at.y, args->x + task->x + at.x, part.loops[0], part.loops[1], size);
  } while (advance_odometer(&at, &part, 2));
}

// Runs the statement for each iteration of all loops but the first. It sees `x`, `y` and the run's `size`.
#define FOR_EACH_RUN(...)                                                            \
  const struct xc_loop runs = args->nest.loops[1];                                   \
  const size_t size = at.count[0] * args->element_size;                              \
  do {                                                                               \
    const char* x = args->x + at.x;                                                  \
    char* y = args->y + at.y;                                                        \
    for (size_t n = at.count[1]; n > 0; n--, x += runs.x_stride, y += runs.y_stride) \
      __VA_ARGS__;                                                                   \
  } while (advance_odometer(&at, &args->nest, 2))

KERNEL(copy_runs, struct xc_move) {
  struct odometer at;
  start_odometer(&at, &args->nest, task);
  if (at.count[0] * args->element_size < SHORT_RUN) {
    copy_task_by_units(args, &at, 1, at.count[0] * args->element_size);
    return;
  }
  FOR_EACH_RUN(copy_run(y, x, size));
}

KERNEL(repeat_runs, struct xc_move) {
  struct odometer at;
  start_odometer(&at, &args->nest, task);
  if (at.count[0] < LONG_LOOP) {
    copy_task_by_units(args, &at, 0, args->element_size);
    return;
  }
  FOR_EACH_RUN(fill_run(y, splat_element(x, args->element_size), size));
}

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
enum { COLLIDING_STRIDE = 256 };  // rows that lie a multiple of this apart share few of the cache's sets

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

// 32-bit elements go through registers, a square of vectors at a time. The last squares overlap those before.
INLINE void transpose_words(struct matrix m, size_t rows, size_t columns) {
  // Following a few rows of x is faster, unless the many rows of y that this leaves half written collide.
  const bool follows_x = m.y_stride % (4 * COLLIDING_STRIDE) != 0;
  for (size_t outer = 0; outer < (follows_x ? rows : columns); outer += LANES) {
    for (size_t inner = 0; inner < (follows_x ? columns : rows); inner += LANES) {
      const size_t row = follows_x ? outer : inner, column = follows_x ? inner : outer;
      const struct matrix part =
          from_element(m, min_size(row, rows - LANES), min_size(column, columns - LANES), 4);
      vi32 square[LANES];
      UNROLL for (size_t i = 0; i < LANES; i++) square[i] = vi32_load(part.x + i * m.x_stride, LANES);
      vi32_transpose(square);
      UNROLL for (size_t i = 0; i < LANES; i++) vi32_store(part.y + i * m.y_stride, square[i], LANES);
    }
  }
}

// Takes one block from each of a vector's worth of rows of x, and makes a vector for each of a block's worth
// of rows of y.
INLINE void transpose_blocks(struct matrix m, size_t size) {
  const size_t n = sizeof(vblock) / size;
  const int rounds = __builtin_ctz((unsigned)n);
  vi32 vectors[16], mixed[16];
  UNROLL for (size_t i = 0; i < n; i++, m.x += m.x_stride) {
    vectors[i] = blocks_load(m.x, n * m.x_stride);
    OPAQUE(m.x);
  }
  UNROLL for (int round = 0; round < rounds; round++) {
    UNROLL for (size_t i = 0; i < n; i++) {
      mixed[i] = blocks_interleave(vectors[i / 2], vectors[(n + i) / 2], size, i % 2);
    }
    UNROLL for (size_t i = 0; i < n; i++) { vectors[i] = mixed[i]; }
  }
  UNROLL for (size_t i = 0; i < n; i++, m.y += m.y_stride) {
    vi32_store(m.y, vectors[i], LANES);
    OPAQUE(m.y);
  }
}

// Elements of 1 or 2 bytes go by squares of a cache line each way, as do those of 4 if both sides collide.
// The last squares overlap those before, and skip the blocks that are done. Rows that would collide in the
// cache are first copied to a dense square.
INLINE void transpose_lines(struct matrix m, size_t rows, size_t columns, size_t size, char* dense) {
  const size_t side = LINE / size, height = VECTOR_BYTES / size, width = sizeof(vblock) / size;
  for (size_t column = 0; column < columns; column += side) {
    for (size_t row = 0; row < rows; row += side) {
      const size_t top = min_size(row, rows - side), left = min_size(column, columns - side);
      const size_t first_row = (row - top) / height * height, first_column = (column - left) / width * width;
      struct matrix square = from_element(m, top, left, size);
      if (m.x_stride % COLLIDING_STRIDE == 0) {
        for (size_t r = first_row; r < side; r++) {
          UNROLL for (size_t i = 0; i < LINE; i += VECTOR_BYTES) {
            vi32_store(dense + r * LINE + i, vi32_load(square.x + r * m.x_stride + i, LANES), LANES);
          }
        }
        square.x = dense, square.x_stride = LINE;
      }
      for (size_t c = first_column; c < side; c += width) {
#pragma GCC unroll 1
        for (size_t r = first_row; r < side; r += height)
          transpose_blocks(from_element(square, r, c, size), size);
      }
    }
  }
}

// How any other matrix is transposed by tiles, each of which goes through a square of `side` blocks. A tile
// has a block's worth of elements each way, unless the matrix is narrower. Then a block holds several of its
// short lines, whose bytes `order` sorts into the parts of the square, or back.
struct tiles {
  size_t side;
  size_t rows, columns;          // of a tile
  size_t all_rows, all_columns;  // of all tiles together, leaving room for blocks that are not full
  size_t lines;                  // in a block of the narrow side
  vblock order;
};

// Returns false if the matrix has no room for a tile.
static bool choose_tiles(struct tiles* t, struct matrix m, size_t rows, size_t columns, size_t size) {
  const size_t full = sizeof(vblock) / size;
  *t = (struct tiles){full, min_size(rows, full), min_size(columns, full), rows, columns, 1, {0}};
  if (rows >= full && columns >= full) return true;

  const size_t width = min_size(rows, columns), stride = rows < full ? m.y_stride : m.x_stride;
  const bool is_dense = stride == width * size;
  if (width < 2 || (!is_dense && (rows < full || 2 * width <= full))) return false;
  for (; 2 * width <= t->side; t->side /= 2)
    t->lines *= 2;
  for (size_t part = 0, sorted = 0; part < width; part++) {
    for (size_t line = 0; line < t->lines; line++) {
      for (size_t byte = 0; byte < size; byte++, sorted++) {
        const size_t packed = (line * width + part) * size + byte;
        t->order[rows < full ? packed : sorted] = (uint8_t)(rows < full ? sorted : packed);
      }
    }
  }
  const size_t spare = divide_up(sizeof(vblock) - t->lines * width * size, stride);
  if (max_size(rows, columns) < full + spare) return false;
  *(rows < full ? &t->all_columns : &t->all_rows) -= spare;
  return true;
}

// The last tiles overlap those before. With few rows, each block of y overwrites the excess of the last.
INLINE void transpose_tiles(struct matrix m, const struct tiles t, size_t size, size_t side,
                            bool has_few_rows) {
  const size_t x_step = m.x_stride * (has_few_rows ? 1 : t.lines),
               y_step = m.y_stride * (has_few_rows ? t.lines : 1);
  const size_t length = has_few_rows ? t.all_columns : t.all_rows, step = has_few_rows ? t.columns : t.rows;
  for (size_t column = 0; column < (has_few_rows ? 1 : t.all_columns); column += t.columns) {
    const size_t first_column = min_size(column, t.all_columns - t.columns);
    struct matrix start = from_element(m, 0, first_column, size);
    for (size_t left = length; left > 0; left -= step) {
      if (__builtin_expect(left < step, false)) {
        start = from_element(m, has_few_rows ? 0 : length - step, has_few_rows ? length - step : first_column,
                             size);
        left = step;
      }
      struct matrix tile = start;
      vblock square[16];
      UNROLL for (size_t i = 0; i < side; i++) {
        memcpy(&square[i], tile.x, sizeof(vblock));
        if (!has_few_rows || i < side / 2 || i + 1 < t.rows) tile.x += x_step;
        OPAQUE(tile.x);
      }
      if (side < 16 && !has_few_rows && t.lines > 1) {
        UNROLL for (size_t i = 0; i < side; i++) square[i] = block_pick(square[i], t.order);
      }
      blocks_transpose(square, side);
      UNROLL for (size_t i = 0; i < side; i++) {
        if (!has_few_rows && i > side / 2 && i >= t.columns) break;
        if (side < 16 && has_few_rows && t.lines > 1) square[i] = block_pick(square[i], t.order);
        memcpy(tile.y, &square[i], sizeof(vblock));
        tile.y += y_step;
        OPAQUE(tile.y);
      }
      start.x = has_few_rows ? start.x + sizeof(vblock) : tile.x;
      start.y = has_few_rows ? tile.y : start.y + sizeof(vblock);
    }
  }
}

#define SIDE_CASE(side)                                                                                  \
  case side:                                                                                             \
    has_few_rows ? transpose_tiles(m, *t, size, side, true) : transpose_tiles(m, *t, size, side, false); \
    break;

INLINE void transpose_matrix(struct matrix m, const struct tiles* t, size_t rows, size_t columns,
                             size_t size) {
  const bool has_few_rows = rows * size < sizeof(vblock);
  switch (t->side) {
    SIDE_CASE(2)
    SIDE_CASE(4)
    SIDE_CASE(8)
    SIDE_CASE(16)
  }
  if (t->all_rows == rows && t->all_columns == columns) return;
  m = has_few_rows ? from_element(m, 0, t->all_columns, size) : from_element(m, t->all_rows, 0, size);
  const struct xc_loop down = {has_few_rows ? rows : rows - t->all_rows, 0, m.x_stride, size};
  const struct xc_loop across = {has_few_rows ? columns - t->all_columns : columns, 0, size, m.y_stride};
  copy_units(m.y, m.x, has_few_rows ? down : across, has_few_rows ? across : down, size);
}

KERNEL(transpose, struct xc_move) {
  struct odometer at;
  start_odometer(&at, &args->nest, task);
  const size_t rows = at.count[0], columns = at.count[1], size = args->element_size;
  struct matrix m = {NULL, NULL, args->nest.loops[0].x_stride, args->nest.loops[1].y_stride};
  struct tiles tiles;
  if (!choose_tiles(&tiles, m, rows, columns, size)) {
    copy_task_by_units(args, &at, 0, size);
    return;
  }
  do {
    m.x = args->x + at.x, m.y = args->y + at.y;
    const bool fills_lines = min_size(rows, columns) * size >= LINE;
    if (size == 4 && fills_lines && (m.x_stride | m.y_stride) % (4 * COLLIDING_STRIDE) == 0) {
      transpose_lines(m, rows, columns, 4, scratch);
    } else if (size == 4 && rows >= LANES && columns >= LANES) {
      transpose_words(m, rows, columns);
    } else if (size <= 2 && fills_lines) {
      size == 1 ? transpose_lines(m, rows, columns, 1, scratch)
                : transpose_lines(m, rows, columns, 2, scratch);
    } else {
      transpose_matrix(m, &tiles, rows, columns, size);
    }
  } while (advance_odometer(&at, &args->nest, 2));
}
