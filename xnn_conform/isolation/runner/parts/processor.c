// How many cores this process may run on.
static uint64_t count_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&cores);
}

// What the processor says of itself. Under an emulator, /proc/cpuinfo may describe the host.
static void append_processor(void) {
  uint32_t words[16] = {0};
#if defined(__x86_64__) || defined(__i386__)
#define CPUID(leaf, to) \
  __asm__("cpuid" : "=a"((to)[0]), "=b"((to)[1]), "=c"((to)[2]), "=d"((to)[3]) : "a"(leaf), "c"(0))
  uint32_t last[4], basic[4], extended[4] = {0};
  CPUID(0, last);
  CPUID(1, basic);
  if (last[0] >= 7) CPUID(7, extended);
  words[0] = basic[2], words[1] = extended[1], words[2] = extended[2], words[3] = extended[3];
  for (uint32_t part = 0; part < 3; part++)
    CPUID(0x80000002 + part, words + 4 + 4 * part);  // Its name.
#else
  const uint64_t capabilities[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
  memcpy(words, capabilities, sizeof(capabilities));
#ifdef __aarch64__
  uint64_t model = 0;
  if (capabilities[0] & (1 << 11)) __asm__ volatile("mrs %0, midr_el1" : "=r"(model));  // HWCAP_CPUID
  words[4] = model;
#endif
#endif
  append(&answer, words, sizeof(words));
}
