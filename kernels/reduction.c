#include "reduction.h"

#include "odometer.h"
#include "totals.h"

enum {
  CHAINS = 4,               // totals that are kept at once, to hide the latency of the additions
  WIDE_STRIP = 2 * CHAINS,  // the same for columns of fp32, whose loads are cheap enough to feed more
  BAND = 16,                // rows that are read side by side: few enough for the prefetcher to follow
  AHEAD = 4096,             // bytes by which columns are prefetched
  ROW_BLOCK = SUM_BLOCK * CHAINS * LANES,
  MERGES = 16,  // of blocks into an fp32 total. A sum of codes is then still below 2^24, and so exact
};

// A matrix of x, whose rows are dense.
struct terms {
  enum xc_datatype datatype;
  enum reducer reducer;
  int32_t zero_point;
  const char* x;
  size_t rows, columns, stride;
};

INLINE struct totals add_terms(struct terms t, struct totals totals, size_t index, size_t count) {
  return add_to_totals(t.datatype, t.reducer, totals,
                       load_unscaled(t.datatype, t.zero_point, t.x, index, count));
}

INLINE struct totals merge(struct terms t, struct totals a, struct totals b) {
  return merge_totals(t.datatype, t.reducer, a, b);
}

// Merges each lane with its partner at a constant distance, if a vector has one that far.
INLINE struct totals fold(struct terms t, struct totals a, int distance) {
  if (distance >= LANES) return a;
  return merge(t, a, (struct totals){vi32_swap_lanes(a.low, distance), vi32_swap_lanes(a.high, distance)});
}

// The lanes of the result add up to the total of the row that starts at `first`.
INLINE struct totals row_totals(struct terms t, size_t first) {
  const struct totals empty = empty_totals(t.datatype, t.reducer);
  struct totals total = empty;
  t.x += first * element_size(t.datatype);
  size_t left = t.columns;
  if (left >= CHAINS * LANES) {
    struct totals chains[CHAINS] = {empty, empty, empty, empty};
    for (; left >= CHAINS * LANES; left -= CHAINS * LANES, t.x += CHAINS * LANES * element_size(t.datatype)) {
      UNROLL for (size_t k = 0; k < CHAINS; k++) chains[k] = add_terms(t, chains[k], k * LANES, LANES);
    }
    total = merge(t, merge(t, chains[0], chains[1]), merge(t, chains[2], chains[3]));
  }
  FOR_EACH_VECTOR(i, count, left, {
    const struct totals more = add_terms(t, total, i, count);
    total = count == LANES ? more : select_totals(vmask_first(count), more, total);
  });
  return total;
}

// Adds each row's total to its lane of `totals`.
INLINE void add_rows(struct terms t, struct totals* totals) {
  for (size_t first = 0; first < t.rows; first += LANES, totals++) {
    struct totals rows = empty_totals(t.datatype, t.reducer);
    for (size_t lane = 0; lane < min_size(LANES, t.rows - first); lane++) {
      const struct totals row = row_totals(t, (first + lane) * t.stride);
      rows = select_totals(vi32_eq(vi32_iota(), vi32_splat((int32_t)lane)),
                           fold(t, fold(t, fold(t, fold(t, row, 8), 4), 2), 1), rows);
    }
    *totals = merge(t, *totals, rows);
  }
}

INLINE void add_strip(struct terms t, size_t first, size_t vectors, size_t count, struct totals* totals) {
  struct totals chains[WIDE_STRIP];
  UNROLL for (size_t k = 0; k < vectors; k++) { chains[k] = empty_totals(t.datatype, t.reducer); }
  for (size_t row = 0; row < t.rows; row++, first += t.stride) {
    UNROLL for (size_t k = 0; k < vectors; k++) {
      const size_t offset = k * LANES * element_size(t.datatype);
      if (offset % LINE == 0) __builtin_prefetch(t.x + first * element_size(t.datatype) + offset + AHEAD);
      chains[k] = add_terms(t, chains[k], first + k * LANES, count);
    }
  }
  UNROLL for (size_t k = 0; k < vectors; k++) { totals[k] = merge(t, totals[k], chains[k]); }
}

// Adds each column's total to its lane of `totals`.
INLINE void add_columns(struct terms t, struct totals* totals) {
  size_t i = 0;
  for (; t.datatype == XC_FP32 && i + WIDE_STRIP * LANES <= t.columns; i += WIDE_STRIP * LANES) {
    add_strip(t, i, WIDE_STRIP, LANES, totals + i / LANES);
  }
  for (; i + CHAINS * LANES <= t.columns; i += CHAINS * LANES) {
    add_strip(t, i, CHAINS, LANES, totals + i / LANES);
  }
  FOR_EACH_VECTOR(j, count, t.columns - i, add_strip(t, i + j, 1, count, totals + (i + j) / LANES));
}

// Only this is compiled for each reducer and datatype.
typedef void (*block_adder)(const struct terms* block, bool by_rows, struct totals* totals);

INLINE void add_block(enum xc_datatype datatype, enum reducer reducer, struct terms t, bool by_rows,
                      struct totals* totals) {
  t.datatype = datatype, t.reducer = reducer;
  if (by_rows) {
    add_rows(t, totals);
  } else {
    add_columns(t, totals);
  }
}

// Moves fp32 totals on into their fp64 ones, or starts those.
static void carry(struct totals* totals, double* wide, size_t vectors, bool is_first) {
  for (size_t i = 0; i < vectors; i++, wide += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      wide[lane] = (is_first ? 0 : wide[lane]) + ((vf32)totals[i].low)[lane];
    }
    totals[i].low = vi32_splat(0);
  }
}

// The totals for `outputs` iterations of the first kept loop, from element `first` of x on.
INLINE void find_totals(const struct xc_reduce* args, enum reducer reducer, block_adder add, size_t first,
                        size_t outputs, struct totals* totals) {
  const enum xc_datatype datatype = args->format.datatype;
  const struct xc_loop kept = args->kept.loops[0], reduced = args->reduced.loops[0];
  const bool by_rows = kept.x_stride != 1, rounds = datatype != XC_INT32 && !is_extreme(reducer);
  const bool is_narrow = reduced.x_stride <= 64;  // Such rows are one stream.
  const size_t vectors = divide_up(outputs, LANES), block_size = by_rows     ? ROW_BLOCK
                                                                 : is_narrow ? SUM_BLOCK
                                                                             : BAND;
  double* const wide = (double*)(totals + vectors);
  for (size_t i = 0; i < vectors; i++) {
    totals[i] = empty_totals(datatype, reducer);
  }

  struct terms block = {.datatype = datatype,
                        .zero_point = args->format.zero_point,
                        .rows = outputs,
                        .columns = outputs,
                        .stride = by_rows ? kept.x_stride : reduced.x_stride};
  size_t blocks = 0;
  struct odometer at;
  start_odometer(&at, &args->reduced, 0);
  do {
    for (size_t done = 0; done < reduced.count; done += block_size, blocks++) {
      if (rounds && blocks > 0 && blocks % MERGES == 0) carry(totals, wide, vectors, blocks == MERGES);
      block.x = (const char*)args->x + (first + at.x + done * reduced.x_stride) * element_size(datatype);
      *(by_rows ? &block.columns : &block.rows) = min_size(block_size, reduced.count - done);
      add(&block, by_rows, totals);
    }
  } while (advance_odometer(&at, &args->reduced, 1));

  for (size_t i = 0; rounds && blocks > MERGES && i < vectors; i++) {
    vf32 sums = (vf32)totals[i].low;
    for (size_t lane = 0; lane < LANES; lane++) {
      sums[lane] = (float)(wide[i * LANES + lane] + sums[lane]);
    }
    totals[i].low = (vi32)sums;
  }
}

static void reduce(const struct xc_reduce* args, enum reducer reducer, block_adder add, size_t task,
                   struct totals* totals) {
  struct xc_rescaling output = args->output;
  output.multiplier = (float)(output.multiplier / (double)args->divisor);
  struct odometer at;
  start_odometer(&at, &args->kept, task);
  do {
    find_totals(args, reducer, add, at.x, at.count[0], totals);
    FOR_DATATYPE(args->format.datatype, FOR_EACH_VECTOR(i, count, at.count[0], {
                   const struct totals total = totals[i / LANES];
                   const bool divides = datatype == XC_INT32 && args->divisor > 1;
                   store_rescaled(datatype, &output, args->y, at.y + i,
                                  divides ? divide_totals(total, args->divisor) : total.low, count);
                 }););
  } while (advance_odometer(&at, &args->kept, 1));
}

#define REDUCTION(name, reducer)                                                             \
  static void name##_block(const struct terms* block, bool by_rows, struct totals* totals) { \
    FOR_DATATYPE(block->datatype, add_block(datatype, reducer, *block, by_rows, totals););   \
  }                                                                                          \
  KERNEL(name, struct xc_reduce) { reduce(args, reducer, name##_block, task, scratch); }

REDUCTION(reduce_sum, SUM)
REDUCTION(reduce_sum_squared, SUM_SQUARED)
REDUCTION(reduce_max, MAX)
REDUCTION(reduce_min, MIN)
