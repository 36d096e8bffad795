#include "marks.c"

static void check_bytes(const char* start, size_t size, int byte, const char* what) {
  for (size_t i = 0; i < size; i++) {
    if ((unsigned char)start[i] != byte) FAULT("wrote %s", what);
  }
}
