// Conversions that are not steps of an elementwise program.
#pragma once

#include <stddef.h>

#include "format.h"

// To or from qdint8. Task t converts the rows from t * task_rows on.
struct xc_convert_rows {
  void* reals;
  struct xc_format format;  // of `reals`
  int8_t* codes;
  struct xc_row_quantization* quantization;
  size_t rows, columns, task_rows;
};

// Task t copies the bytes from t * task_size on.
struct xc_copy_bytes {
  const void* x;
  void* y;
  size_t count, task_size;
};
