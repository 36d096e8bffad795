#include "ending_tiles.h"

INLINE void multiply_tile(enum xc_operands operands, enum xc_datatype datatype, int vectors,
                          const struct strip* strip, const struct ending* ending, size_t row) {
  tile_sums sums;
  FOR_EACH_SUM(r, v, TILE_ROWS, vectors) sums[r][v] = vi32_load(strip->start + v * LANES, LANES);
  accumulate(operands, TILE_ROWS, vectors, sums, from_row(strip->factors, row));

  OPAQUE(ending);  // Else the compiler would load all of this before the sums, and spill it.
  struct ending e = *ending;
  const struct xc_result y = *e.result;
  const bool is_dynamic = datatype == XC_FP32;
  const size_t size = element_size(datatype), last_count = e.columns - (size_t)(vectors - 1) * LANES;
  e.addend = e.offsets = NULL;
  UNROLL for (int v = 0; v < vectors; v++) {
    const size_t first = (size_t)v * LANES, count = v + 1 < vectors ? LANES : last_count;
    const struct columns columns = columns_of(&e, first, count);
    char* to = (char*)y.data + (e.y_index + row * y.layout.row_stride + first) * size;
    UNROLL for (int r = 0; r < TILE_ROWS; r++, to += y.layout.row_stride * size) {
      OPAQUE(to);
      store_vector(datatype, is_dynamic, has_byte_words(operands), &e, &y, &columns, sums[r][v], row + r,
                   first, to, count);
    }
  }
}

#define DEFINE_TILES(name, operands, datatype)                                              \
  OUTLINED size_t name(const struct strip* strip, const struct ending* ending) {            \
    size_t row = 0;                                                                         \
    WITH_CONSTANT(vectors, divide_up(strip->columns, LANES), TILE_VECTORS, {                \
      for (; next_tile_rows(strip->rows - row, TILE_ROWS) == TILE_ROWS; row += TILE_ROWS) { \
        multiply_tile(operands, datatype, vectors, strip, ending, row);                     \
      }                                                                                     \
    })                                                                                      \
    return row;                                                                             \
  }

#define STATIC_OPERANDS (HAS_BYTE_DOT ? XC_BYTES : XC_PAIRS)
#define DYNAMIC_OPERANDS (HAS_BYTE_DOT ? XC_BYTES : XC_NARROW_PAIRS)

DEFINE_TILES(requantizing_tiles, STATIC_OPERANDS, XC_QINT8)
DEFINE_TILES(dequantizing_tiles, DYNAMIC_OPERANDS, XC_FP32)
DEFINE_TILES(rounding_tiles, XC_HALVES, XC_FP16)

size_t multiply_and_end(enum xc_operands operands, const struct strip* strip, const struct ending* ending) {
  const enum xc_datatype datatype = ending->result->format.datatype;
  if (strip->start_stride || ending->b_zero_point || ending->offsets || ending->addend ||
      ending->result->gelu)
    return 0;
  if (operands == STATIC_OPERANDS && element_size(datatype) == 1) return requantizing_tiles(strip, ending);
  if (operands == DYNAMIC_OPERANDS && datatype == XC_FP32) return dequantizing_tiles(strip, ending);
  return operands == XC_HALVES && datatype == XC_FP16 ? rounding_tiles(strip, ending) : 0;
}
