#include <stdint.h>

// The bits in which this thread's floating-point mode differs from the default. It first flips those in
// `flip`.
static uintptr_t float_mode(uintptr_t flip) {
#if defined(__x86_64__) || defined(__i386__)
  uint32_t sse;
  uint16_t x87;
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
  sse ^= flip & 0xFFFF, x87 ^= flip >> 16;
  if (flip) __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(sse), "m"(x87));
  return ((sse & 0xFFC0) | (uint32_t)x87 << 16) ^ 0x037F1F80;
#elif defined(__aarch64__)
  uintptr_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  if (flip) __asm__ volatile("msr fpcr, %0" : : "r"(mode ^= flip));
  return mode;
#elif defined(__ARM_FP)
  uintptr_t mode;
  __asm__ volatile("vmrs %0, fpscr" : "=r"(mode));
  if (flip) __asm__ volatile("vmsr fpscr, %0" : : "r"(mode ^= flip));
  return mode & 0x07FF9F00;
#elif defined(__riscv)
  uintptr_t mode;
  __asm__ volatile("frrm %0" : "=r"(mode));
  if (flip) __asm__ volatile("fsrm %0" : : "r"(mode ^= flip));
  return mode;
#else
  return flip;
#endif
}
