#include <stdlib.h>
#include <string.h>

#include "tensor.c"

// Poisons the old buffer and the new one. The extra bytes may be read, but must not change a result.
static void new_buffer(struct tensor* tensor, size_t bytes, int poison, size_t misalignment) {
  if (tensor->data) memset(tensor->data, poison, tensor->bytes);
  const size_t size = misalignment + bytes + XNN_EXTRA_BYTES;
  tensor->data =
      memset((char*)memset(malloc(size), 0x4F, size) + misalignment, poison, tensor->bytes = bytes);
}
