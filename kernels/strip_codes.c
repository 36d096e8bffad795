// The strips of the quantized types, which gain from dot product instructions.
#include "strip_tiles.h"

DEFINE_STRIP(multiply_pairs, XC_PAIRS)
#if !HAS_BYTE_DOT
DEFINE_STRIP(multiply_narrow_pairs, XC_NARROW_PAIRS)
#endif
DEFINE_STRIP(multiply_bytes, XC_BYTES)
DEFINE_STRIP(multiply_nibbles, XC_NIBBLES)
