// Conversions between datatypes.
#pragma once

#include <stddef.h>

#include "format.h"

// Task t converts the elements from t * task_size on.
struct xc_convert {
  const void* x;
  void* y;
  struct xc_format x_format, y_format;
  size_t count, task_size;
};

// Task t copies the bytes from t * task_size on.
struct xc_copy_bytes {
  const void* x;
  void* y;
  size_t count, task_size;
};
