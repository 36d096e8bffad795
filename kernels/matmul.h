// The matrix product Y = A B, which fully connected layers and convolutions are too.
//
// A row of A is read as 32-bit words, each holding one, two or four operands. B lies in panels a few vectors
// wide, in which each lane holds the operands of its column that go with one such word.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format.h"

#define XC_BATCH_RANK 4

// Where B is narrower than A, a tile widens it in registers.
enum xc_operands {
  XC_FLOATS,        // fp32 times fp32
  XC_HALVES,        // fp32 times fp16
  XC_BRAIN_HALVES,  // fp32 times bf16
  XC_SCALED_BYTES,  // fp32 times int8, each of which is first multiplied by its column's scale
  XC_WORDS,         // int32 times int32
  XC_PAIRS,         // int16 times int16, with the zero points subtracted
  XC_NARROW_PAIRS,  // the same A times int8
  XC_BYTES,         // bytes (see DOT4_OFFSET) times int8
  XC_NIBBLES,  // bytes times int4: the low halves of B's bytes go with one word, the high ones with the next
  XC_CRUMBS,   // bytes times unsigned numbers of two bits, which go with four words in the same way
};

// Along the height or the width, tap t of output o reads the input at origin + o * stride + t * dilation.
struct xc_taps {
  ptrdiff_t inputs, outputs, taps;
  ptrdiff_t origin, stride, dilation;
};

// The rows of a product come in lines, and the lines in images. This says where they lie.
struct xc_layout {
  size_t row_stride, line_stride, image_stride;
};

// A is read from a dense sequence of cells, each a window of an image. A plain matrix is an image one pixel
// high. A task stages the cells that it needs in scratch, unless the tensor already is such a sequence.
struct xc_left {
  const void* data;
  struct xc_format format;
  size_t size;  // of the whole tensor
  struct xc_taps vertical, horizontal;
  size_t channels, pixel_stride;
  bool in_place;

  // A row may be one cell. Or the cells are the pixels of the padded image, which neighbouring rows share.
  size_t cell_bytes;
  struct xc_layout layout;  // in cells
  size_t row_cells;         // from a row's first cell to its last
  size_t segment_stride;    // in bytes

  const struct xc_row_quantization* quantization;  // for qdint8, else NULL
  size_t quantization_span;                        // how many elements share one
  size_t quantization_stride;                      // 1 if each row has its own, 0 if each image has
};

enum xc_packing {
  XC_PACKED,
  XC_TO_WIDEN,       // XC_NIBBLES or XC_CRUMBS, which each task widens to XC_BYTES
  XC_DEPTH_FIRST,    // a plain [depth, columns] matrix, of which each task packs the panels that it needs
  XC_COLUMNS_FIRST,  // the same, [columns, depth]
};

struct xc_right {
  const void* data;
  enum xc_packing packing;
  struct xc_format format;  // if it is not packed
  size_t size;              // likewise, of the whole tensor
  size_t panel_columns, panel_bytes;
  size_t fold;  // 1, or as folding.h says

  int32_t zero_point;  // of the operands, where int8 or two bits cannot hold them without it

  // For quantized weights. Each is [matrices, columns].
  const float* scales;  // what turns a sum into output codes, or with qdint8 into A's steps
  const int32_t* sums;  // of B's operands, if they are packed and A's zero point is not subtracted

  // Instead of those, if each `block_words` of the depth have scales of their own. Panels are then of full
  // width.
  const uint16_t* block_scales;  // [panels, blocks, panel_columns]
  enum xc_datatype block_scale_type;
  const float* real_sums;  // of each column's operands times their scales, in whole panels

  // If B has real zero points: what each column gains for each unit of the sum of a qdint8 matrix's row.
  const float* offsets;
};

// In steps from the zero point, for a quantized result.
struct xc_bounds {
  float low, high;
  int32_t int_low, int_high;
};

// Y = clamp(bias + A B + addend), and then perhaps its GELU.
struct xc_result {
  void* data;
  struct xc_format format;
  struct xc_layout layout;  // in elements
  const void* bias;
  struct xc_format bias_format;
  const float* addend;  // laid out like `data`, unless it is one row for all
  bool addend_is_row;
  struct xc_bounds bounds;
  bool gelu;
};

// One of the dimensions over which the product is repeated.
struct xc_batch_axis {
  size_t size;
  size_t a_stride, y_stride, bias_stride;  // in elements
  size_t b_stride;                         // in matrices
};

// A task computes `task_rows` by `task_columns` of one product, `block_words` of the depth at a time.
struct xc_matmul {
  enum xc_operands operands;
  size_t rows, columns, depth;
  size_t line_rows, image_lines;
  size_t segments, segment_words;  // a row of A is in pieces, one for each line of its window
  struct xc_taps vertical;         // of the windows, whose taps are the segments
  size_t width;                    // how many rows a line of the output image has
  struct xc_left a;
  struct xc_right b;
  struct xc_result y;
  struct xc_batch_axis batch[XC_BATCH_RANK];
  size_t task_rows, task_columns, block_words;
  size_t row_tasks, column_tasks;
  size_t row_columns;  // how many columns go at once if A is a single row that takes no tiles, else 0
  size_t panel_offset, partials_offset, row_sums_offset;  // in scratch, which starts with the cells
};
