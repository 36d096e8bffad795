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
