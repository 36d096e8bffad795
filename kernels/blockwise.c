#include "blockwise.h"

INLINE void multiply_tile(enum xc_operands operands, int rows, struct factors factors, struct blocks blocks,
                          const struct xc_row_quantization* quantization, const float* bias, float* y) {
  // These and the scales stay in memory, to leave the registers to the integer sums.
  vf32(*const reals)[TILE_VECTORS] = (void*)y;
  FOR_EACH_SUM(r, v, rows, TILE_VECTORS) reals[r][v] = vf32_splat(0);
  factors.a_word_stride = sizeof(int32_t);
  factors.b_stride = TILE_COLUMNS * sizeof(int32_t);
  size_t words = exact_words(&blocks);
  OPAQUE(words);  // If gcc knows that the inner loop is short, it spills there.
  for (size_t first = 0; first < factors.words; first += blocks.words, blocks.scales += TILE_COLUMNS) {
    vf32 scales[TILE_VECTORS];
    UNROLL for (int v = 0; v < TILE_VECTORS; v++) scales[v] =
        load_block_scales(blocks.scale_type, blocks.scales + v * LANES);
    for (size_t word = 0; word < blocks.words; word += words) {
      tile_sums sums = {{{0}}};
      add_words(operands, rows, TILE_VECTORS, sums, &factors, words);
      __asm__("" : : "r"(scales) : "memory");
      FOR_EACH_SUM(r, v, rows, TILE_VECTORS) reals[r][v] = add_scaled(reals[r][v], sums[r][v], scales[v]);
    }
  }
  FOR_EACH_SUM(r, v, rows, TILE_VECTORS) {
    const vf32 product = dequantize_blocks(reals[r][v], blocks.real_sums + v * LANES, quantization[r]);
    reals[r][v] = product + vf32_load(bias + v * LANES, LANES);
  }
}

INLINE void multiply_tiles(enum xc_operands operands, struct factors factors, const struct blocks* blocks,
                           size_t all_rows, const struct xc_row_quantization* quantization, const float* bias,
                           float* y) {
  for (size_t row = 0, count; row < all_rows; row += count) {
    count = next_tile_rows(all_rows - row, tile_height(operands, TILE_VECTORS));
    WITH_CONSTANT(rows, count, tile_height(operands, TILE_VECTORS),
                  multiply_tile(operands, rows, from_row(factors, row), *blocks, quantization + row, bias,
                                y + row * TILE_COLUMNS))
  }
}

void multiply_blockwise(enum xc_operands operands, const struct factors* factors, const struct blocks* blocks,
                        size_t rows, const struct xc_row_quantization* quantization, const float* bias,
                        float* y) {
  if (operands == XC_NIBBLES) {
    multiply_tiles(XC_NIBBLES, *factors, blocks, rows, quantization, bias, y);
  } else {
    multiply_tiles(XC_BYTES, *factors, blocks, rows, quantization, bias, y);
  }
}
