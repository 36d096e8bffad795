// Softmax along rows.
#pragma once

#include <stddef.h>

#include "format.h"

// Task t does the rows from t * task_rows on. Unless they are fp32, the scratch holds as many in fp32.
struct xc_softmax {
  const void* x;
  void* y;
  struct xc_format x_format, y_format;
  size_t rows, columns, task_rows;
};
