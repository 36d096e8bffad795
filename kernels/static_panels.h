// Packs static weights as panels, once, when a plan is made.
#pragma once

#include "matmul.h"

// Task t packs the panels of matrix t. The scratch holds one panel of 32-bit operands.
struct xc_static_panels {
  enum xc_operands operands;
  const void* data;  // each matrix is [columns, segments, depth], or that with the columns last
  struct xc_format format;
  bool columns_first;
  size_t columns, segments, depth;

  void* panels;  // which start as zeros
  size_t panel_columns, panel_bytes, segment_words, fold;
  int32_t* sums;  // NULL, or [matrices, panels, blocks, panel_columns], of each `block_words` of a column
  size_t block_words;
};
