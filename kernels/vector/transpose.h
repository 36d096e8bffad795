// Transposes a square of vectors, or of blocks, in registers.
#pragma once

#include "vector.h"

// Lane l of the result is lane `pick(l, n)` of `a` followed by `b`.
#define PICK_4(pick, n, l) pick(l, n), pick(l + 1, n), pick(l + 2, n), pick(l + 3, n)
#define PICK_8(pick, n, l) PICK_4(pick, n, l), PICK_4(pick, n, l + 4)
#define PICK_16(pick, n, l) PICK_8(pick, n, l), PICK_8(pick, n, l + 8)
#define PICK_ALL_(lanes, pick, n) PICK_##lanes(pick, n, 0)
#define PICK_ALL(lanes, pick, n) PICK_ALL_(lanes, pick, n)
#define SHUFFLE(a, b, pick, n) __builtin_shufflevector(a, b, PICK_ALL(LANES, pick, n))

// Within each four lanes, interleaves two of `a` with two of `b`, from lane `first` on.
#define ZIP(l, first) ((l) / 4 * 4 + (first) + (l) % 4 / 2 + (l) % 2 * LANES)
// Of runs of `length` lanes, alternates the even ones of `a` and `b`, or the odd ones.
#define EVEN_RUNS(l, length) ((l) & (length) ? (l) - (length) + LANES : (l))
#define ODD_RUNS(l, length) (EVEN_RUNS(l, length) + (length))

#define EXCHANGE_RUNS(x, length)                             \
  _Pragma("GCC unroll 16") for (int i = 0; i < LANES; i++) { \
    if (i & (length)) continue;                              \
    const vi32 a = x[i], b = x[i | (length)];                \
    x[i] = SHUFFLE(a, b, EVEN_RUNS, length);                 \
    x[i | (length)] = SHUFFLE(a, b, ODD_RUNS, length);       \
  }

INLINE void vi32_transpose(vi32 x[LANES]) {
#pragma GCC unroll 4
  for (int i = 0; i < LANES; i += 4) {
    const vi32 a = SHUFFLE(x[i], x[i + 2], ZIP, 0), b = SHUFFLE(x[i], x[i + 2], ZIP, 2);
    const vi32 c = SHUFFLE(x[i + 1], x[i + 3], ZIP, 0), d = SHUFFLE(x[i + 1], x[i + 3], ZIP, 2);
    x[i] = SHUFFLE(a, c, ZIP, 0);
    x[i + 1] = SHUFFLE(a, c, ZIP, 2);
    x[i + 2] = SHUFFLE(b, d, ZIP, 0);
    x[i + 3] = SHUFFLE(b, d, ZIP, 2);
  }
#if LANES > 4
  EXCHANGE_RUNS(x, 4)
#endif
#if LANES > 8
  EXCHANGE_RUNS(x, 8)
#endif
}

// Alternates the lower halves of two blocks of `n` parts, or their upper halves.
#define LOWER_HALVES(l, n) ((l) / 2 + (l) % 2 * (n))
#define UPPER_HALVES(l, n) (LOWER_HALVES(l, n) + (n) / 2)
#define PICK_2(pick, n, l) pick(l, n), pick(l + 1, n)
#define ZIP_IF_PARTS(n, type)                                                                         \
  if (parts == n) {                                                                                   \
    typedef type view __attribute__((vector_size(16)));                                               \
    return (vblock)(upper ? __builtin_shufflevector((view)a, (view)b, PICK_ALL(n, UPPER_HALVES, n))   \
                          : __builtin_shufflevector((view)a, (view)b, PICK_ALL(n, LOWER_HALVES, n))); \
  }

INLINE vblock block_zip(vblock a, vblock b, size_t parts, bool upper) {
  ZIP_IF_PARTS(2, uint64_t)
  ZIP_IF_PARTS(4, uint32_t)
  ZIP_IF_PARTS(8, uint16_t)
  ZIP_IF_PARTS(16, uint8_t)
  __builtin_unreachable();
}

// Transposes `side` blocks of as many parts each. `side` is a constant 2, 4, 8 or 16.
INLINE void blocks_transpose(vblock* x, size_t side) {
  const int rounds = __builtin_ctz((unsigned)side);
#pragma GCC unroll 4
  for (int round = 0; round < rounds; round++) {
    vblock mixed[16];
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
      mixed[i] = block_zip(x[i / 2], x[(side + i) / 2], side, i % 2);
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
      x[i] = mixed[i];
  }
}
