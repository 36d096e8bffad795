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

enum xc_operands {
  XC_FLOATS,   // fp32 times fp32
  XC_HALVES,   // fp32 times fp16
  XC_WORDS,    // int32 times int32
  XC_PAIRS,    // int16 times int16, with the zero points subtracted
  XC_BYTES,    // bytes (see DOT4_OFFSET) times int8
  XC_NIBBLES,  // bytes times int4: the low halves of B's bytes go with one word, the high ones with the next
};

// Along the height or the width, tap t of output o reads the input at origin + o * stride + t * dilation.
struct xc_taps {
  ptrdiff_t inputs, outputs, taps;
  ptrdiff_t origin, stride, dilation;
};

// A: each row is one window of an image. A plain matrix is an image one pixel high.
struct xc_left {
  const void* data;
  struct xc_format format;
  size_t size;  // of the whole tensor
  struct xc_taps vertical, horizontal;
  size_t channels, pixel_stride;
  bool in_place;  // whether each pixel already is a row of words

  const struct xc_row_quantization* quantization;  // for qdint8, else NULL
  size_t quantization_span;                        // how many elements share one
};

struct xc_right {
  const void* data;
  bool is_packed;
  size_t panel_columns, panel_bytes;

  // If it is not packed, each task packs the panels that it needs.
  struct xc_format format;
  bool is_transposed;  // [columns, depth]

  // For quantized products. Each is [matrices, depth blocks, columns], with one block but for qbint4.
  const float* scales;  // what turns a sum into output codes, or with qdint8 into A's steps
  const int32_t* sums;  // of B's operands, if A's zero point is not subtracted
  size_t scale_blocks;
};

// Y = clamp(bias + A B + addend), and then perhaps its GELU.
struct xc_result {
  void* data;
  struct xc_format format;
  // Rows come in lines, and lines in images.
  size_t line_rows, image_lines;
  size_t row_stride, line_stride, image_stride;

  const void* bias;
  struct xc_format bias_format;
  const float* addend;  // laid out like `data`, unless it is one row for all
  bool addend_is_row;
  float low, high;  // in steps from the zero point, if quantized
  int32_t int_low, int_high;
  bool gelu;
};

// One of the dimensions over which the product is repeated.
struct xc_batch_axis {
  size_t size;
  size_t a_stride, y_stride, bias_stride;  // in elements, like every stride here
  size_t b_stride;                         // in matrices
};

// A task computes `task_rows` by `task_columns` of one product, `block_words` of the depth at a time.
struct xc_matmul {
  enum xc_operands operands;
  size_t rows, columns, depth;
  size_t words;  // in a row of A
  struct xc_left a;
  struct xc_right b;
  struct xc_result y;
  struct xc_batch_axis batch[XC_BATCH_RANK];
  size_t task_rows, task_columns, block_words;

  size_t staged_stride;  // bytes between the rows of A in scratch
  // Offsets in scratch, after those rows.
  size_t panel_offset, sums_offset, reals_offset;
};
