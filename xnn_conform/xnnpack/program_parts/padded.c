#include <string.h>
#include <sys/mman.h>

// A copy of `count` elements, followed by repeats of the last and then by zeros.
static void* padded(const void* elements, size_t width, size_t count, size_t repeats, size_t zeros,
                    size_t misalignment) {
  const size_t size = misalignment + (count + repeats) * width + zeros;
  char* copy =
      (char*)mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + misalignment;
  memcpy(copy, elements, count * width);
  for (size_t i = count; i < count + repeats; i++)
    memcpy(copy + i * width, copy + (i - 1) * width, width);
  return copy;
}
