// The report of a program and its stack, mapped pages, growing bytes, and whole reads and writes.

// Why a program stopped.
// clang-format off
enum ending { FINISHED, SIGNALLED, EXITED, OUT_OF_TIME, OUT_OF_MEMORY, HEAP_DAMAGED, CHECK_FAILED, OWN_LIMIT };
enum damage { PAST_THE_END, BEFORE_THE_START, AFTER_ITS_LIFE, CHANGED, BAD_FREE, TOO_LARGE, READ_PAST_THE_END,
              READ_BEFORE_THE_START, LEAKED_MEMORY, LEAKED_THREAD, LEAKED_DESCRIPTOR, FLOAT_MODE };
// clang-format on
enum { MOST_FRAMES = 48 };

// Shared with each child, which notes here what the host must hear even if the child dies.
static volatile struct report {
  uint64_t ending, code;    // The code is a signal, an exit status, an errno or a damage.
  uint64_t stage, tag;      // The number of the stage under way, and the host's name for the buffer at fault.
  uint64_t passes, layout;  // How many have ended, and the layout of the one under way.
  int64_t kept_threads;     // How many the library has running at the end.
  uint64_t processor_nanoseconds, answer_size, frame_count;
  uint64_t frames[MOST_FRAMES][2];  // An address in a function, and the function's start if it is known.
}* report;

static uint64_t passes_run;  // Of all programs.

static void note_frame(uintptr_t address, uintptr_t start) {
  report->frames[report->frame_count][0] = address, report->frames[report->frame_count][1] = start;
  report->frame_count++;
}

static _Unwind_Reason_Code runner_unwound(struct _Unwind_Context* frame, void* unused) {
  (void)unused;
  int interrupted = 0;  // Otherwise the address follows a call, and may be past the function's end.
  const uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
  if (interrupted) report->frame_count = 0;  // The frames so far were the handler's.
  note_frame(address - !interrupted, _Unwind_GetRegionStart(frame));
  return report->frame_count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static size_t page_size(void) { return getauxval(AT_PAGESZ); }

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static bool is_filled(const void* start, int byte, size_t size) {
  const unsigned char* bytes = start;
  return size == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static uint64_t nanoseconds(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void send_coverage(void);  // See programs.c.

#ifndef RUNNER_FUZZING  // The fuzz target has its own, which come back to it.
static _Noreturn void quit(const char* why) {
  fprintf(stderr, "xnn-conform runner: %s\n", why);
  _exit(2);
}

// Ends this child.
static _Noreturn void stop(enum ending ending, uint64_t code) {
  if (report) report->ending = ending, report->code = code;
  if (ending == CHECK_FAILED) send_coverage();
  _exit(1);
}
#endif

static int64_t own_mapped_bytes;

// Memory with an inaccessible page behind it.
static char* map_pages(size_t size) {
  char* pages = mmap(NULL, size + page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + size, page_size(), PROT_NONE)) {
    const int error = errno;
    perror("xnn-conform runner: mmap");
    stop(OWN_LIMIT, error);
  }
  if (size >= 4 << 20)
    madvise(pages, size, MADV_HUGEPAGE);  // Small pages cost more than a model's arithmetic.
  own_mapped_bytes += size + page_size();
  return pages;
}

static void unmap_pages(char* pages, size_t size) {
  if (pages) munmap(pages, size + page_size()), own_mapped_bytes -= size + page_size();
}

// Growing bytes. They are kept off the heap, which the library may damage.
struct bytes {
  char* data;
  size_t size, capacity;
};

static char* make_room(struct bytes* bytes, uint64_t more) {
  if (more > SIZE_MAX / 2 - bytes->size) stop(OWN_LIMIT, ENOMEM);
  if (bytes->size + more >= bytes->capacity) {
    const size_t capacity = round_up(bytes->size + bytes->size / 2 + more + 1, 1 << 17);
    char* data = map_pages(capacity);
    if (bytes->data) memcpy(data, bytes->data, bytes->size);
    unmap_pages(bytes->data, bytes->capacity);
    bytes->data = data, bytes->capacity = capacity;
  }
  return bytes->data + bytes->size;
}

static void append(struct bytes* bytes, const void* data, size_t size) {
  if (size) memcpy(make_room(bytes, size), data, size);
  bytes->size += size;
}

static void append_number(struct bytes* bytes, uint64_t number) { append(bytes, &number, sizeof(number)); }

static ssize_t append_from(struct bytes* bytes, int file) {
  const ssize_t size = read(file, make_room(bytes, 1 << 16), 1 << 16);
  if (size > 0) bytes->size += size;
  return size;
}

static bool read_all(int file, void* data, size_t size) {
  for (ssize_t done; size; data = (char*)data + done, size -= done) {
    if ((done = read(file, data, size)) <= 0) return false;
  }
  return true;
}

static bool write_all(int file, const void* data, size_t size) {
  for (ssize_t done; size; data = (const char*)data + done, size -= done) {
    if ((done = write(file, data, size)) <= 0) return false;
  }
  return true;
}
