#include <stdlib.h>
#include <string.h>

// A copy of `count` elements, followed by repeats of the last and then by zeros.
static void* padded(const void* elements, size_t width, size_t count, size_t repeats, size_t zeros,
                    size_t misalignment) {
  char* copy = (char*)calloc(misalignment + (count + repeats) * width + zeros, 1) + misalignment;
  memcpy(copy, elements, count * width);
  for (size_t i = count; i < count + repeats; i++)
    memcpy(copy + i * width, copy + (i - 1) * width, width);
  return copy;
}
