#include "reduction.h"

#include "odometer.h"
#include "totals.h"

enum {
  CHAINS = 4,  // totals that are kept at once, to hide the latency of the additions
  BAND = 16,   // rows that are read side by side: few enough for the prefetcher to follow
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

// Every lane of the result holds the total of the row that starts at `first`.
INLINE struct totals row_total(struct terms t, size_t first) {
  const struct totals empty = empty_totals(t.datatype, t.reducer);
  struct totals total = empty;
  size_t i = 0;
  if (t.columns >= CHAINS * LANES) {
    struct totals chains[CHAINS] = {empty, empty, empty, empty};
    for (; i + CHAINS * LANES <= t.columns; i += CHAINS * LANES) {
      UNROLL for (size_t k = 0; k < CHAINS; k++) {
        chains[k] = add_terms(t, chains[k], first + i + k * LANES, LANES);
      }
    }
    total = merge(t, merge(t, chains[0], chains[1]), merge(t, chains[2], chains[3]));
  }
  FOR_EACH_VECTOR(j, count, t.columns - i, {
    const struct totals more = add_terms(t, total, first + i + j, count);
    const vmask inside = vmask_first(count);
    total =
        (struct totals){vi32_select(inside, more.low, total.low), vi32_select(inside, more.high, total.high)};
  });
  return fold(t, fold(t, fold(t, fold(t, total, 8), 4), 2), 1);
}

// Adds each row's total to its lane of `totals`.
INLINE void add_rows(struct terms t, struct totals* totals) {
  for (size_t first = 0; first < t.rows; first += LANES, totals++) {
    struct totals rows = empty_totals(t.datatype, t.reducer);
    for (size_t lane = 0; lane < min_size(LANES, t.rows - first); lane++) {
      const struct totals row = row_total(t, (first + lane) * t.stride);
      const vmask here = vi32_eq(vi32_iota(), vi32_splat((int32_t)lane));
      rows = (struct totals){vi32_select(here, row.low, rows.low), vi32_select(here, row.high, rows.high)};
    }
    *totals = merge(t, *totals, rows);
  }
}

INLINE void add_strip(struct terms t, size_t first, size_t rows, size_t vectors, size_t count,
                      struct totals* totals) {
  struct totals chains[CHAINS];
  UNROLL for (size_t k = 0; k < vectors; k++) { chains[k] = empty_totals(t.datatype, t.reducer); }
  for (size_t row = 0; row < rows; row++, first += t.stride) {
    UNROLL for (size_t k = 0; k < vectors; k++) {
      chains[k] = add_terms(t, chains[k], first + k * LANES, count);
    }
  }
  UNROLL for (size_t k = 0; k < vectors; k++) { totals[k] = merge(t, totals[k], chains[k]); }
}

// Adds each column's total to its lane of `totals`.
INLINE void add_columns(struct terms t, struct totals* totals) {
  for (size_t row = 0; row < t.rows; row += BAND) {
    const size_t rows = min_size(BAND, t.rows - row), first = row * t.stride;
    size_t i = 0;
    for (; i + CHAINS * LANES <= t.columns; i += CHAINS * LANES) {
      add_strip(t, first + i, rows, CHAINS, LANES, totals + i / LANES);
    }
    FOR_EACH_VECTOR(j, count, t.columns - i,
                    add_strip(t, first + i + j, rows, 1, count, totals + (i + j) / LANES));
  }
}

// The totals for `outputs` iterations of the first kept loop, from element `first` of x on.
INLINE void find_totals(const struct xc_reduce* args, enum xc_datatype datatype, enum reducer reducer,
                        size_t first, size_t outputs, struct totals* totals) {
  for (size_t i = 0; i < divide_up(outputs, LANES); i++) {
    totals[i] = empty_totals(datatype, reducer);
  }
  const struct xc_loop kept = args->kept.loops[0], reduced = args->reduced.loops[0];
  struct odometer at;
  start_odometer(&at, &args->reduced, 0);
  do {
    const char* x = (const char*)args->x + (first + at.x) * element_size(datatype);
    const int32_t zero_point = args->format.zero_point;
    if (kept.x_stride == 1) {
      add_columns((struct terms){datatype, reducer, zero_point, x, reduced.count, outputs, reduced.x_stride},
                  totals);
    } else {
      add_rows((struct terms){datatype, reducer, zero_point, x, outputs, reduced.count, kept.x_stride},
               totals);
    }
  } while (advance_odometer(&at, &args->reduced, 1));
}

INLINE void reduce(const struct xc_reduce* args, enum xc_datatype datatype, enum reducer reducer, size_t task,
                   struct totals* totals) {
  const struct xc_rescaling output = args->output;
  struct odometer at;
  start_odometer(&at, &args->kept, task);
  do {
    find_totals(args, datatype, reducer, at.x, at.count[0], totals);
    FOR_EACH_VECTOR(i, count, at.count[0], {
      const struct totals total = totals[i / LANES];
      const bool divides = datatype == XC_INT32 && args->divisor > 1;
      store_rescaled(datatype, &output, args->y, at.y + i,
                     divides ? divide_totals(total, args->divisor) : total.low, count);
    });
  } while (advance_odometer(&at, &args->kept, 1));
}

#define REDUCTION(name, reducer)                                                         \
  KERNEL(name, struct xc_reduce) {                                                       \
    FOR_DATATYPE(args->format.datatype, reduce(args, datatype, reducer, task, scratch)); \
  }

REDUCTION(reduce_sum, SUM)
REDUCTION(reduce_sum_squared, SUM_SQUARED)
REDUCTION(reduce_max, MAX)
REDUCTION(reduce_min, MIN)
