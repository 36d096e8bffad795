#include "packing.h"

#include "staging.h"
#include "tile.h"
#include "vector/transpose.h"

// Copies what a tensor has of the `size` bytes at `from`, and zeros for the rest.
OUTLINED void copy_up_to_end(char* to, const char* from, size_t size, const char* end) {
  memset(to, 0, size);
  memcpy(to, from, min_size(size, (size_t)(end - from)));
}

// These two write whole vectors, and return where the next run starts, over whatever was too much.

INLINE char* stage_run(enum staging staging, struct stager stager, const char* from, size_t count, char* to) {
  const size_t vector_bytes = vector_elements(staging) * source_size(staging);
  char* const end = to + count * staged_size(staging);
  for (; to < end; to += sizeof(vi32), from += vector_bytes) {
    if (__builtin_expect((size_t)(stager.end - from) < vector_bytes, false)) {
      char last[sizeof(vi32)] = {0};
      for (size_t i = 0; from + i < stager.end; i++) {
        last[i] = from[i];
      }
      vi32_store(to, stage_vector(staging, stager, last), LANES);
      break;
    }
    vi32_store(to, stage_vector(staging, stager, from), LANES);
  }
  return end;
}

INLINE char* stage_padding(enum staging staging, struct stager stager, size_t count, char* to) {
  const vi32 zeros = (vi32)((vu8){0} + (uint8_t)(staging == SHIFT_BYTES ? stager.zero : 0));
  char* const end = to + count * staged_size(staging);
  for (; to < end; to += sizeof(vi32)) {
    vi32_store(to, zeros, LANES);
  }
  return end;
}

INLINE bool is_inside(ptrdiff_t position, ptrdiff_t size) { return (size_t)position < (size_t)size; }

// The window whose first tap is at (top, left).
INLINE void stage_window(enum staging staging, struct stager stager, const struct xc_left* a,
                         const char* image, ptrdiff_t top, ptrdiff_t left, char* to) {
  const struct xc_taps *vertical = &a->vertical, *horizontal = &a->horizontal;
  for (ptrdiff_t ky = 0, y = top; ky < vertical->taps; ky++, y += vertical->dilation) {
    for (ptrdiff_t kx = 0, x = left; kx < horizontal->taps; kx++, x += horizontal->dilation) {
      if (is_inside(y, vertical->inputs) && is_inside(x, horizontal->inputs)) {
        const size_t index = (size_t)(y * horizontal->inputs + x) * a->pixel_stride;
        to = stage_run(staging, stager, image + index * source_size(staging), a->channels, to);
      } else {
        to = stage_padding(staging, stager, a->channels, to);
      }
    }
  }
}

// Whole pixels of one line, from `left` on, which are one run between their paddings.
INLINE void stage_pixels(enum staging staging, struct stager stager, const struct xc_left* a,
                         const char* line, ptrdiff_t left, size_t count, char* to) {
  const size_t before = left < 0 ? min_size((size_t)-left, count) : 0;
  const size_t first = left < 0 ? 0 : min_size((size_t)left, (size_t)a->horizontal.inputs);
  const size_t inside = min_size(count - before, (size_t)a->horizontal.inputs - first);
  to = stage_padding(staging, stager, before * a->channels, to);
  to =
      stage_run(staging, stager, line + first * a->channels * source_size(staging), inside * a->channels, to);
  stage_padding(staging, stager, (count - before - inside) * a->channels, to);
}

// `count` windows next to each other. Each line of one that lies inside the image is usually a single run.
INLINE void stage_line(enum staging staging, struct stager stager, const struct xc_left* a, const char* image,
                       ptrdiff_t top, ptrdiff_t left, size_t count, char* to) {
  const struct xc_taps vertical = a->vertical, horizontal = a->horizontal;
  const size_t pixel_bytes = a->pixel_stride * source_size(staging);
  const size_t run = (size_t)horizontal.taps * a->channels;
  const bool has_runs = horizontal.taps == 1 || (horizontal.dilation == 1 && a->pixel_stride == a->channels);
  const bool is_clear =
      has_runs && top >= 0 && top + (vertical.taps - 1) * vertical.dilation < vertical.inputs;
  if (is_clear && run == a->pixel_stride && vertical.taps == 1 && horizontal.taps == 1 &&
      horizontal.stride == 1) {
    stage_pixels(staging, stager, a, image + (size_t)(top * horizontal.inputs) * pixel_bytes, left, count,
                 to);
    return;
  }
  const bool is_short = vertical.taps == 1 && run <= vector_elements(staging);
  for (; count; count--, left += horizontal.stride, to += a->cell_bytes) {
    if (is_clear && left >= 0 && left + horizontal.taps <= horizontal.inputs) {
      if (is_short) {  // Each cell is one vector. This leaves one cell to the loop below.
        const char* from = image + (size_t)(top * horizontal.inputs + left) * pixel_bytes;
        const size_t step = (size_t)horizontal.stride * pixel_bytes, cell_bytes = a->cell_bytes;
        for (; count > 1 && left + horizontal.stride + horizontal.taps <= horizontal.inputs &&
               stager.end - from >= VECTOR_BYTES;
             count--, left += horizontal.stride, from += step, to += cell_bytes) {
          vi32_store(to, stage_vector(staging, stager, from), LANES);
        }
      }
      char* next = to;
      for (ptrdiff_t ky = 0; ky < vertical.taps; ky++) {
        const size_t pixel = (size_t)((top + ky * vertical.dilation) * horizontal.inputs + left);
        next = stage_run(staging, stager, image + pixel * pixel_bytes, run, next);
      }
    } else {
      stage_window(staging, stager, a, image, top, left, to);
    }
  }
}

INLINE void stage_windows(enum staging staging, const struct xc_left* a, size_t offset, size_t first,
                          size_t count, char* to) {
  const size_t width = (size_t)a->horizontal.outputs, height = (size_t)a->vertical.outputs;
  const size_t image_size = (size_t)(a->vertical.inputs * a->horizontal.inputs) * a->pixel_stride;
  const int32_t shift =
      staging == SHIFT_BYTES ? byte_offset(a->format.datatype) : (a->format.datatype == XC_QINT8 ? 128 : 0);
  struct stager stager = {(const char*)a->data + a->size * source_size(staging), (uint8_t)shift, 0, 1};
  size_t image = first, x = take_digit(&image, width), y = take_digit(&image, height);
  while (count) {
    const size_t start = offset + image * image_size, length = min_size(count, width - x);
    const int32_t zero_point =
        a->quantization ? a->quantization[start / a->quantization_span].zero_point : a->format.zero_point;
    stager.zero = (int16_t)(zero_point + shift);
    stage_line(staging, stager, a, (const char*)a->data + start * source_size(staging),
               a->vertical.origin + (ptrdiff_t)y * a->vertical.stride,
               a->horizontal.origin + (ptrdiff_t)x * a->horizontal.stride, length, to);
    to += length * a->cell_bytes;
    count -= length;
    x = 0;
    if (++y == height) y = 0, image++;
  }
}

void stage_cells(enum xc_operands operands, const struct xc_left* a, size_t offset, size_t first,
                 size_t count, char* staged) {
  switch (a->format.datatype) {
    case XC_FP16:
      stage_windows(DECODE_FP16, a, offset, first, count, staged);
      break;
    case XC_BF16:
      stage_windows(DECODE_BF16, a, offset, first, count, staged);
      break;
    case XC_QINT8:
    case XC_QUINT8:
      if (operands == XC_PAIRS || operands == XC_NARROW_PAIRS) {
        stage_windows(WIDEN_BYTES, a, offset, first, count, staged);
      } else {
        stage_windows(SHIFT_BYTES, a, offset, first, count, staged);
      }
      break;
    default:
      stage_windows(COPY_WORDS, a, offset, first, count, staged);
  }
}

// The rows of a matrix are dense. As pairs or bytes, two or four of them make a row of the panel.
INLINE void pack_rows(enum staging staging, struct stager stager, struct matrix m, int32_t* panel,
                      size_t panel_columns) {
  const size_t size = source_size(staging), per_word = sizeof(int32_t) / staged_size(staging);
  const size_t stride = m.row_stride * size;
  const char* line = (const char*)m.data + m.offset * size;
  size_t row = 0;
  if (per_word == 1 && m.columns <= TILE_COLUMNS) {  // Most rows are too far from the end to need its test.
    for (; row < m.rows && (size_t)(stager.end - line) >= TILE_COLUMNS * size;
         row++, line += stride, panel += panel_columns) {
      UNROLL for (size_t column = 0; column < TILE_COLUMNS; column += LANES) {
        if (column >= m.columns) break;
        vi32_store(panel + column, stage_vector(staging, stager, line + column * size), LANES);
      }
    }
  }
  for (; row < m.rows; row += per_word, line += per_word * stride, panel += panel_columns) {
    const size_t count = min_size(per_word, m.rows - row);
    const uint32_t mask = UINT32_MAX >> 8 * staged_size(staging) * (per_word - count);
    for (size_t column = 0; column < m.columns; column += LANES) {
      const char* from = line + column * size;
      size_t step = stride;
      char last[4][LANES * sizeof(int32_t)];
      if (__builtin_expect((size_t)(stager.end - from) < (per_word - 1) * stride + LANES * size, false)) {
        for (size_t i = 0; i < per_word; i++) {
          copy_up_to_end(last[i], from + min_size(i, count - 1) * stride, LANES * size, stager.end);
        }
        from = last[0], step = sizeof last[0];
      }
      vu32 x = {0};
      if (per_word == 1) x = (vu32)stage_vector(staging, stager, from);
      UNROLL for (size_t i = 0; per_word > 1 && i < per_word; i++) {
        x |= (vu32)vi32_load_u8(from + i * step, LANES) << 8 * staged_size(staging) * i;
      }
      if (staging == WIDEN_BYTES) x = (vu32)(((vi16)x ^ (int16_t)stager.flip) - stager.zero) & mask;
      if (staging == SHIFT_BYTES) x = (vu32)((vu8)x ^ stager.flip) & mask;
      vi32_store(panel + column, (vi32)x, LANES);
    }
  }
}

// The columns of a matrix are dense. Squares of words are transposed, of which the last ones take in what
// lies behind the matrix in its tensor, and drop it.
INLINE void pack_columns(enum staging staging, struct stager stager, struct matrix m, int32_t* panel,
                         size_t panel_columns) {
  const size_t size = source_size(staging), per_word = sizeof(int32_t) / staged_size(staging);
  const size_t words = divide_up(m.rows, per_word), stride = m.column_stride * size;
  const size_t vector_bytes = vector_elements(staging) * size;
  for (size_t column = 0; column < m.columns; column += LANES) {
    const size_t last_column = min_size(LANES, m.columns - column) - 1;
    const char* corner = (const char*)m.data + m.offset * size + column * stride;
    int32_t* to = panel + column;
    for (size_t word = 0; word < words; word += LANES, corner += vector_bytes) {
      const char* from = corner;
      size_t step = stride;
      char last[LANES][sizeof(vi32)];
      if (__builtin_expect((size_t)(stager.end - from) < last_column * stride + vector_bytes, false)) {
        for (size_t i = 0; i <= last_column; i++) {
          copy_up_to_end(last[i], from + i * stride, vector_bytes, stager.end);
        }
        from = last[0], step = sizeof last[0];
      }
      vi32 square[LANES];
      UNROLL for (size_t i = 0; i < LANES; i++) {
        square[i] = stage_vector(staging, stager, from);
        from += i < last_column ? step : 0;
        OPAQUE(from);
      }
      vi32_transpose(square);
      UNROLL for (size_t i = 0; i < LANES; i++, to += panel_columns) {
        if (i == words - word) break;
        vi32_store(to, square[i], LANES);
      }
    }
    if (m.rows % per_word) {
      const uint32_t mask = UINT32_MAX >> 8 * staged_size(staging) * (per_word - m.rows % per_word);
      to = panel + (words - 1) * panel_columns + column;
      vi32_store(to, (vi32)((vu32)vi32_load(to, LANES) & mask), LANES);
    }
  }
}

INLINE void pack_as(enum staging staging, struct stager stager, const struct matrix* matrix, int32_t* panel,
                    size_t panel_columns) {
  stager.end = (const char*)matrix->data + matrix->size * source_size(staging);
  if (matrix->column_stride == 1) {
    pack_rows(staging, stager, *matrix, panel, panel_columns);
  } else {
    pack_columns(staging, stager, *matrix, panel, panel_columns);
  }
}

void pack_panel(enum xc_operands operands, const struct matrix* matrix, void* panel, size_t panel_columns) {
  const enum xc_datatype datatype = matrix->format.datatype;
  struct stager stager = centring_stager(matrix->format);
  if (datatype == XC_FP16) {
    pack_as(DECODE_FP16, stager, matrix, panel, panel_columns);
  } else if (datatype == XC_BF16) {
    pack_as(DECODE_BF16, stager, matrix, panel, panel_columns);
  } else if (element_size(datatype) > 1) {
    pack_as(COPY_WORDS, stager, matrix, panel, panel_columns);
  } else if (operands == XC_FLOATS) {
    pack_as(DECODE_BYTES, stager, matrix, panel, panel_columns);
  } else if (operands == XC_PAIRS) {
    pack_as(WIDEN_BYTES, stager, matrix, panel, panel_columns);
  } else {
    stager.flip ^= 128;
    pack_as(SHIFT_BYTES, stager, matrix, panel, panel_columns);
  }
}

INLINE void widen_as(enum xc_operands operands, const int32_t* from, size_t words, int32_t* to,
                     size_t panel_columns) {
  const size_t step = words_per_step(operands);
  for (; words; words -= step, from += panel_columns, to += step * panel_columns) {
    for (size_t i = 0; i < panel_columns; i += LANES) {
      const vi32 x = vi32_load(from + i, LANES);
      UNROLL for (size_t word = 0; word < step; word++) {
        vi32_store(to + word * panel_columns + i, right_operands(operands, x, word), LANES);
      }
    }
  }
}

void widen_panel(enum xc_operands operands, const void* narrow, size_t words, void* panel,
                 size_t panel_columns) {
  if (operands == XC_NIBBLES) {
    widen_as(XC_NIBBLES, narrow, words, panel, panel_columns);
  } else {
    widen_as(XC_CRUMBS, narrow, words, panel, panel_columns);
  }
}
