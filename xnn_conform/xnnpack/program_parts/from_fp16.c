#include <math.h>

static double from_fp16(uint16_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double finite = (exponent ? (1024.0 + fraction) * (1 << exponent) : 2.0 * fraction) * 0x1p-25;
  const double size = exponent < 31 ? finite : fraction ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}
