// Which of the instruction sets in meson.build this processor runs.
#include <string.h>

#include "executor.h"

#if defined(__x86_64__)
#include <cpuid.h>

static bool has_avx2(void) {
  unsigned eax, ebx, ecx, edx;
  const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
  return has_f16c && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

static bool has_avx512(void) {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

static bool has_avx512vnni(void) {
  return has_avx512() && __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vbmi");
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
