#include "tensor.c"

static size_t reported_bytes(const struct tensor* tensor, size_t bytes, double most_bytes) {
  double extent = bytes;
  for (size_t i = 0; i < tensor->rank; bytes *= tensor->dims[i++]) {
    if ((extent *= tensor->dims[i] ? tensor->dims[i] : 1) > most_bytes)
      FAULT("dimension %zu is %zu", i, tensor->dims[i]);
  }
  return bytes;
}
