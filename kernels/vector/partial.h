// Loads and stores of at most 16 bytes, for little-endian instruction sets with no masked ones.
#pragma once

#include "types.h"

typedef uint64_t bytes16 __attribute__((vector_size(16)));

INLINE uint64_t load_up_to_8(const char* from, size_t size) {
  uint64_t bits = 0;
  if (size >= 8) {
    memcpy(&bits, from, 8);
  } else if (size >= 4) {  // two pieces, which overlap
    uint32_t first, last;
    memcpy(&first, from, 4);
    memcpy(&last, from + size - 4, 4);
    bits = first | (uint64_t)last << 8 * (size - 4);
  } else if (size > 0) {
    const uint8_t* bytes = (const uint8_t*)from;
    bits = bytes[0] | bytes[size / 2] << 8 * (size / 2) | bytes[size - 1] << 8 * (size - 1);
  }
  return bits;
}

INLINE void store_up_to_8(char* to, uint64_t bits, size_t size) {
  if (size >= 8) {
    memcpy(to, &bits, 8);
  } else if (size >= 4) {
    const uint32_t first = (uint32_t)bits, last = (uint32_t)(bits >> 8 * (size - 4));
    memcpy(to, &first, 4);
    memcpy(to + size - 4, &last, 4);
  } else if (size > 0) {
    to[0] = (char)bits;
    to[size / 2] = (char)(bits >> 8 * (size / 2));
    to[size - 1] = (char)(bits >> 8 * (size - 1));
  }
}

INLINE bytes16 load_up_to_16(const void* from, size_t size) {
  bytes16 bits;
  if (size >= 16) {
    memcpy(&bits, from, 16);
    return bits;
  }
  return (bytes16){load_up_to_8(from, size), size > 8 ? load_up_to_8((const char*)from + 8, size - 8) : 0};
}

INLINE void store_up_to_16(void* to, bytes16 bits, size_t size) {
  if (size >= 16) {
    memcpy(to, &bits, 16);
    return;
  }
  store_up_to_8(to, bits[0], size);
  if (size > 8) store_up_to_8((char*)to + 8, bits[1], size - 8);
}
