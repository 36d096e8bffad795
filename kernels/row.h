// Products with a single row, as in decoding a token. A tile of one row has too few sums to hide the latency
// of adding to them, so these go over more columns at once.
#pragma once

#include "blockwise.h"

enum { ROW_VECTORS = 8, ROW_PANELS = ROW_VECTORS / TILE_VECTORS, ROW_COLUMNS = ROW_VECTORS * LANES };

// A row of A, and up to ROW_PANELS panels of full width that follow each other.
struct row {
  const char* a;
  size_t words;
  const char* b;
  size_t panels, panel_bytes;

  const float* scales;  // ROW_COLUMNS of them, for XC_SCALED_BYTES

  struct blocks blocks;                     // of the first panel, if its `scales` are not NULL
  struct xc_row_quantization quantization;  // only with those
};

// Adds the product to ROW_COLUMNS sums. With blocks, they are floats.
#define multiply_row EXTENDED(multiply_row)
void multiply_row(enum xc_operands operands, const struct row* row, int32_t* sums);
