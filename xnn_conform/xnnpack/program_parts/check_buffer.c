#include "check_bytes.c"
#include "tensor.c"

static void check_buffer(const struct tensor* tensor, int poison) {
  check_bytes(tensor->data + tensor->bytes, MARGIN, MARK, "past the end of a buffer");
  check_bytes(tensor->data - MARGIN, MARGIN, MARK, "before the start of a buffer");
  check_bytes(tensor->old_data, tensor->old_bytes, poison, "to a buffer from before the last setup");
}
