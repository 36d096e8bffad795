#include "tensor.c"

static void check_shape(const struct tensor* tensor, size_t rank, const size_t* dims) {
  if (tensor->rank != rank) FAULT("the rank is %zu, not %zu", tensor->rank, rank);
  for (size_t i = 0; i < rank; i++) {
    if (tensor->dims[i] != dims[i]) FAULT("dimension %zu is %zu, not %zu", i, tensor->dims[i], dims[i]);
  }
}
