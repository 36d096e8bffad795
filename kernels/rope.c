#include "rope.h"

#include "unscaled.h"

// a * b + c * d, or a * b - c * d.
INLINE vi32 two_products(enum xc_datatype datatype, vi32 a, vi32 b, bool subtracts, vi32 c, vi32 d) {
  if (datatype == XC_INT32) return (vi32)((vu32)a * (vu32)b + (subtracts ? -(vu32)c : (vu32)c) * (vu32)d);
  return (vi32)((vf32)a * (vf32)b + (subtracts ? -(vf32)c : (vf32)c) * (vf32)d);
}

INLINE void rotate_tokens(const struct xc_rope rope, size_t task, enum xc_datatype datatype) {
  const size_t half = rope.channels / 2, first = task * rope.task_tokens;
  for (size_t token = first; token < min_size(first + rope.task_tokens, rope.tokens); token++) {
    const size_t angles = token % rope.sequence_length * rope.channels;
    for (size_t head = 0; head < rope.heads; head++) {
      const size_t at = (token * rope.heads + head) * rope.channels;
      FOR_EACH_VECTOR(i, count, half, {
        const vi32 real = load_unscaled(datatype, rope.format.zero_point, rope.x, at + i, count);
        const vi32 imaginary = load_unscaled(datatype, rope.format.zero_point, rope.x, at + half + i, count);
        const vi32 cosine =
            load_unscaled(datatype, rope.weights_format.zero_point, rope.weights, angles + i, count);
        const vi32 sine =
            load_unscaled(datatype, rope.weights_format.zero_point, rope.weights, angles + half + i, count);
        store_rescaled(datatype, &rope.output, rope.y, at + i,
                       two_products(datatype, real, cosine, true, imaginary, sine), count);
        store_rescaled(datatype, &rope.output, rope.y, at + half + i,
                       two_products(datatype, real, sine, false, imaginary, cosine), count);
      });
    }
  }
}

KERNEL(rope, struct xc_rope) { FOR_DATATYPE(args->format.datatype, rotate_tokens(*args, task, datatype)); }
