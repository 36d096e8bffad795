// Tiles that store their results from their registers. If the depth is small, a pass that only stores would
// take much of the time, since no arithmetic would hide its misses in the cache.
#pragma once

#include "endings.h"
#include "strip.h"

// Does the first rows of a strip, in whole tiles, if this is one of the commonest endings. Returns how many.
#define multiply_and_end EXTENDED(multiply_and_end)
size_t multiply_and_end(enum xc_operands operands, const struct strip* strip, const struct ending* ending);
