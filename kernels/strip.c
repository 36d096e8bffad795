#include "strip_tiles.h"

DEFINE_STRIP(multiply_floats, XC_FLOATS)
DEFINE_STRIP(multiply_halves, XC_HALVES)
DEFINE_STRIP(multiply_words, XC_WORDS)
