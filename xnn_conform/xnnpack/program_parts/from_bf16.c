#include <string.h>

static double from_bf16(uint16_t bits) {
  float number;
  memcpy(&number, &(uint32_t){(uint32_t)bits << 16}, sizeof(number));
  return number;
}
