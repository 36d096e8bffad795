// Which of the instruction sets in meson.build this processor runs.
#include <string.h>

#include "executor.h"

#if defined(__x86_64__)
#include <cpuid.h>

// The processor is asked directly, since with Zig's runtime __builtin_cpu_supports always says no.
struct cpuid {
  unsigned eax, ebx, ecx, edx;
};

// Gives zeros for a leaf that the processor lacks.
static struct cpuid cpuid(unsigned leaf) {
  struct cpuid words = {0};
  __get_cpuid_count(leaf, 0, &words.eax, &words.ebx, &words.ecx, &words.edx);
  return words;
}

static bool has_all(unsigned word, unsigned bits) { return (word & bits) == bits; }

// Which registers the system saves for each thread, as the bits of XCR0.
enum { SAVES_AVX = 0x06, SAVES_AVX512 = 0xE6 };

static unsigned saved_registers(void) {
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

static bool has_avx2(void) {
  return has_all(cpuid(1).ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) &&
         has_all(cpuid(7).ebx, bit_AVX2 | bit_BMI2) && has_all(saved_registers(), SAVES_AVX);
}

static bool has_avx512(void) {
  return has_avx2() && has_all(cpuid(7).ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
         has_all(saved_registers(), SAVES_AVX512);
}

static bool has_avx512vnni(void) {
  return has_avx512() && has_all(cpuid(7).ecx, bit_AVX512VNNI | bit_AVX512VBMI);
}
#elif defined(__AARCH64EL__) && defined(__linux__)
#include <sys/auxv.h>

static bool has_neondot(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
#elif defined(__AARCH64EL__) && defined(__ARM_FEATURE_DOTPROD)
static bool has_neondot(void) { return true; }
#elif defined(__AARCH64EL__)
static bool has_neondot(void) { return false; }
#endif

bool xc_isa_available(const char* name) {
#if defined(__x86_64__)
  if (strcmp(name, "avx2") == 0) return has_avx2();
  if (strcmp(name, "avx512") == 0) return has_avx512();
  if (strcmp(name, "avx512vnni") == 0) return has_avx512vnni();
#elif defined(__AARCH64EL__)
  if (strcmp(name, "neon") == 0) return true;
  if (strcmp(name, "neondot") == 0) return has_neondot();
#endif
  return strcmp(name, "portable") == 0;
}
