#include "reduction.h"

#include "odometer.h"
#include "overread.h"
#include "totals.h"
#include "vector/transpose.h"

enum {
  CHAINS = 4,               // totals that are kept at once, to hide the latency of the additions
  WIDE_STRIP = 2 * CHAINS,  // the same for columns of fp32, whose loads are cheap enough to feed more
  BAND = 16,                // rows that are read side by side: few enough for the prefetcher to follow
  MOST_FOLDED = 64,         // narrow rows that are read as one
  ROW_BLOCK = SUM_BLOCK * CHAINS * LANES,
  MERGES = 16,  // of blocks into an fp32 total. A sum of codes is then still below 2^24, and so exact
  PLANE = XC_REDUCED_OUTPUTS + LANES,
};

// A mean of int32 needs the exact sum, whose upper 32 bits are in `high`. Nothing else uses it.
struct totals {
  vi32 low, high;
};

// The same in memory, for many outputs.
struct table {
  _Alignas(LINE) int32_t low[PLANE];
  int32_t high[PLANE];
};

// Matrices of x, whose rows are dense. Strides are in bytes.
struct terms {
  enum xc_datatype datatype;
  enum reducer reducer;
  int32_t zero_point;
  const char* x;
  size_t matrices, matrix_stride;
  size_t rows, columns, stride;
  struct overread over;
};

INLINE bool has_high(struct terms t) { return t.datatype == XC_INT32 && !is_extreme(t.reducer); }

// Whether codes are compared or summed as integers, and become fp32 only at the end of a block.
INLINE bool takes_codes(struct terms t) { return element_size(t.datatype) == 1 && t.reducer != SUM_SQUARED; }

INLINE bool takes_pairs(struct terms t) {
  return is_extreme(t.reducer) && t.datatype != XC_INT32 && !takes_codes(t);
}

INLINE size_t vector_columns(struct terms t) { return takes_codes(t) ? VECTOR_BYTES : LANES; }

INLINE struct totals empty_totals(struct terms t) {
  return (struct totals){empty_lanes(t.datatype, t.reducer), {0}};
}

INLINE struct totals select_totals(vmask mask, struct totals yes, struct totals no) {
  return (struct totals){vi32_select(mask, yes.low, no.low), vi32_select(mask, yes.high, no.high)};
}

INLINE struct totals merge(struct terms t, struct totals a, struct totals b) {
  const vi32 low = merge_lanes(t.datatype, t.reducer, a.low, b.low);
  if (!has_high(t)) return (struct totals){low, {0}};
  const vu32 carry = (vu32)((a.low & b.low) | ((a.low | b.low) & ~low)) >> 31;
  return (struct totals){low, (vi32)((vu32)a.high + (vu32)b.high + carry)};
}

INLINE struct totals load_totals(struct terms t, const struct table* table, size_t index) {
  return (struct totals){vi32_load(table->low + index, LANES),
                         has_high(t) ? vi32_load(table->high + index, LANES) : (vi32){0}};
}

INLINE void store_totals(struct terms t, struct table* table, size_t index, struct totals totals) {
  vi32_store(table->low + index, totals.low, LANES);
  if (has_high(t)) vi32_store(table->high + index, totals.high, LANES);
}

// Merges `count` lanes, or all, into the table.
INLINE void merge_into(struct terms t, struct table* table, size_t index, struct totals more, size_t count) {
  const struct totals old = load_totals(t, table, index), merged = merge(t, old, more);
  store_totals(t, table, index, count >= LANES ? merged : select_totals(vmask_first(count), merged, old));
}

INLINE vi32 load_terms(struct terms t, const char* x) {
  return load_unscaled(t.datatype, t.zero_point, x, 0, LANES);
}

INLINE struct totals add_terms(struct terms t, struct totals totals, const char* x) {
  vi32 terms = load_terms(t, x);
  if (t.reducer == SUM_SQUARED) {
    if (t.datatype != XC_INT32)
      return (struct totals){(vi32)vf32_fma((vf32)terms, (vf32)terms, (vf32)totals.low), {0}};
    terms = (vi32)((vu32)terms * (vu32)terms);
  }
  return merge(t, totals, (struct totals){terms, terms >> 31});
}

INLINE struct totals add_pair(struct terms t, struct totals totals, const char* a, const char* b) {
  totals.low = (vi32)extreme_of(t.reducer, (vf32)totals.low, (vf32)load_terms(t, a), (vf32)load_terms(t, b));
  return totals;
}

// The lanes of the result add up to the total of the row at `x`.
INLINE struct totals row_totals(struct terms t, const char* x) {
  const struct totals empty = empty_totals(t);
  const size_t vector = LANES * element_size(t.datatype), stretch = takes_pairs(t) ? 2 * CHAINS : CHAINS;
  struct totals total = empty;
  size_t left = t.columns;
  while (left >= stretch * LANES) {
    struct totals chains[CHAINS] = {empty, empty, empty, empty};
    size_t steps = (is_extreme(t.reducer) ? left : min_size(left, ROW_BLOCK)) / (stretch * LANES);
    for (left -= steps * stretch * LANES; steps > 0; steps--, x += stretch * vector) {
      UNROLL for (size_t k = 0; k < CHAINS; k++) {
        chains[k] = takes_pairs(t) ? add_pair(t, chains[k], x + 2 * k * vector, x + (2 * k + 1) * vector)
                                   : add_terms(t, chains[k], x + k * vector);
      }
    }
    total = merge(t, total, merge(t, merge(t, chains[0], chains[1]), merge(t, chains[2], chains[3])));
  }
  for (; left >= LANES; left -= LANES, x += vector)
    total = add_terms(t, total, x);
  if (!left) return total;
  return select_totals(vmask_first(t.columns % LANES), add_terms(t, total, readable(t.over, x)), total);
}

// A mask of the first `count` bytes.
INLINE vi32 first_bytes(size_t count) {
  static const int64_t ones_then_zeros[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
  return vi32_load((const char*)&ones_then_zeros[8] - count, LANES);
}

// As row_totals, for the extreme of codes.
INLINE struct totals extreme_code(struct terms t, const char* x) {
  const vi32 empty = empty_codes(t.datatype, t.reducer);
  vi32 best = empty;
  size_t left = t.columns;
#pragma GCC unroll 4
  for (; left >= VECTOR_BYTES; left -= VECTOR_BYTES, x += VECTOR_BYTES) {
    best = merge_codes(t.datatype, t.reducer, best, vi32_load(x, LANES));
  }
  if (left) {
    const vi32 codes = vi32_load(readable(t.over, x), LANES), inside = first_bytes(t.columns % VECTOR_BYTES);
    best = merge_codes(t.datatype, t.reducer, best, (codes & inside) | (empty & ~inside));
  }
  best = merge_codes(t.datatype, t.reducer, best, (vi32)((vu32)best << 16));
  best = merge_codes(t.datatype, t.reducer, best, (vi32)((vu32)best << 8));
  best = t.datatype == XC_QINT8 ? best >> 24 : (vi32)((vu32)best >> 24);
  return (struct totals){(vi32)vf32_from_i32(best - t.zero_point), {0}};
}

// And for their sum, which is a dot product with ones. Adding `bias` makes a code a left operand of that.
INLINE struct totals sum_of_codes(struct terms t, const char* x) {
  const int32_t bias = DOT4_OFFSET - (t.datatype == XC_QUINT8 ? 128 : 0);
  const vi32 flip = vi32_splat(bias ? (int32_t)0x80808080 : 0), ones = vi32_splat(0x01010101);
  vi32 sums = {-(t.zero_point + bias) * (int32_t)t.columns}, shorts = {0};
  size_t left = t.columns;
  for (; left >= CHAINS * VECTOR_BYTES; left -= CHAINS * VECTOR_BYTES, shorts = vi32_splat(0)) {
    UNROLL for (size_t k = 0; k < CHAINS; k++, x += VECTOR_BYTES) {
      shorts = vi32_dot4_short(shorts, vi32_load(x, LANES) ^ flip, ones);
    }
    sums = vi32_add_short_sums(sums, shorts);
  }
  for (; left >= VECTOR_BYTES; left -= VECTOR_BYTES, x += VECTOR_BYTES) {
    shorts = vi32_dot4_short(shorts, vi32_load(x, LANES) ^ flip, ones);
  }
  if (left) {
    const vi32 codes = vi32_load(readable(t.over, x), LANES) ^ flip;
    shorts = vi32_dot4_short(shorts, codes & first_bytes(t.columns % VECTOR_BYTES), ones);
  }
  return (struct totals){(vi32)vf32_from_i32(vi32_add_short_sums(sums, shorts)), {0}};
}

// Merges the lanes of each of `count` vectors, from `first` on, into one total, and those into the table.
// Each round halves the number of vectors, and gives each of a pair half of the lanes.
INLINE void join_rows(struct terms t, struct table* rows, size_t first, size_t count, struct table* table,
                      size_t index) {
  struct totals lanes[LANES];
  UNROLL for (size_t i = 0; i < LANES; i++) lanes[i] = load_totals(t, rows, (first + i) * LANES);
  UNROLL for (int distance = 1; distance < LANES; distance *= 2) {
    const vmask is_first = vi32_eq(vi32_iota() & distance, vi32_splat(0));
    UNROLL for (int i = 0; i < LANES; i += 2 * distance) {
      const struct totals a = lanes[i], b = lanes[i + distance];
      struct totals others = select_totals(is_first, b, a);
      others = (struct totals){vi32_swap_lanes(others.low, distance), vi32_swap_lanes(others.high, distance)};
      lanes[i] = merge(t, select_totals(is_first, a, b), others);
    }
  }
  merge_into(t, table, index, lanes[0], count);
}

// Calls a function with constant terms, compiled for each way of merging totals. All but int32 are fp32.
#define FOR_TOTALS_OF(terms, ...)                                                      \
  do {                                                                                 \
    const bool is_int32 = (terms)->datatype == XC_INT32;                               \
    switch ((terms)->reducer) {                                                        \
      case MAX:                                                                        \
        is_int32 ? WITH(XC_INT32, MAX, __VA_ARGS__) : WITH(XC_FP32, MAX, __VA_ARGS__); \
        break;                                                                         \
      case MIN:                                                                        \
        is_int32 ? WITH(XC_INT32, MIN, __VA_ARGS__) : WITH(XC_FP32, MIN, __VA_ARGS__); \
        break;                                                                         \
      default:                                                                         \
        is_int32 ? WITH(XC_INT32, SUM, __VA_ARGS__) : WITH(XC_FP32, SUM, __VA_ARGS__); \
    }                                                                                  \
  } while (0)
#define WITH(type, how, function, ...) function((struct terms){.datatype = type, .reducer = how}, __VA_ARGS__)

OUTLINED void add_row_totals(const struct terms* t, struct table* rows, size_t count, struct table* table,
                             size_t index) {
  for (size_t row = count; row % LANES; row++)
    store_totals(*t, rows, row * LANES, (struct totals){{0}, {0}});
  for (size_t done = 0; done < count; done += LANES) {
    FOR_TOTALS_OF(t, join_rows, rows, done, min_size(LANES, count - done), table, index + done);
  }
}

// Adds each row's total to the table, from `index` on.
INLINE void add_rows(struct terms t, const struct terms* block, struct table* table, size_t index) {
  enum { TOGETHER = XC_REDUCED_OUTPUTS / LANES };
  struct table rows;
  for (size_t first = 0; first < t.rows; first += TOGETHER) {
    const size_t count = min_size(TOGETHER, t.rows - first);
    for (size_t row = 0; row < count; row++, t.x += t.stride) {
      store_totals(t, &rows, row * LANES,
                   !takes_codes(t)    ? row_totals(t, t.x)
                   : t.reducer == SUM ? sum_of_codes(t, t.x)
                                      : extreme_code(t, t.x));
    }
    add_row_totals(block, &rows, count, table, index + first);
  }
}

// Sums of codes have 16 bits, and are those of quint8: qint8 is moved up by 128. `high` sums the odd columns,
// and `low` each pair as one number, from which the odd column's share is taken out at the end.
INLINE struct totals add_codes(struct terms t, struct totals totals, const char* x) {
  const vi32 codes = vi32_load(x, LANES);
  if (t.reducer != SUM) return (struct totals){merge_codes(t.datatype, t.reducer, totals.low, codes), {0}};
  const vu16 pairs = t.datatype == XC_QINT8 ? (vu16)codes ^ 0x8080 : (vu16)codes;
  return (struct totals){(vi32)((vu16)totals.low + pairs), (vi32)((vu16)totals.high + (pairs >> 8))};
}

// Puts those sums in the order of their columns.
INLINE void sort_sums(struct totals totals, vi32 sums[2]) {
  const vu32 odd = (vu32)totals.high, even = (vu32)((vu16)totals.low - ((vu16)odd << 8));
  const vi32 first = (vi32)((even & 0xFFFF) | odd << 16), second = (vi32)(even >> 16 | (odd & 0xFFFF0000));
  sums[0] = SHUFFLE(first, second, LOWER_HALVES, LANES);
  sums[1] = SHUFFLE(first, second, UPPER_HALVES, LANES);
}

// Adds the totals of `count` columns to the table, from `index` on. It reads a constant number of whole
// vectors.
INLINE void add_strip(struct terms t, const char* x, size_t vectors, size_t count, struct table* table,
                      size_t index) {
  const size_t vector = vector_columns(t) * element_size(t.datatype);
  struct totals chains[WIDE_STRIP];
  UNROLL for (size_t k = 0; k < vectors; k++) {
    chains[k] = empty_totals(t);
    if (takes_codes(t) && is_extreme(t.reducer)) chains[k].low = empty_codes(t.datatype, t.reducer);
  }
  const size_t together = takes_pairs(t) ? 2 : 1;
  for (size_t row = 0; row < t.rows; row += together, x += together * t.stride) {
    const char *a = x, *b = row + 1 < t.rows ? x + t.stride : x;
    if (vectors == 1) a = readable(t.over, a), b = readable(t.over, b);
    UNROLL for (size_t k = 0; k < vectors; k++, a += vector, b += vector) {
      chains[k] = takes_codes(t)   ? add_codes(t, chains[k], a)
                  : takes_pairs(t) ? add_pair(t, chains[k], a, b)
                                   : add_terms(t, chains[k], a);
    }
  }
  if (!takes_codes(t)) {
    UNROLL for (size_t k = 0; k < vectors; k++) {
      if (k == 0 || k * LANES < count) merge_into(t, table, index + k * LANES, chains[k], count - k * LANES);
    }
    return;
  }
  vi32 narrow[2 * CHAINS];
  UNROLL for (size_t k = 0; k < vectors; k++) {
    if (t.reducer == SUM) {
      sort_sums(chains[k], narrow + 2 * k);
    } else {
      narrow[k] = chains[k].low;
    }
  }
  const int32_t zeros = (t.zero_point + (t.datatype == XC_QINT8 ? 128 : 0)) * (int32_t)t.rows;
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += LANES) {
    const vi32 wide = t.reducer == SUM
                          ? (vi32)vf32_from_i32(vi32_load_u16((const uint16_t*)narrow + i, LANES) - zeros)
                          : load_terms(t, (const char*)narrow + i);
    merge_into(t, table, index + i, (struct totals){wide, {0}}, count - i);
  }
}

// Adds each column's total to the table, from `index` on.
INLINE void add_columns(struct terms t, struct table* table, size_t index) {
  const size_t width = vector_columns(t), size = element_size(t.datatype);
  size_t i = 0;
  for (; t.datatype == XC_FP32 && i + WIDE_STRIP * width <= t.columns; i += WIDE_STRIP * width) {
    add_strip(t, t.x + i * size, WIDE_STRIP, WIDE_STRIP * width, table, index + i);
  }
  // A last strip that is not full still beats its vectors one by one, if its excess is within the tensor.
  const size_t reach = (t.rows - 1) * t.stride + (t.columns + CHAINS * width) * size;
  const size_t singles = takes_codes(t) || takes_pairs(t) ? 2 : 1;  // vectors that are cheaper alone
  const size_t least = (uintptr_t)t.x + reach <= t.over.edge ? singles * width + 1 : CHAINS * width;
  for (; i + least <= t.columns; i += CHAINS * width) {
    add_strip(t, t.x + i * size, CHAINS, min_size(CHAINS * width, t.columns - i), table, index + i);
  }
  for (; i < t.columns; i += width) {
    add_strip(t, t.x + i * size, 1, min_size(width, t.columns - i), table, index + i);
  }
}

// Adds the totals of each matrix to the table, one after the other. Only this is compiled for each reducer
// and datatype.
typedef void (*block_adder)(const struct terms* block, bool by_rows, struct table* table);

INLINE void add_block(enum xc_datatype datatype, enum reducer reducer, const struct terms* block,
                      bool by_rows, struct table* table) {
  struct terms t = *block;
  t.datatype = datatype, t.reducer = reducer;
  for (size_t matrix = 0; matrix < t.matrices; matrix++, t.x += t.matrix_stride) {
    if (by_rows) {
      add_rows(t, block, table, matrix * t.rows);
    } else {
      add_columns(t, table, matrix * t.columns);
    }
  }
}

static void clear(const struct terms* t, struct table* table, size_t count) {
  const struct totals empty = empty_totals(*t);
  for (size_t i = 0; i < count; i += LANES)
    store_totals(*t, table, i, empty);
}

// Merges the totals of `fold` rows of columns, by halves, and then those into the table.
INLINE void unfold(struct terms t, struct table* folded, size_t fold, size_t columns, struct table* table,
                   size_t index) {
  for (; fold > 0; fold /= 2) {
    const size_t half = fold / 2 * columns, count = max_size(half, columns);
    for (size_t i = 0; i < count; i += LANES) {
      merge_into(t, half ? folded : table, half ? i : index + i, load_totals(t, folded, half + i), count - i);
    }
  }
}

// Adds columns whose rows are short and have no gaps between them, by reading `fold` rows as one.
static void add_folded(const struct terms* block, block_adder add, size_t fold, struct table* table) {
  struct table folded;
  struct terms whole = *block;
  whole.matrices = 1, whole.rows /= fold, whole.columns *= fold, whole.stride *= fold;
  struct terms rest = whole;
  rest.rows = 1, rest.columns = block->rows % fold * block->columns;
  for (size_t matrix = 0; matrix < block->matrices; matrix++, whole.x += block->matrix_stride) {
    clear(block, &folded, whole.columns);
    add(&whole, false, &folded);
    rest.x = whole.x + whole.rows * whole.stride;
    if (rest.columns) add(&rest, false, &folded);
    FOR_TOTALS_OF(block, unfold, &folded, fold, block->columns, table, matrix * block->columns);
  }
}

// How many of the rows to read as one, so that they fill strips of vectors. It is a power of two.
INLINE size_t fold_for(struct terms t, size_t rows, size_t columns) {
  enum { LEAST_ROWS = 8 };  // that are left, or merging their totals would cost more than it saves
  const size_t strip = CHAINS * vector_columns(t), bytes = columns * element_size(t.datatype);
  if (t.stride != bytes || bytes > XC_UNCUT_BYTES) return 1;
  size_t fold = 1;
  while (fold * columns % strip && fold * columns < 2 * strip && fold < MOST_FOLDED &&
         2 * fold * LEAST_ROWS <= rows) {
    fold *= 2;
  }
  return fold;
}

// Moves fp32 totals on into their fp64 ones, or starts those.
static void carry(struct table* table, double* wide, size_t count, bool is_first) {
  for (size_t i = 0; i < count; i += LANES) {
    vf64 sums = {0};
    if (!is_first) memcpy(&sums, wide + i, sizeof sums);
    sums += __builtin_convertvector(vf32_load(table->low + i, LANES), vf64);
    memcpy(wide + i, &sums, sizeof sums);
    vi32_store(table->low + i, vi32_splat(0), LANES);
  }
}

// Fills the table with the totals for `outputs` iterations of the first kept loop, in each of the matrices.
// Returns whether `wide` holds earlier totals that are still to be added to those.
INLINE bool find_totals(const struct xc_reduce* args, size_t part, struct terms block, block_adder add,
                        size_t outputs, struct table* table, double* wide) {
  struct odometer at;
  start_odometer(&at, &args->reduced, part);
  const struct xc_loop kept = args->kept.loops[0],
                       reduced = {.count = at.count[0], .x_stride = args->reduced.loops[0].x_stride};
  const bool by_rows = kept.x_stride != 1, rounds = block.datatype != XC_INT32 && !is_extreme(block.reducer);
  const size_t size = element_size(block.datatype), count = block.matrices * outputs;
  block.rows = block.columns = outputs;
  block.stride = (by_rows ? kept.x_stride : reduced.x_stride) * size;

  const size_t fold = by_rows ? 1 : fold_for(block, reduced.count, kept.count);
  const bool is_narrow = reduced.x_stride <= 64 || fold > 1;  // Such rows are one stream.
  size_t block_size = fold * (is_narrow ? SUM_BLOCK : BAND), merges = MERGES;
  if (!by_rows && takes_codes(block)) {  // Their blocks cost more to end, and 256 rows still fit in 16 bits.
    block_size *= is_narrow ? 4 : 2;
    merges /= 4;
  }
  if (by_rows) block_size = rounds ? MERGES * ROW_BLOCK : reduced.count;
  if (by_rows && reduced.count > ROW_BLOCK) merges = 1;  // row_totals has done those of such a row

  size_t blocks = 0;
  const char* const x = block.x;
  clear(&block, table, count);
  do {
    for (size_t done = 0; done < reduced.count; done += block_size, blocks++) {
      if (rounds && blocks > 0 && (blocks & (merges - 1)) == 0) carry(table, wide, count, blocks == merges);
      block.x = x + (at.x + done * reduced.x_stride) * size;
      *(by_rows ? &block.columns : &block.rows) = min_size(block_size, reduced.count - done);
      fold > 1 ? add_folded(&block, add, fold, table) : add(&block, by_rows, table);
    }
  } while (advance_odometer(&at, &args->reduced, 1));
  return rounds && blocks > merges;
}

static void round_totals(const double* wide, struct table* table, size_t count) {
  for (size_t i = 0; i < count; i += LANES) {
    vf64 sums;
    memcpy(&sums, wide + i, sizeof sums);
    vf32_store(table->low + i, __builtin_convertvector(sums, vf32), LANES);
  }
}

INLINE struct xc_rescaling rescaling_of(const struct xc_reduce* args) {
  struct xc_rescaling output = args->output;
  output.multiplier = (float)(output.multiplier / (double)args->divisor);
  return output;
}

// The means of int32 sums, truncated toward zero. No instruction set divides integers in vectors.
static void divide_totals(struct table* table, size_t count, size_t divisor) {
  for (size_t i = 0; i < count; i++) {
    table->low[i] =
        (int32_t)((table->high[i] * ((int64_t)1 << 32) + (uint32_t)table->low[i]) / (int64_t)divisor);
  }
}

static void reduce(const struct xc_reduce* args, enum reducer reducer, block_adder add, size_t task) {
  const enum xc_datatype datatype = args->format.datatype;
  const size_t size = element_size(datatype);
  const struct xc_rescaling output = rescaling_of(args);
  const size_t part = args->totals ? task % args->parts : 0;
  vi32 end_of_x[2];
  struct terms block = {.datatype = datatype,
                        .reducer = reducer,
                        .zero_point = args->format.zero_point,
                        .matrix_stride = args->kept.loops[1].x_stride * size,
                        .over = allow_overread(args->x, args->x_bytes, end_of_x)};
  struct odometer at;
  start_odometer(&at, &args->kept, args->totals ? task / args->parts : task);
  // If the task has all of the first kept loop, the outputs of several iterations of the second lie together.
  const size_t outputs = at.count[0],
               most = outputs == args->kept.loops[0].count ? XC_REDUCED_OUTPUTS / outputs : 1;
  do {
    for (size_t done = 0; done < at.count[1]; done += most) {
      struct table table;
      block.x = (const char*)args->x + at.x * size + done * block.matrix_stride;
      block.matrices = min_size(most, at.count[1] - done);
      const size_t count = block.matrices * outputs, first = at.y + done * args->kept.loops[1].y_stride;
      double wide[PLANE];
      const bool has_carried = find_totals(args, part, block, add, outputs, &table, wide);
      if (has_carried || args->totals) carry(&table, wide, count, !has_carried);
      if (args->totals) {
        memcpy(args->totals + part * XC_PARTED_OUTPUTS + first, wide, count * sizeof(double));
        continue;
      }
      if (has_carried) round_totals(wide, &table, count);
      if (datatype == XC_INT32 && args->divisor > 1) divide_totals(&table, count, args->divisor);
      store_rescaled_row(datatype, &output, (char*)args->y + first * size, table.low, count);
    }
  } while (advance_odometer(&at, &args->kept, 2));
}

KERNEL(join_parts, struct xc_reduce) {
  double wide[XC_PARTED_OUTPUTS] = {0};
  for (size_t i = 0; i < args->outputs; i++) {
    double total = args->totals[i];
    for (size_t part = 1; part < args->parts; part++) {
      const double more = args->totals[part * XC_PARTED_OUTPUTS + i];
      if (!args->is_max && !args->is_min) {
        total += more;
      } else if (isnan(more) || (args->is_max ? more > total : more < total)) {
        total = more;
      }
    }
    wide[i] = total;
  }
  struct table table;
  round_totals(wide, &table, args->outputs);
  const struct xc_rescaling output = rescaling_of(args);
  store_rescaled_row(args->format.datatype, &output, args->y, table.low, args->outputs);
}

#define REDUCTION(name, reducer)                                                           \
  static void name##_block(const struct terms* block, bool by_rows, struct table* table) { \
    FOR_DATATYPE(block->datatype, add_block(datatype, reducer, block, by_rows, table););   \
  }                                                                                        \
  KERNEL(name, struct xc_reduce) { reduce(args, reducer, name##_block, task); }

REDUCTION(reduce_sum, SUM)
REDUCTION(reduce_sum_squared, SUM_SQUARED)
REDUCTION(reduce_max, MAX)
REDUCTION(reduce_min, MIN)
