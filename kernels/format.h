// How a tensor's elements are stored.
#pragma once

#include <stdint.h>

enum xc_datatype { XC_FP32, XC_FP16, XC_BF16, XC_QINT8, XC_QUINT8, XC_INT32 };

struct xc_format {
  enum xc_datatype datatype;
  float scale;  // of the quantized types: a code stands for scale * (code - zero_point)
  int32_t zero_point;
};

// A qdint8 tensor is its int8 codes and one of these for each row.
struct xc_row_quantization {
  float scale;
  int32_t zero_point;
};

// How a result that was computed on unscaled operands, such as a sum of codes, becomes an element. It is
// multiplied and then held within the bounds. For a quantized type both are in steps from the zero point.
struct xc_rescaling {
  float multiplier;
  float low, high;
  int32_t int_low, int_high;  // the bounds of an int32 result, which has no multiplier
  int32_t zero_point;
};
