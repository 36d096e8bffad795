// The strips of the quantized types, which gain from dot product instructions.
#include "strip_tiles.h"

DEFINE_STRIP(multiply_pairs, XC_PAIRS)
DEFINE_STRIP(multiply_narrow_pairs, XC_NARROW_PAIRS)
DEFINE_STRIP(multiply_bytes, XC_BYTES)
DEFINE_STRIP(multiply_nibbles, XC_NIBBLES)
DEFINE_STRIP(multiply_crumbs, XC_CRUMBS)

void multiply_codes(enum xc_operands operands, const struct strip* strip) {
  if (operands == XC_PAIRS) multiply_pairs(strip);
  if (!HAS_BYTE_DOT && operands == XC_NARROW_PAIRS) multiply_narrow_pairs(strip);
  if (operands == XC_BYTES) multiply_bytes(strip);
  if (operands == XC_NIBBLES) multiply_nibbles(strip);
  if (operands == XC_CRUMBS) multiply_crumbs(strip);
}
