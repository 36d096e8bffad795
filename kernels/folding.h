// Products with so few columns that most lanes of a tile would be idle. Their panel is folded: each column
// has `fold` lanes, 2 or 4, for as many words of the depth.
#pragma once

#include "strip.h"

// Folds a panel that is one vector wide, where it lies. `words` is a multiple of `fold`.
#define fold_panel EXTENDED(fold_panel)
void fold_panel(int32_t* panel, size_t words, size_t fold);

// A strip of XC_FLOATS, or of XC_BYTES with HAS_BYTE_DOT and else XC_PAIRS, whose sums all have one start.
#define multiply_folded EXTENDED(multiply_folded)
void multiply_folded(enum xc_operands operands, size_t fold, const struct strip* strip);
