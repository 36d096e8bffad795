// Nothing but independent multiply-adds on registers: the speed that benchmarks are measured against.
#include "kernel.h"

// Enough sums in flight to hide the latency of two pipes.
enum { SUMS = 12, ROUNDS = 1 << 15 };

CONSTANT(peak_instructions, (SUMS * ROUNDS));

// The operands come from zeroed `scratch` and the sums go back there, so that none can be optimized away.
KERNEL(peak_fp32, void) {
  (void)args;
  vf32* vectors = scratch;
  const vf32 factor = vectors[SUMS];
  vf32 sums[SUMS];
  UNROLL for (int i = 0; i < SUMS; i++) sums[i] = vectors[i];
  for (int round = 0; round < ROUNDS; round++) {
    UNROLL for (int i = 0; i < SUMS; i++) sums[i] = vf32_fma(sums[i], factor, factor);
  }
  UNROLL for (int i = 0; i < SUMS; i++) vectors[i] = sums[i];
}
