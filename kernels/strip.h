// Multiplies some rows of A by one panel of B, tile by tile.
#pragma once

#include "tile.h"

enum ending {
  KEEP_SUMS,   // stores them as they are, in whole vectors
  FINISH,      // clamps fp32 and int32 sums, and turns quantized ones into codes
  DEQUANTIZE,  // turns the sums of qdint8 rows into fp32, and finishes those
};

// The strides are in elements. What has a number for each column is read in whole vectors, but for `addend`.
struct strip {
  struct factors factors;
  size_t rows, columns;
  const int32_t* start;  // what the sums start from
  size_t start_stride;

  enum ending ending;
  void* y;
  size_t y_stride;
  const float* addend;
  size_t addend_stride;
  struct xc_bounds bounds;
  bool gelu;

  const float* scales;
  int32_t zero_point;  // of the codes
  const struct xc_row_quantization* quantization;
  size_t quantization_stride;
  const int32_t* column_sums;  // which each row's zero point multiplies, if it was not subtracted from A
};

// Replaces the fp32 results of one tile with their GELU.
#define gelu_of_tile SHARED(gelu_of_tile)
void gelu_of_tile(float* y, size_t stride, size_t rows, size_t columns);

#define multiply_floats SHARED(multiply_floats)
#define multiply_halves SHARED(multiply_halves)
#define multiply_words SHARED(multiply_words)
#define multiply_pairs EXTENDED(multiply_pairs)
#define multiply_narrow_pairs EXTENDED(multiply_narrow_pairs)
#define multiply_bytes EXTENDED(multiply_bytes)
#define multiply_nibbles EXTENDED(multiply_nibbles)
typedef void strip_function(const struct strip* strip);
strip_function multiply_floats, multiply_halves, multiply_words, multiply_pairs, multiply_narrow_pairs,
    multiply_bytes, multiply_nibbles;

INLINE void multiply_strip(enum xc_operands operands, const struct strip* strip) {
  static strip_function* const functions[] = {
      [XC_FLOATS] = multiply_floats,
      [XC_HALVES] = multiply_halves,
      [XC_WORDS] = multiply_words,
      [XC_PAIRS] = multiply_pairs,
      [XC_BYTES] = multiply_bytes,
      [XC_NIBBLES] = multiply_nibbles,
#if !HAS_BYTE_DOT
      [XC_NARROW_PAIRS] = multiply_narrow_pairs,
#endif
  };
  functions[operands](strip);
}
