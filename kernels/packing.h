// Brings operands that are not static into the form that a tile reads.
#pragma once

#include "codec.h"
#include "matmul.h"

// Writes `count` cells of A from `first` on as operands, and may overrun the last by a vector. `offset` is
// the element at which this product's A starts.
#define stage_cells SHARED(stage_cells)
void stage_cells(enum xc_operands operands, const struct xc_left* a, size_t offset, size_t first,
                 size_t count, char* staged);

// Part of a tensor. One of the strides is 1.
struct matrix {
  const void* data;
  struct xc_format format;
  size_t offset;
  size_t rows, columns;
  size_t row_stride, column_stride;
};

// Writes a matrix as a panel of XC_FLOATS, XC_WORDS or XC_PAIRS. Spare lanes of the last vector hold
// anything. Each row of the panel is `panel_columns` wide.
#define pack_panel SHARED(pack_panel)
void pack_panel(enum xc_operands operands, const struct matrix* matrix, void* panel, size_t panel_columns);

// Turns `rows` rows of a panel of XC_NIBBLES into twice as many of XC_BYTES.
#define widen_nibbles SHARED(widen_nibbles)
void widen_nibbles(const void* nibbles, size_t rows, void* panel, size_t panel_columns);

// Turns `rows` rows of a panel of XC_PACKED_CRUMBS into twice as many of XC_NIBBLES.
#define widen_crumbs SHARED(widen_crumbs)
void widen_crumbs(const void* crumbs, size_t rows, void* panel, size_t panel_columns);

// What has to be added to a code of this datatype to make it a left operand of vi32_dot4.
INLINE int32_t byte_offset(enum xc_datatype datatype) {
  return DOT4_OFFSET - (datatype == XC_QUINT8 ? 128 : 0);
}
