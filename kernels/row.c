#include "row.h"

#include "staging.h"

#define FOR_EACH_ROW_VECTOR(k) UNROLL for (size_t k = 0; k < ROW_VECTORS; k++)

// The last panel stands in for those that are missing.
INLINE size_t panel_of(const struct row* row, size_t k) {
  return min_size(k / TILE_VECTORS, row->panels - 1);
}

// With one row, unpacking costs more than multiplying. So biased nibbles are multiplied as they are, and the
// short sums start from minus what the bias will add. They may wrap on the way.
INLINE vi32 minus_nibble_bias(const char* a, size_t words) {
  _Static_assert(!NIBBLE_BIAS || (HAS_SHORT_SUMS && SHORT_DOTS == LANES), "a vector must hold the words");
  const vi32 shares =
      vi32_dot4_short(vi32_splat(0), vi32_load(a, words), vi32_splat(NIBBLE_BIAS * 0x01010101));
  return (vi32) - (vi16)vi32_splat(vi32_reduce_sum(shares));
}

// Adds the products of the words from `first` to `end`, at least one. Short sums must still be zero.
INLINE void add_row_words(enum xc_operands operands, const struct row* row, size_t first, size_t end,
                          vi32 sums[ROW_VECTORS]) {
  const size_t step = words_per_step(operands), stride = TILE_COLUMNS * right_word_size(operands);
  const bool is_biased = NIBBLE_BIAS && operands == XC_NIBBLES;
  if (is_biased) {
    const vi32 start = minus_nibble_bias(row->a + 4 * first, end - first);
    FOR_EACH_ROW_VECTOR(k) sums[k] = start;
  }
  const char* b = row->b + first / step * stride;
  const char* a = row->a + 4 * first;
  struct running_sum own[ROW_VECTORS];
  FOR_EACH_ROW_VECTOR(k) own[k] = running(sums[k]);
  do {
    FOR_EACH_ROW_VECTOR(k) {
      vi32 stored = load_right(operands, b + panel_of(row, k) * row->panel_bytes, k % TILE_VECTORS,
                               row->scales + k / TILE_VECTORS * TILE_COLUMNS);
#if NIBBLE_BIAS
      __asm__("" : "+v"(stored));  // Else gcc loads it twice.
#endif
      UNROLL for (size_t word = 0; word < step; word++) {
        const vi32 right =
            is_biased ? stored >> 4 * (int)word & 0x0F0F0F0F : right_operands(operands, stored, word);
        own[k] = running(multiply_add(operands, bits_of(operands, own[k]), splat_word(a + 4 * word), right));
      }
    }
    b += stride;
  } while ((a += 4 * step) < row->a + 4 * end);
  FOR_EACH_ROW_VECTOR(k) sums[k] = bits_of(operands, own[k]);
}

INLINE void multiply_whole(enum xc_operands operands, const struct row row, int32_t* y) {
  vi32 sums[ROW_VECTORS];
  FOR_EACH_ROW_VECTOR(k) sums[k] = vi32_load(y + k * LANES, LANES);
  if (has_short_sums(operands)) {
    for (size_t word = 0; word < row.words; word += SHORT_DOTS) {
      vi32 shorts[ROW_VECTORS] = {{0}};
      add_row_words(operands, &row, word, min_size(word + SHORT_DOTS, row.words), shorts);
      FOR_EACH_ROW_VECTOR(k) sums[k] = vi32_add_short_sums(sums[k], shorts[k]);
    }
  } else {
    add_row_words(operands, &row, 0, row.words, sums);
  }
  FOR_EACH_ROW_VECTOR(k) vi32_store(y + k * LANES, sums[k], LANES);
}

INLINE void multiply_blocks(enum xc_datatype scale_type, const struct row row, int32_t* y) {
  const size_t words = exact_words(&row.blocks), panel_scales = row.words / row.blocks.words * TILE_COLUMNS;
  const uint16_t* scales = row.blocks.scales;
  vf32 reals[ROW_VECTORS] = {{0}};
  for (size_t first = 0; first < row.words; first += row.blocks.words, scales += TILE_COLUMNS) {
    for (size_t word = first; word < first + row.blocks.words; word += words) {
      vi32 sums[ROW_VECTORS] = {{0}};
      add_row_words(XC_NIBBLES, &row, word, word + words, sums);
      FOR_EACH_ROW_VECTOR(k) {
        const size_t i = panel_of(&row, k) * panel_scales + k % TILE_VECTORS * LANES;
        reals[k] = add_scaled(reals[k], sums[k], load_block_scales(scale_type, scales + i));
      }
    }
  }
  FOR_EACH_ROW_VECTOR(k) {
    const float* real_sums =
        row.blocks.real_sums + panel_of(&row, k) * TILE_COLUMNS + k % TILE_VECTORS * LANES;
    const vf32 product = dequantize_blocks(reals[k], real_sums, row.quantization);
    vf32_store(y + k * LANES, product + vf32_load(y + k * LANES, LANES), LANES);
  }
}

void multiply_row(enum xc_operands operands, const struct row* row, int32_t* sums) {
  if (row->blocks.scales && row->blocks.scale_type == XC_BF16) {
    multiply_blocks(XC_BF16, *row, sums);
  } else if (row->blocks.scales) {
    multiply_blocks(XC_FP16, *row, sums);
  } else if (operands == XC_FLOATS) {
    multiply_whole(XC_FLOATS, *row, sums);
  } else if (operands == XC_HALVES) {
    multiply_whole(XC_HALVES, *row, sums);
  } else if (operands == XC_BRAIN_HALVES) {
    multiply_whole(XC_BRAIN_HALVES, *row, sums);
  } else if (operands == XC_SCALED_BYTES) {
    multiply_whole(XC_SCALED_BYTES, *row, sums);
  } else if (operands == XC_NIBBLES) {
    multiply_whole(XC_NIBBLES, *row, sums);
  } else if (operands == XC_CRUMBS) {
    multiply_whole(XC_CRUMBS, *row, sums);
  } else {
    multiply_whole(HAS_BYTE_DOT ? XC_BYTES : XC_NARROW_PAIRS, *row, sums);
  }
}
