// Code that clang built with -fsanitize-coverage announces its points here: a counter or a guard for each,
// and a table of their addresses. Points are numbered in the order in which they are announced.

static struct region {
  unsigned char* counters;
  size_t count, width;
  const uintptr_t* table;  // An address and flags for each point.
} regions[16];
static size_t region_count;
static struct bytes reached;

#ifndef RUNNER_FUZZING
#ifdef __clang__
#define NOT_COVERED __attribute__((no_sanitize("coverage")))
#else
#define NOT_COVERED
#endif

static void add_region(void* start, void* end, size_t width) {
  if (region_count == COUNT(regions) || (region_count && regions[region_count - 1].counters == start)) return;
  regions[region_count++] = (struct region){start, ((char*)end - (char*)start) / width, width, NULL};
}

EXPORTED void __sanitizer_cov_8bit_counters_init(char* start, char* end) { add_region(start, end, 1); }
EXPORTED void __sanitizer_cov_trace_pc_guard_init(uint32_t* start, uint32_t* end) {
  add_region(start, end, 4);
}
EXPORTED NOT_COVERED void __sanitizer_cov_trace_pc_guard(uint32_t* guard) { *guard = 1; }

EXPORTED void __sanitizer_cov_pcs_init(const uintptr_t* start, const uintptr_t* end) {
  if (region_count && regions[region_count - 1].count == (size_t)(end - start) / 2)
    regions[region_count - 1].table = start;
}
#endif

// Lists the number of each point that was reached since the last time.
static void take_coverage(void) {
  reached.size = 0;
  uint32_t first = 0;
  for (struct region* region = regions; region < regions + region_count; first += region++->count) {
    const size_t size = region->count * region->width;
    for (size_t start = 0; start < size; start += 256) {
      const size_t end = start + 256 < size ? start + 256 : size;
      if (is_filled(region->counters + start, 0, end - start)) continue;
      for (size_t at = start; at < end; at += region->width) {
        if (region->counters[at]) append(&reached, &(uint32_t){first + at / region->width}, sizeof(uint32_t));
        region->counters[at] = 0;
      }
    }
  }
}
