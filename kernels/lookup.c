// A unary operator between quantized types has only 256 possible inputs, so a large tensor takes a table.
#include "elementwise.h"
#include "kernel.h"

#ifdef __AVX512VBMI__
CONSTANT(has_quick_lookup, true);  // It beats even the simplest arithmetic on codes.
#else
CONSTANT(has_quick_lookup, false);
#endif

KERNEL(lookup, struct xc_lookup) {
  const size_t first = task * args->task_size, count = min_size(args->task_size, args->count - first);
  const uint8_t* x = args->x + first;
  uint8_t* y = args->y + first;
  struct byte_table table;
  memcpy(&table, args->table, sizeof table);

  size_t i = 0;
  for (; i + sizeof(vi32) <= count; i += sizeof(vi32)) {
    vi32 codes;
    memcpy(&codes, x + i, sizeof codes);
    codes = lookup_bytes(&table, codes);
    memcpy(y + i, &codes, sizeof codes);
  }
  for (; i < count; i++) {
    y[i] = args->table[x[i]];
  }
}

#ifdef HAS_BYTE_SHUFFLE
typedef int8_t vi8 __attribute__((vector_size(VECTOR_BYTES)));

INLINE vi8 pick(const uint8_t* table, vi32 indices) {
  return (vi8)blocks_pick(blocks_splat((const char*)table), indices);
}

INLINE vi32 follow_ramp(const struct xc_ramp* ramp, vi32 upper, vi32 lower) {
  typedef uint8_t vu8 __attribute__((vector_size(VECTOR_BYTES)));
  const vu8 minus_carry = (vu8)(pick(ramp->ranks, lower) > pick(ramp->thresholds, upper));
  return (vi32)((vu8)pick(ramp->starts, upper) + (vu8)pick(ramp->rises, lower) - minus_carry);
}

INLINE vi32 follow_ramps(const struct xc_ramps* r, bool is_bent, vi32 x) {
  x ^= splat_element(&r->flip, 1);
  const vi32 upper = x >> 4 & 0x0F0F0F0F, lower = x & 0x0F0F0F0F;
  vi32 y = follow_ramp(&r->ramps[0], upper, lower);
  if (is_bent) y = bytes_if_less(x, splat_element(&r->zero, 1), y, follow_ramp(&r->ramps[1], upper, lower));
  if (r->first == INT8_MIN && r->last == INT8_MAX) return y;
  y = bytes_if_less(x, splat_element(&r->first, 1), splat_element(&r->before, 1), y);
  return bytes_if_less(splat_element(&r->last, 1), x, splat_element(&r->after, 1), y);
}

INLINE void apply_ramps(const struct xc_ramps r, bool is_bent, const uint8_t* x, uint8_t* y, size_t count) {
  for (; count >= VECTOR_BYTES; count -= VECTOR_BYTES, x += VECTOR_BYTES, y += VECTOR_BYTES) {
    vi32_store(y, follow_ramps(&r, is_bent, vi32_load(x, LANES)), LANES);
  }
  if (count) bytes_store(y, follow_ramps(&r, is_bent, bytes_load(x, count)), count);
}

KERNEL(ramps, struct xc_ramps) {
  const struct xc_lookup* all = &args->lookup;
  const size_t first = task * all->task_size, count = min_size(all->task_size, all->count - first);
  args->is_bent ? apply_ramps(*args, true, all->x + first, all->y + first, count)
                : apply_ramps(*args, false, all->x + first, all->y + first, count);
}
#endif
