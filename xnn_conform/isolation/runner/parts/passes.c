// Running a program several times over. Only the first pass answers. The next two have a fence at either end
// of each buffer, and show what the library goes on taking once it has made what it keeps.

// A pool may grow for many passes. Only what still grows after these is a leak.
enum { MOST_PASSES = 100, FEWEST_PASSES = 6, MOST_DESCRIPTORS = 512 };

// What the library holds. `MAPPED` is in bytes, and leaves out the runner's own pages.
enum resource { THREADS, DESCRIPTORS, BLOCKS, MAPPED, RESOURCES };

static int64_t own_threads;  // An emulator or a sanitizer may add to the runner's one.

static int64_t count_threads(void) {
  struct stat folder = {0};
  return stat("/proc/self/task", &folder), (int64_t)folder.st_nlink - own_threads;
}

// The quick way is only a hint, since under an emulator it gives the emulator's own size.
static int64_t count_mapped_bytes(bool is_quick) {
  static struct bytes text;
  const int file = open(is_quick ? "/proc/self/statm" : "/proc/self/maps", O_RDONLY);
  for (text.size = 0; append_from(&text, file) > 0 && !is_quick;)
    continue;
  close(file);
  text.data[text.size] = 0;
  int64_t size = is_quick ? strtoull(text.data, NULL, 10) * page_size() : 0;
  for (char* line = text.data; !is_quick && strchr(line, '\n'); line = strchr(line, '\n') + 1) {
    size -= strtoull(line, &line, 16);
    size += strtoull(line + 1, &line, 16);
  }
  return text.size ? size - own_mapped_bytes : 0;
}

static void take_stock(int64_t held[RESOURCES], bool is_quick) {
  struct pollfd files[MOST_DESCRIPTORS];
  for (int file = 0; file < MOST_DESCRIPTORS; file++)
    files[file] = (struct pollfd){file, 0, 0};
  const unsigned long allowed = sysconf(_SC_OPEN_MAX);
  const int count = allowed < MOST_DESCRIPTORS ? allowed : MOST_DESCRIPTORS;
  held[DESCRIPTORS] = count - poll(files, count, 0);  // It counts those that are not open.
  held[THREADS] = count_threads(), held[BLOCKS] = live_blocks();
  held[MAPPED] = held[BLOCKS] < 0 ? 0 : count_mapped_bytes(is_quick);  // A sanitizer's heap maps ever more.
}

// Takes stock again, and gives whether anything has grown.
static bool has_grown(int64_t held[RESOURCES], bool is_quick) {
  int64_t before[RESOURCES];
  memcpy(before, held, sizeof(before));
  take_stock(held, is_quick);
  bool grown = false;
  for (int resource = 0; resource < RESOURCES; resource++)
    grown |= held[resource] > before[resource];
  return grown;
}

static uint64_t time_limit, first_peak;  // Of a pass in a child, in milliseconds and bytes.

static uint64_t peak_resident_bytes(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * UINT64_C(1024);
}

static void set_timer(uint64_t milliseconds) {
  if (time_limit)
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}},
              NULL);
}

static void runner_run_pass(struct program program, const struct header* header, enum layout its_layout) {
  const uint64_t started = nanoseconds(CLOCK_MONOTONIC);
  passes_run++, report->layout = layout = its_layout;
  stages_made.size = report->stage = buffer_count = 0;
  append(&stages_made, &(char){true}, 1);
  memset(program.memory, 0, header->variable_bytes);
  rewind_heap();
  set_timer(time_limit);
  while (program.next < program.code_words)
    runner_operate(&program, started);
  if (checks_heap()) check_heap();
  set_timer(0);
  report->passes++;
}

// Ends the child if the library takes more in each of many passes, or of as many as there is time and room
// for.
static void runner_seek_leak(struct program program, const struct header* header) {
  const uint64_t deadline = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) + 10 * time_limit * 1000000;
  int64_t first[RESOURCES], held[RESOURCES], passes = 0;
  take_stock(first, false);
  memcpy(held, first, sizeof(held));
  for (bool is_spent = false; !is_spent;) {
    runner_run_pass(program, header, BETWEEN_MARKS);
    if (!has_grown(held, false)) return;
    is_spent = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) > deadline || held[MAPPED] - first[MAPPED] > 1 << 30 ||
               peak_resident_bytes() - first_peak > memory_limit / 4;
    is_spent =
        ++passes >= (is_spent ? FEWEST_PASSES : MOST_PASSES) || held[DESCRIPTORS] > MOST_DESCRIPTORS * 3 / 4;
  }
  if (held[THREADS] - first[THREADS] > passes / 2) {
    poll(NULL, 0, 100);  // They may be about to end.
    if (count_threads() - first[THREADS] <= passes / 2) return;
  }
  enum resource leaked = THREADS;
  while (leaked < RESOURCES && held[leaked] - first[leaked] <= passes / 2)
    leaked++;
  if (leaked == RESOURCES) return;
  leaking_stage = report->stage;
  if (leaked != DESCRIPTORS && trace_first_live_block()) runner_run_pass(program, header, BETWEEN_MARKS);
  report->stage = leaking_stage;
  stop(CHECK_FAILED, leaked == THREADS       ? LEAKED_THREAD
                     : leaked == DESCRIPTORS ? LEAKED_DESCRIPTOR
                                             : LEAKED_MEMORY);
}

static void runner_run_program(char* request, size_t size) {
  const struct header header = header_of(request, size);
  const size_t memory_start = sizeof(header) + header.code_words * sizeof(uint64_t);
  const struct program program = {(uint64_t*)(request + sizeof(header)),
                                  header.code_words,
                                  0,
                                  request + memory_start,
                                  size - memory_start,
                                  0};
  if (header.variable_bytes > program.memory_size) quit("a program points outside its memory");
  const uint64_t started = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  const uintptr_t mode = float_mode(0);
  heap_mode = header.heap_mode, report->passes = 0, mode_changed_in = 0;
  for (size_t i = 0; i < region_count; i++)
    memset(regions[i].counters, 0, regions[i].count * regions[i].width);
  runner_run_pass(program, &header, BETWEEN_MARKS);
  report->processor_nanoseconds = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - started;
  report->kept_threads = count_threads();
  if (header.is_thorough) {
    if (mode_changed_in) report->stage = mode_changed_in, stop(CHECK_FAILED, FLOAT_MODE);
    int64_t held[RESOURCES];
    take_stock(held, true);
    runner_run_pass(program, &header, FENCE_AT_THE_END);
    runner_run_pass(program, &header, FENCE_AT_THE_START);
    if (has_grown(held, true)) runner_seek_leak(program, &header);
  }
  // What loading and initializing did to the mode stays, and so shows in every case.
  if (stages_made.size > 1) float_mode(float_mode(0) ^ mode);
  send_coverage();
}
