// Products of qdint8 rows with weights that have a scale for each block of the depth.
#pragma once

#include "tile.h"

// One panel's part of `struct xc_right`.
struct blocks {
  const uint16_t* scales;
  enum xc_datatype scale_type;
  size_t words;  // in each block: a multiple of SHORT_DOTS
  const float* real_sums;
};

// How many words are summed as integers before they are scaled.
INLINE size_t exact_words(const struct blocks* blocks) { return HAS_SHORT_SUMS ? SHORT_DOTS : blocks->words; }

INLINE vf32 load_block_scales(enum xc_datatype type, const uint16_t* scales) {
  return type == XC_BF16 ? vf32_load_bf16(scales, LANES) : vf32_load_f16(scales, LANES);
}

INLINE vf32 add_scaled(vf32 reals, vi32 short_sums, vf32 scales) {
  return vf32_fma(vf32_from_i32(vi32_add_short_sums(vi32_splat(0), short_sums)), scales, reals);
}

// Takes the row's zero point out of the sums of all blocks, and applies its scale.
INLINE vf32 dequantize_blocks(vf32 reals, const float* real_sums, struct xc_row_quantization quantization) {
  const vf32 zero = vf32_splat((float)(quantization.zero_point + DOT4_OFFSET));
  return vf32_fma(-zero, vf32_load(real_sums, LANES), reals) * quantization.scale;
}

// Writes the bias plus the product of `rows` rows of A and a panel of XC_BYTES or XC_NIBBLES, TILE_COLUMNS
// for each row. `y` is aligned.
#define multiply_blockwise EXTENDED(multiply_blockwise)
void multiply_blockwise(enum xc_operands operands, const struct factors* factors, const struct blocks* blocks,
                        size_t rows, const struct xc_row_quantization* quantization, const float* bias,
                        float* y);
