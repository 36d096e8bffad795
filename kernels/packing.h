// Brings operands into the form that a tile reads.
#pragma once

#include "codec.h"
#include "matmul.h"

// Takes the lowest digit in this base off a number. Most bases are 1, and a division is slow.
INLINE size_t take_digit(size_t* number, size_t base) {
  if (base == 1) return 0;
  const size_t whole = *number;
  *number = whole < base ? 0 : whole / base;
  return whole - *number * base;
}

// Writes `count` cells of A from `first` on as operands, and may overrun the last by a vector. `offset` is
// the element at which this product's A starts.
#define stage_cells SHARED(stage_cells)
void stage_cells(enum xc_operands operands, const struct xc_left* a, size_t offset, size_t first,
                 size_t count, char* staged);

// Part of a tensor. One of the strides is 1.
struct matrix {
  const void* data;
  struct xc_format format;
  size_t size;  // no element from this one on is read
  size_t offset;
  size_t rows, columns;
  size_t row_stride, column_stride;
};

// Writes a matrix as a panel of XC_FLOATS, XC_WORDS, XC_PAIRS or XC_BYTES. Bytes are the codes, less 128 if
// those are unsigned. Spare lanes of the last vector hold anything. Each row of the panel is `panel_columns`
// wide.
#define pack_panel SHARED(pack_panel)
void pack_panel(enum xc_operands operands, const struct matrix* matrix, void* panel, size_t panel_columns);

// Turns `words` words of a panel of XC_NIBBLES or XC_CRUMBS into XC_BYTES.
#define widen_panel SHARED(widen_panel)
void widen_panel(enum xc_operands operands, const void* narrow, size_t words, void* panel,
                 size_t panel_columns);

// Sums each of the first `columns` columns of a panel of XC_BYTES, in whole vectors.
INLINE void sum_columns(const int32_t* panel, size_t words, size_t columns, size_t panel_columns,
                        int32_t* sums) {
  const vi32 ones = vi32_splat(0x01010101);
  for (size_t i = 0; i < columns; i += LANES) {
    vi32 sum = vi32_splat(0);
    for (size_t word = 0; word < words; word++) {  // A dot product takes longer to wait for than an addition.
      sum = vi32_add(sum, vi32_dot4(vi32_splat(0), ones, vi32_load(panel + word * panel_columns + i, LANES)));
    }
    vi32_store(sums + i, sum, LANES);
  }
}

// What has to be added to a code of this datatype to make it a left operand of vi32_dot4.
INLINE int32_t byte_offset(enum xc_datatype datatype) {
  return DOT4_OFFSET - (datatype == XC_QUINT8 ? 128 : 0);
}
