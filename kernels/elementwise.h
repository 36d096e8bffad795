// Elementwise operators run as a program of steps, which is applied to one tile after another so that what
// passes between the steps stays in cache. A lone operator is a program of one step, or a few.
//
// The elements form a matrix for each index of the outer dimensions. A tile is some whole rows of such a
// matrix, or a piece of one row.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format.h"

#define XC_OUTER_RANK 4
#define XC_STEP_OPERANDS 6  // the output, then the inputs

// A tensor, or one tile's worth of values in scratch. Strides are in bytes, and 0 where it is broadcast.
struct xc_operand {
  void* data;  // NULL for scratch
  size_t scratch_offset;
  size_t outer_strides[XC_OUTER_RANK];
  size_t row_stride, column_stride;
  struct xc_format format;
};

// A step computes one row of a tile if its output's row stride is 0, and likewise one column.
struct xc_step {
  const void* function;  // a STEP; cffi cannot describe its type, which refers to this one
  size_t operand_count;
  struct xc_operand operands[XC_STEP_OPERANDS];
  bool reduces;    // it reads whole rows, though it writes one column
  bool invariant;  // it gives the same for every tile, so runs once in a task
  float low, high;
  int32_t int_low, int_high;
  float parameter;
  float coefficients[5];  // for the steps from codes to codes

  // For gather: a tile's elements come in runs, which start at these offsets from its first element.
  const int32_t* run_offsets;
  size_t run_length;
};

struct xc_elementwise {
  size_t outer_rank;
  size_t outer_shape[XC_OUTER_RANK];  // the fastest first
  size_t rows, columns;
  size_t tile_rows, tile_columns;
  size_t tiles, tiles_per_task;
  bool* has_run;  // NULL, unless the program is one task on static tensors, and so need run only once
  size_t step_count;
  struct xc_step steps[];
};

// y[i] = table[x[i]], on bytes. Task t does the elements from t * task_size on.
struct xc_lookup {
  const uint8_t* x;
  const uint8_t* table;
  uint8_t* y;
  size_t count, task_size;
};

// A straight line, rounded to integers, as four tables of the upper and the lower four bits of a byte:
// starts[upper] + rises[lower], and one more if ranks[lower] > thresholds[upper]. The sum wraps.
struct xc_ramp {
  uint8_t starts[16], rises[16], ranks[16], thresholds[16];
};

// A lookup whose table is one or two such lines, with flat ends. It is quicker than reading the whole table.
struct xc_ramps {
  struct xc_lookup lookup;  // with no table
  uint8_t flip;             // x ^ flip is the int8 that the other members speak of
  bool is_bent;             // whether the second ramp takes over from `zero` on
  int8_t zero, first, last;
  uint8_t before, after;  // the results below `first`, and above `last`
  struct xc_ramp ramps[2];
};
