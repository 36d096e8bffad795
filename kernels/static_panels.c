#include "static_panels.h"

#include "folding.h"
#include "packing.h"

// The operands that pack_panel writes, and from which these are narrowed.
static enum xc_operands wide_operands(enum xc_operands operands) {
  if (has_float_sums(operands)) return XC_FLOATS;
  return operands == XC_NARROW_PAIRS ? XC_PAIRS : words_per_step(operands) > 1 ? XC_BYTES : operands;
}

// Stores one vector of a panel, from the rows of the wide panel that go into it.
INLINE void narrow_vector(enum xc_operands operands, const int32_t* from, size_t stride, char* to) {
  const vi32 x = vi32_load(from, LANES);
  if (operands == XC_HALVES) {
    vf32_store_f16(to, (vf32)x, LANES);
  } else if (operands == XC_BRAIN_HALVES) {
    vi32_store_16(to, x >> 16, LANES);
  } else if (operands == XC_SCALED_BYTES) {
    vi32_store_8(to, vi32_from_f32((vf32)x), LANES);
  } else if (operands == XC_NARROW_PAIRS) {
    vi32_store_16(to, (x & 0xFF) | (x >> 8 & 0xFF00), LANES);
  } else if (operands == XC_NIBBLES) {
    const vu32 low = (vu32)x & 0x0F0F0F0F, high = (vu32)vi32_load(from + stride, LANES) & 0x0F0F0F0F;
    vi32_store(to, (vi32)((low | high << 4) ^ NIBBLE_BIAS * 0x11111111u), LANES);
  } else {
    vu32 crumbs = (vu32)x;
    for (int word = 1; word < 4; word++) {
      crumbs |= (vu32)vi32_load(from + (size_t)word * stride, LANES) << 2 * word;
    }
    vi32_store(to, (vi32)crumbs, LANES);
  }
}

static void narrow_panel(enum xc_operands operands, const int32_t* wide, size_t words, size_t width,
                         char* to) {
  const size_t step = words_per_step(operands), size = LANES * right_word_size(operands);
  for (size_t word = 0; word < words; word += step) {
    for (size_t i = 0; i < width; i += LANES, to += size) {
      narrow_vector(operands, wide + word * width + i, width, to);
    }
  }
}

KERNEL(static_panels, struct xc_static_panels) {
  const enum xc_operands wide = wide_operands(args->operands);
  const size_t width = args->panel_columns, panels = divide_up(args->columns, width);
  const size_t words = args->segments * args->segment_words, depth = args->segments * args->depth;
  for (size_t index = 0; index < panels; index++) {
    char* const panel = (char*)args->panels + (task * panels + index) * args->panel_bytes;
    int32_t* const unpacked = wide == args->operands ? (int32_t*)panel : scratch;
    struct matrix matrix = {
        .data = args->data,
        .format = args->format,
        .size = (task + 1) * args->columns * depth,
        .rows = args->depth,
        .columns = min_size(width, args->columns - index * width),
        .row_stride = args->columns_first ? 1 : args->columns,
        .column_stride = args->columns_first ? depth : 1,
    };
    matrix.offset = task * args->columns * depth + index * width * matrix.column_stride;
    for (size_t word = 0; word < words; word += args->segment_words) {
      pack_panel(wide, &matrix, unpacked + word * width, width);
      matrix.offset += args->depth * matrix.row_stride;
    }
    for (size_t word = 0; args->sums && word < words; word += args->block_words) {
      int32_t* const sums = args->sums + ((task * panels + index) * words + word) / args->block_words * width;
      sum_columns(unpacked + word * width, args->block_words, width, width, sums);
    }
    if (args->fold > 1) fold_panel(unpacked, words, args->fold);
    if (wide != args->operands) narrow_panel(args->operands, unpacked, words, width, panel);
  }
}
