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
typedef uint8_t vu8 __attribute__((vector_size(VECTOR_BYTES)));

// `struct xc_ramp`, ready for use in a loop.
struct ramp {
  vi32 starts, rises, ranks, thresholds;
};

INLINE struct ramp ramp_of(const struct xc_ramp* r) {
  return (struct ramp){blocks_splat((const char*)r->starts), blocks_splat((const char*)r->rises),
                       blocks_splat((const char*)r->ranks), blocks_splat((const char*)r->thresholds)};
}

INLINE vi32 follow_ramp(struct ramp r, vi32 x) {
  const vi32 upper = x >> 4 & 0x0F0F0F0F, lower = x & 0x0F0F0F0F;
  const vu8 minus_carry = (vu8)((vi8)blocks_pick(r.ranks, lower) > (vi8)blocks_pick(r.thresholds, upper));
  return (vi32)((vu8)blocks_pick(r.starts, upper) + (vu8)blocks_pick(r.rises, lower) - minus_carry);
}

// Does whole vectors.
OUTLINED void apply_ramps(const struct xc_ramps* r, const uint8_t* x, uint8_t* y, size_t vectors) {
  const struct ramp below = ramp_of(&r->ramps[0]), above = ramp_of(&r->ramps[1]);
  const vi32 flip = splat_element(&r->flip, 1), zero = splat_element(&r->zero, 1);
  const vi32 first = splat_element(&r->first, 1), before = splat_element(&r->before, 1);
  const vi32 last = splat_element(&r->last, 1), after = splat_element(&r->after, 1);
  const bool is_bent = r->is_bent, has_flat_ends = r->first > INT8_MIN || r->last < INT8_MAX;
  for (; vectors > 0; vectors--, x += VECTOR_BYTES, y += VECTOR_BYTES) {
    const vi32 codes = vi32_load(x, LANES) ^ flip;
    vi32 results = follow_ramp(below, codes);
    if (is_bent) results = bytes_if_less(codes, zero, results, follow_ramp(above, codes));
    if (has_flat_ends)
      results = bytes_if_less(last, codes, after, bytes_if_less(codes, first, before, results));
    vi32_store(y, results, LANES);
  }
}

KERNEL(ramps, struct xc_ramps) {
  const struct xc_lookup* all = &args->lookup;
  const size_t first = task * all->task_size, count = min_size(all->task_size, all->count - first);
  const size_t rest = count % VECTOR_BYTES, end = first + count - rest;
  apply_ramps(args, all->x + first, all->y + first, count / VECTOR_BYTES);
  if (!rest) return;
  vi32 codes = bytes_load(all->x + end, rest);
  apply_ramps(args, (const uint8_t*)&codes, (uint8_t*)&codes, 1);
  bytes_store(all->y + end, codes, rest);
}
#endif
