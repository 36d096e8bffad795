#include "packing.h"

#include "vector/transpose.h"

typedef int16_t vi16 __attribute__((vector_size(sizeof(vi32))));
typedef uint8_t vu8 __attribute__((vector_size(sizeof(vi32))));
typedef uint8_t half_vu8 __attribute__((vector_size(sizeof(vi32) / 2)));

// How a kind of element becomes a kind of operand.
enum staging { COPY_WORDS, DECODE_FP16, DECODE_BF16, WIDEN_BYTES, SHIFT_BYTES };

INLINE size_t source_size(enum staging staging) {
  return staging == COPY_WORDS ? 4 : staging < WIDEN_BYTES ? 2 : 1;
}
INLINE size_t staged_size(enum staging staging) {
  return staging < WIDEN_BYTES ? 4 : staging == WIDEN_BYTES ? 2 : 1;
}

struct stager {
  const char* end;  // of the tensor
  uint8_t flip;     // adds 128 to a code, or nothing
  int16_t zero;     // the zero point, after that
};

// One vector of operands.
INLINE vi32 stage_vector(enum staging staging, struct stager stager, const char* from) {
  switch (staging) {
    case DECODE_FP16:
      return (vi32)vf32_load_f16(from, LANES);
    case DECODE_BF16:
      return (vi32)vf32_load_bf16(from, LANES);
    case WIDEN_BYTES: {
      half_vu8 codes;
      memcpy(&codes, from, sizeof codes);
      return (vi32)(__builtin_convertvector(codes ^ stager.flip, vi16) - stager.zero);
    }
    case SHIFT_BYTES:
      return (vi32)((vu8)vi32_load(from, LANES) ^ stager.flip);
    default:
      return vi32_load(from, LANES);
  }
}

// These two write whole vectors, and return where the next run starts, over whatever was too much.

INLINE char* stage_run(enum staging staging, struct stager stager, const char* from, size_t count, char* to) {
  const size_t vector_bytes = sizeof(vi32) / staged_size(staging) * source_size(staging);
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
  for (; count; count--, left += horizontal.stride, to += a->cell_bytes) {
    if (is_clear && left >= 0 && left + horizontal.taps <= horizontal.inputs) {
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
  struct stager stager = {(const char*)a->data + a->size * source_size(staging), (uint8_t)shift, 0};
  size_t x = first % width, y = first / width % height, image = first / width / height;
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

// Elements as 32-bit operands: fp32 for floats, and else integers without their zero point.
INLINE vi32 load_operands(const struct codec* codec, bool as_floats, const void* data, size_t index,
                          size_t count) {
  if (codec->datatype == XC_INT32) return vi32_load((const int32_t*)data + index, count);
  if (as_floats || element_size(codec->datatype) > 1) return (vi32)load_real(codec, data, index, count);
  const uint8_t* codes = (const uint8_t*)data + index;
  return (codec->datatype == XC_QINT8 ? vi32_load_i8(codes, count) : vi32_load_u8(codes, count)) -
         codec->zero_point;
}

// Row `row` of a matrix is a row of the panel, or as pairs half of one.
INLINE void store_operands(bool as_pairs, int32_t* panel, size_t panel_columns, size_t row, vi32 x) {
  if (as_pairs) {
    panel += row / 2 * panel_columns;
    vi32_store(panel, row % 2 ? vi32_load(panel, LANES) | (vi32)((vu32)x << 16) : x & 0xFFFF, LANES);
  } else {
    vi32_store(panel + row * panel_columns, x, LANES);
  }
}

INLINE void pack_as(const struct codec* codec, enum xc_operands operands, struct matrix m, int32_t* panel,
                    size_t panel_columns) {
  const bool as_pairs = element_size(codec->datatype) == 1 && operands == XC_PAIRS;
  if (m.column_stride == 1) {
    for (size_t row = 0; row < m.rows; row++) {
      FOR_EACH_VECTOR(column, count, m.columns, {
        const vi32 x = load_operands(codec, !as_pairs, m.data, m.offset + row * m.row_stride + column, count);
        store_operands(as_pairs, panel + column, panel_columns, row, x);
      });
    }
    return;
  }
  for (size_t column = 0; column < m.columns; column += LANES) {
    FOR_EACH_VECTOR(row, count, m.rows, {
      vi32 square[LANES];
      UNROLL for (size_t i = 0; i < LANES; i++) {
        const size_t index = m.offset + min_size(column + i, m.columns - 1) * m.column_stride + row;
        square[i] = load_operands(codec, !as_pairs, m.data, index, count);
      }
      vi32_transpose(square);
      UNROLL for (size_t i = 0; i < LANES; i++) {
        if (i < count) store_operands(as_pairs, panel + column, panel_columns, row + i, square[i]);
      }
    });
  }
}

void pack_panel(enum xc_operands operands, const struct matrix* matrix, void* panel, size_t panel_columns) {
  struct codec codec = codec_of(matrix->format);
  FOR_DATATYPE_OF(codec, pack_as(&codec, operands, *matrix, panel, panel_columns))
}

void widen_nibbles(const void* nibbles, size_t rows, void* panel, size_t panel_columns) {
  const int32_t* from = nibbles;
  int32_t* to = panel;
  for (size_t row = 0; row < rows; row++, from += panel_columns, to += 2 * panel_columns) {
    for (size_t i = 0; i < panel_columns; i += LANES) {
      const vi32 x = vi32_load(from + i, LANES);
      vi32_store(to + i, vi32_low_nibbles(x), LANES);
      vi32_store(to + panel_columns + i, vi32_high_nibbles(x), LANES);
    }
  }
}

// Each nibble's low two bits, with the upper of them copied into the other two.
INLINE vi32 extend_crumbs(vu32 x) {
  const vu32 signs = x & 0x22222222;
  return (vi32)(((x & 0x33333333) | signs << 1 | signs << 2) ^ NIBBLE_BIAS * 0x11111111u);
}

void widen_crumbs(const void* crumbs, size_t rows, void* panel, size_t panel_columns) {
  const int32_t* from = crumbs;
  int32_t* to = panel;
  for (size_t row = 0; row < rows; row++, from += panel_columns, to += 2 * panel_columns) {
    for (size_t i = 0; i < panel_columns; i += LANES) {
      const vu32 x = (vu32)vi32_load(from + i, LANES);
      vi32_store(to + i, extend_crumbs(x), LANES);
      vi32_store(to + panel_columns + i, extend_crumbs(x >> 2), LANES);
    }
  }
}
