// The xnn-conform runner. It reads calls into XNNPACK as data on stdin, makes them in a forked child, and
// answers on stdout. Generating, judging and shrinking stay on the host. docs/runner.md says more.
//
//   To load a shared library:  cc -O2 -DRUNNER_LINKED=0 -rdynamic runner.c -ldl -pthread -o runner
//   To link a static one:      add this file to XNNPACK's build, as a program
//
// It reads any file and calls any address that stdin names, so trust its stdin as you would a shell's. It
// opens no socket and writes no file.
//
// The host first sends *requests* that load the library and look up its functions. Each case then comes as a
// *program*: a flat list of calls and checks, with their data. A child runs it, so that a crash costs only
// that child, and the answer has the program's records and a report of how it ended.
//
// Each part uses those before it, so to follow a request, start with `main` at the end.
//
//   Basics             The report of a program, mapped pages, growing bytes, whole reads and writes
//   The checking heap  A malloc that notices when the library damages a block
//   Buffers            Tensors between marked bytes, before an inaccessible page
//   Coverage           The counters of a library that was built with -fsanitize-coverage
//   Programs           The interpreter, and the call to a function of any type
//   Children           Forking, limits on time and memory, and the stack of a crash
//   A caller's ...     A weights cache and a scheduler, such as a user of XNNPACK may bring
//   The library        Loading it or linking it in, finding its symbols, and naming the processor
//   Requests           The frames on stdin and stdout, and `main`
//
// The host's side of the enums and layouts is in connection.py and program.py. A function's name starts with
// `runner_` if it can be on the stack of a crash, so that the host can leave it out.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#define GREETING "xnn-conform runner 2\n"  // The number is the protocol's version.

#if !defined(RUNNER_LINKED) && __has_include(<xnnpack.h>)
#define RUNNER_LINKED 1
#elif !defined(RUNNER_LINKED)
#define RUNNER_LINKED 0
#endif

// Floats are passed in their own registers, or else in line with the integers. See runner_call.
#if defined(__x86_64__)
#define MACHINE "x86_64"
#define FLOAT_REGISTERS 1
#elif defined(__i386__)
#define MACHINE "i386"
#define FLOAT_REGISTERS 0
#elif defined(__AARCH64EL__)
#define MACHINE "aarch64"
#define FLOAT_REGISTERS 1
#elif defined(__ARMEL__) && defined(__ARM_PCS_VFP)
#define MACHINE "arm"
#define FLOAT_REGISTERS 1
#elif defined(__ARMEL__)
#define MACHINE "arm"
#define FLOAT_REGISTERS 0
#elif defined(__riscv) && __riscv_xlen == 64 && defined(__riscv_float_abi_double)
#define MACHINE "riscv64"
#define FLOAT_REGISTERS 1
#else
#error "The runner does not know this processor's calling convention."
#endif

#if defined(__has_feature)
#define CLANG_HAS(feature) __has_feature(feature)
#else
#define CLANG_HAS(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || CLANG_HAS(address_sanitizer) || \
    CLANG_HAS(hwaddress_sanitizer) || CLANG_HAS(thread_sanitizer) || CLANG_HAS(memory_sanitizer)
#define RUNNER_SYSTEM_HEAP
#endif

#define EXPORTED __attribute__((visibility("default")))
#define WEAK __attribute__((weak))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// ---- Basics ----

// Why a program stopped.
// clang-format off
enum ending { FINISHED, SIGNALLED, EXITED, OUT_OF_TIME, OUT_OF_MEMORY, HEAP_DAMAGED, CHECK_FAILED, OWN_LIMIT };
// clang-format on
enum damage { PAST_THE_END, BEFORE_THE_START, AFTER_ITS_LIFE, CHANGED, BAD_FREE, TOO_LARGE };
enum { MOST_FRAMES = 48 };

// Shared with each child, which notes here what the host must hear even if the child dies.
static volatile struct report {
  uint64_t ending, code;  // The code is a signal, an exit status, an errno or a damage.
  uint64_t mark, tag;     // The host's names for the stage under way, and for the buffer at fault.
  uint64_t processor_nanoseconds, answer_size, frame_count;
  uint64_t frames[MOST_FRAMES][2];  // An address in a function, and the function's start if it is known.
}* report;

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

static void send_coverage(void);  // See "Programs".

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
  return pages;
}

static void unmap_pages(char* pages, size_t size) {
  if (pages) munmap(pages, size + page_size());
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

// ---- The checking heap ----
//
// It replaces malloc, since a library that initializes itself on loading takes no allocator. Marked bytes
// surround each block, and no block is reused while a program runs. So damage shows in the program that did
// it, and memory that is unset or freed holds the same bytes every time. Only a program that has gone through
// MOST_FRESH_BYTES gets its small blocks again, since millions of freed ones would look like runaway memory.

enum { CANARY = 0x4F, UNSET = 0x5A, FREED = 0xA5 };

// A fenced block ends at a page that can only be read, so that the first write past its end crashes.
enum heap_mode { UNCHECKED, CHECKED, FENCED };
static enum heap_mode heap_mode = CHECKED;
static uint64_t memory_limit = UINT64_MAX / 4;

#ifdef RUNNER_SYSTEM_HEAP
static void check_heap(void) {}
static void rewind_heap(void) {}
#else
enum { HEAP_MARGIN = 128, CHUNK_SIZE = 1 << 22, LARGE_BLOCK = 1 << 18 };
enum { SMALL_BLOCK = 1 << 10, MOST_FRESH_BYTES = 1 << 27 };
// Only this much of a block is filled and counted. The rest may be an arena that is never touched.
enum { MOST_FILLED = 1 << 24 };

// It is followed by a margin, the caller's bytes, and another margin.
struct block {
  uintptr_t seal;
  struct block* previous;
  size_t size;
  bool freed;
  struct block* freed_before;  // Of the same size, if it is small.
  char* mapping;               // The pages that were mapped for it, if any.
  size_t mapping_size;
  char *old_top, *old_end;  // What was left of the chunk before it.
};

static struct {
  atomic_flag lock;
  char *top, *end;
  struct block *last, *last_before_program;
  int64_t growth, chunk_bytes;            // In this program.
  struct block* last_freed[SMALL_BLOCK];  // In this program, by size.
} heap = {.lock = ATOMIC_FLAG_INIT};

// AddressSanitizer's heap is better, so it is used where a launcher has preloaded it.
WEAK void* __interceptor_malloc(size_t size);
WEAK void* __interceptor_calloc(size_t count, size_t size);
WEAK void* __interceptor_memalign(size_t alignment, size_t size);
WEAK void* __interceptor_realloc(void* data, size_t size);
WEAK void __interceptor_free(void* data);
WEAK size_t __interceptor_malloc_usable_size(const void* data);

static void lock_heap(void) {
  while (atomic_flag_test_and_set(&heap.lock))
    sched_yield();
}

static size_t filled_size(size_t size) { return size < MOST_FILLED ? size : MOST_FILLED; }
static char* data_of(struct block* block) { return (char*)(block + 1) + HEAP_MARGIN; }
static struct block* block_of(const void* data) {
  return (struct block*)((const char*)data - HEAP_MARGIN) - 1;
}
static uintptr_t seal_of(const struct block* block) {
  return ~(uintptr_t)block ^ (uintptr_t)block->previous ^ block->size;
}

static _Noreturn void runner_heap_damaged(enum damage damage) {
  if (report) report->ending = HEAP_DAMAGED, report->code = damage;
  abort();  // For the stack.
}

static void runner_check_block(struct block* block) {
  const char* data = data_of(block);
  if (block->seal != seal_of(block)) runner_heap_damaged(PAST_THE_END);  // Of the block before it.
  if (!is_filled(block + 1, CANARY, HEAP_MARGIN)) runner_heap_damaged(BEFORE_THE_START);
  if (block->freed && block->size >= LARGE_BLOCK) return;  // Its pages are inaccessible.
  if (!is_filled(data + block->size, CANARY, HEAP_MARGIN)) runner_heap_damaged(PAST_THE_END);
  if (block->freed && heap_mode != UNCHECKED && !is_filled(data, FREED, block->size))
    runner_heap_damaged(AFTER_ITS_LIFE);
}

static void check_heap(void) {
  lock_heap();
  for (struct block* block = heap.last; block != heap.last_before_program; block = block->previous) {
    runner_check_block(block);
  }
  atomic_flag_clear(&heap.lock);
}

// Takes back the freed blocks, down to the last that is still in use.
static void rewind_heap(void) {
  lock_heap();
  while (heap.last && heap.last->freed) {
    const struct block block = *heap.last;
    heap.last = block.previous, heap.top = block.old_top, heap.end = block.old_end;
    unmap_pages(block.mapping, block.mapping_size);
  }
  heap.last_before_program = heap.last, heap.growth = heap.chunk_bytes = 0;
  memset(heap.last_freed, 0, sizeof(heap.last_freed));
  atomic_flag_clear(&heap.lock);
}

// These two find `needed` bytes for a block, and give the place of its data.
static char* place_on_top(struct block* block, size_t needed, size_t alignment) {
  const bool is_large = block->size >= LARGE_BLOCK;
  char* start = heap.top;
  if (is_large || needed > (uintptr_t)heap.end - (uintptr_t)heap.top) {
    block->mapping_size = is_large ? round_up(needed, page_size()) : CHUNK_SIZE;
    start = block->mapping = map_pages(block->mapping_size);
    if (!is_large) heap.end = start + CHUNK_SIZE;
  }
  char* data = (char*)round_up((uintptr_t)start + sizeof(struct block) + HEAP_MARGIN, alignment);
  if (!is_large) heap.top = data + block->size + HEAP_MARGIN;
  return data;
}

static char* place_before_fence(struct block* block, size_t needed, size_t alignment) {
  const size_t before_fence = round_up(needed, page_size());
  block->mapping_size = before_fence + page_size();
  block->mapping = map_pages(block->mapping_size);
  return (char*)(((uintptr_t)block->mapping + before_fence - block->size) / alignment * alignment);
}

EXPORTED void* memalign(size_t alignment, size_t size) {
  if (__interceptor_memalign) return __interceptor_memalign(alignment, size);
  // A huge request fails on every machine alike, and not only on those with too little memory.
  if (size > 4 * memory_limit || size > SIZE_MAX / 4 || alignment > LARGE_BLOCK) return errno = ENOMEM, NULL;
  if (alignment < 16) alignment = 16;
  const size_t needed = sizeof(struct block) + HEAP_MARGIN + alignment + size + HEAP_MARGIN;
  lock_heap();
  if ((heap.growth += filled_size(size)) > (int64_t)memory_limit) stop(OUT_OF_MEMORY, 0);
  if (heap.chunk_bytes > MOST_FRESH_BYTES && size < SMALL_BLOCK && alignment == 16 && heap.last_freed[size]) {
    struct block* reused = heap.last_freed[size];
    runner_check_block(reused);
    reused->freed = false, heap.last_freed[size] = reused->freed_before;
    atomic_flag_clear(&heap.lock);
    return memset(data_of(reused), UNSET, size);
  }
  struct block block = {.previous = heap.last, .size = size, .old_top = heap.top, .old_end = heap.end};
  char* data = heap_mode == FENCED ? place_before_fence(&block, needed, alignment)
                                   : place_on_top(&block, needed, alignment);
  if (size < LARGE_BLOCK) heap.chunk_bytes += block.mapping_size;
  *(heap.last = block_of(data)) = block;
  heap.last->seal = seal_of(heap.last);
  memset(data - HEAP_MARGIN, CANARY, HEAP_MARGIN);
  memset(data + size, CANARY, HEAP_MARGIN);
  if (heap_mode == FENCED) mprotect(block.mapping + block.mapping_size - page_size(), page_size(), PROT_READ);
  atomic_flag_clear(&heap.lock);
  return heap_mode != UNCHECKED ? memset(data, UNSET, filled_size(size)) : data;
}

EXPORTED void free(void* data) {
  if (__interceptor_free) __interceptor_free(data);
  if (__interceptor_free || !data) return;
  struct block* block = block_of(data);
  if ((uintptr_t)data % 16 || block->seal != seal_of(block) || block->freed) runner_heap_damaged(BAD_FREE);
  lock_heap();
  runner_check_block(block);
  block->freed = true, heap.growth -= filled_size(block->size);
  if (block->size < SMALL_BLOCK) {
    block->freed_before = heap.last_freed[block->size], heap.last_freed[block->size] = block;
  }
  if (block->size >= LARGE_BLOCK) {
    char* pages = (char*)round_up((uintptr_t)data, page_size());
    mmap(pages, block->mapping + block->mapping_size - pages, PROT_NONE,
         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  } else if (heap_mode != UNCHECKED) {
    memset(data, FREED, block->size);
  }
  atomic_flag_clear(&heap.lock);
}

EXPORTED void* malloc(size_t size) {
  return __interceptor_malloc ? __interceptor_malloc(size) : memalign(16, size);
}
EXPORTED void* aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

#ifdef __ANDROID__
EXPORTED size_t malloc_usable_size(const void* data) {
#else
EXPORTED size_t malloc_usable_size(void* data) {
#endif
  if (__interceptor_malloc_usable_size) return __interceptor_malloc_usable_size(data);
  return data ? block_of(data)->size : 0;
}

EXPORTED int posix_memalign(void** data, size_t alignment, size_t size) {
  void* allocated = memalign(alignment, size);
  if (allocated) *data = allocated;
  return allocated ? 0 : ENOMEM;
}

EXPORTED void* calloc(size_t count, size_t size) {
  if (__interceptor_calloc) return __interceptor_calloc(count, size);
  void* data = memalign(16, size && count > SIZE_MAX / size ? SIZE_MAX : count * size);
  return data ? memset(data, 0, filled_size(count * size)) : NULL;
}

EXPORTED void* realloc(void* data, size_t size) {
  if (__interceptor_realloc) return __interceptor_realloc(data, size);
  void* moved = memalign(16, size);
  if (moved && data) {
    memcpy(moved, data, size < block_of(data)->size ? size : block_of(data)->size);
    free(data);
  }
  return moved;
}
#endif

// ---- Buffers ----
//
// A tensor lies between marked bytes, shortly before an inaccessible page. When a program replaces a buffer,
// the old one is poisoned and kept, so that a stale pointer shows.

enum { MARGIN = 256, MOST_BUFFERS = 1 << 18 };

struct buffer {
  char *pages, *data;
  size_t capacity, size;
  int poison;
  uint64_t program;  // The one that made it. Later ones reuse the pages, since mapping is slow.
};

static struct buffer (*buffers)[2];  // The current one, and the one that it replaced.
static uint64_t programs_run;

static char* new_buffer(struct buffer pair[2], uint64_t size, int poison, uint64_t alignment,
                        uint64_t remainder) {
  if (size > SIZE_MAX / 2) stop(OWN_LIMIT, ENOMEM);
  if (pair[0].program == programs_run) {
    const struct buffer old = pair[0];
    pair[0] = pair[1], pair[1] = old;
    memset(old.data, old.poison, old.size);
  }
  struct buffer* buffer = &pair[0];
  const size_t needed = round_up(MARGIN + size + 2 * alignment + MARGIN, page_size());
  if (needed > buffer->capacity) {
    char* pages = map_pages(needed);
    unmap_pages(buffer->pages, buffer->capacity);
    buffer->pages = pages, buffer->capacity = needed;
  }
  const size_t start = (buffer->capacity - MARGIN - size - remainder) / alignment * alignment + remainder;
  buffer->data = buffer->pages + start, buffer->size = size, buffer->poison = poison,
  buffer->program = programs_run;
  memset(buffer->data - MARGIN, CANARY, MARGIN);
  memset(buffer->data + size, CANARY, buffer->capacity - start - size);
  return memset(buffer->data, poison, size);
}

static void check_buffer(const struct buffer pair[2]) {
  const struct buffer *buffer = &pair[0], *old = &pair[1];
  const char* end = buffer->data + buffer->size;
  if (!is_filled(end, CANARY, buffer->pages + buffer->capacity - end)) stop(CHECK_FAILED, PAST_THE_END);
  if (!is_filled(buffer->data - MARGIN, CANARY, MARGIN)) stop(CHECK_FAILED, BEFORE_THE_START);
  if (old->program == programs_run && !is_filled(old->data, old->poison, old->size))
    stop(CHECK_FAILED, AFTER_ITS_LIFE);
}

// ---- Coverage ----
//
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

// ---- Programs ----
//
// A program is a header, 64-bit words of code, and memory: the data that its calls read and write. Its answer
// is a list of records, each a tag of the host's choosing, a size, and that many bytes.

struct header {
  uint64_t place;  // Where it runs: an `enum place`.
  uint64_t milliseconds, memory_limit, threads, heap_mode, code_words;
};

// The operands of each are listed where `runner_operate` carries it out.
enum operation {
  MARK,
  CALL,
  JUMP,
  REPEAT,
  COPY,
  SEND,
  CLOCK,
  MEASURE,
  BUFFER,
  FILL,
  CHECK,
  COMPARE,
  SEND_BUFFER,
  COVERAGE,
  JUMP_IF
};
enum argument { NUMBER, FLOAT, ADDRESS, STORED_ID, STORED_WORD };
enum { MOST_WORDS = 26, MOST_FLOATS = 4, MOST_DIMENSIONS = 64 };

struct program {
  const uint64_t* code;
  uint64_t code_words, next;
  char* memory;
  uint64_t memory_size;
};

static struct bytes answer;
static int answer_file = -1;  // In a child, where the answer goes as it is made.
static uint64_t answer_sent;

static void flush_answer(void) {
  if (answer_file < 0) return;
  if (!write_all(answer_file, answer.data, answer.size)) _exit(0);
  answer_sent += answer.size, answer.size = 0;
}

static void record(uint64_t tag, const void* data, size_t size) {
  append_number(&answer, tag);
  append_number(&answer, size);
  append(&answer, data, size);
}

static uint64_t coverage_tag;  // 0 unless the program has asked for its coverage.

// Comes last in a program's answer, even if the program crashes.
static void send_coverage(void) {
  const uint64_t tag = coverage_tag;
  if (!tag) return;
  coverage_tag = 0;
  take_coverage();
  record(tag, reached.data, reached.size);
  if (report->ending != FINISHED) flush_answer();
}

static uint64_t next_word(struct program* program) {
  if (program->next >= program->code_words) quit("a program ends within an operation");
  return program->code[program->next++];
}

// The next word is an offset into the program's memory, where `size` bytes must lie.
static char* next_place(struct program* program, uint64_t size) {
  const uint64_t offset = next_word(program);
  if (offset > program->memory_size || size > program->memory_size - offset)
    quit("a program points outside its memory");
  return program->memory + offset;
}

static uintptr_t next_argument(struct program* program, uint64_t kind) {
  int32_t id;  // Signed, since riscv64 passes every 32-bit integer so.
  uintptr_t word;
  if (kind == NUMBER || kind == FLOAT) return next_word(program);
  if (kind == ADDRESS) return (uintptr_t)next_place(program, 0);
  if (kind == STORED_ID) return memcpy(&id, next_place(program, sizeof(id)), sizeof(id)), id;
  if (kind == STORED_WORD) return memcpy(&word, next_place(program, sizeof(word)), sizeof(word)), word;
  quit("a program has an unknown kind of argument");
}

static struct buffer* next_buffer(struct program* program, bool must_exist) {
  const uint64_t index = next_word(program);
  if (index >= MOST_BUFFERS) stop(OWN_LIMIT, ENOMEM);
  if (must_exist && buffers[index][0].program != programs_run)
    quit("a program uses a buffer that it did not make");
  return buffers[index];
}

#ifndef RUNNER_FUZZING
// Calls a function of any type that XNNPACK has. In the conventions named at the top, an integer or a pointer
// takes one register or one word of the stack, and a function ignores the arguments that it does not have.
#ifdef __clang__
__attribute__((no_sanitize("function", "cfi")))
#endif
__attribute__((noinline)) static uintptr_t runner_call(uintptr_t function, const uintptr_t* w,
                                                       const float* f) {
  typedef uintptr_t W;
  typedef W any_function(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, float,
                         float, float, float);
  return ((any_function*)function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                                   w[12], w[13], w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21],
                                   w[22], w[23], w[24], w[25], f[0], f[1], f[2], f[3]);
}
#endif

// CALL function, where its result goes, tag, where to go on if it fails or 0, count, and that many arguments.
static void runner_make_call(struct program* program) {
  const uintptr_t function = next_word(program);
  char* result_place = next_place(program, sizeof(uintptr_t));
  const uint64_t tag = next_word(program), on_failure = next_word(program);
  uintptr_t words[MOST_WORDS] = {0};
  float floats[MOST_FLOATS] = {0};
  size_t word_count = 0, float_count = 0;
  for (uint64_t left = next_word(program); left; left--) {
    const uint64_t kind = next_word(program);
    const uintptr_t argument = next_argument(program, kind);
    const bool is_float = kind == FLOAT && FLOAT_REGISTERS;
    if (is_float ? float_count == MOST_FLOATS : word_count == MOST_WORDS)
      quit("a call has too many arguments");
    if (is_float) {
      memcpy(&floats[float_count++], &argument, sizeof(float));
    } else {
      words[word_count++] = argument;
    }
  }
  const uintptr_t result = runner_call(function, words, floats);
  memcpy(result_place, &result, sizeof(result));
  if (on_failure && (int32_t)result != 0) {
    if (on_failure < program->next) quit("a program jumps backwards");
    record(tag, &result, sizeof(int32_t));
    program->next = on_failure;
  }
}

// MEASURE tag, shape, bytes an element, most bytes, where the size goes. A shape is a rank and then
// dimensions, as the library reported them, so they may be nonsense.
static void measure(struct program* program) {
  size_t shape[1 + MOST_DIMENSIONS];
  report->tag = next_word(program);
  memcpy(shape, next_place(program, sizeof(shape)), sizeof(shape));
  const size_t rank = shape[0] < MOST_DIMENSIONS ? shape[0] : MOST_DIMENSIONS;
  record(report->tag, shape + 1, rank * sizeof(size_t));
  uint64_t size = next_word(program);
  double extent = size;  // Counts an empty dimension as 1.
  for (size_t axis = 1; axis <= rank; axis++)
    size *= shape[axis], extent *= shape[axis] ? shape[axis] : 1;
  if (extent > (double)next_word(program) || rank > MOST_DIMENSIONS / 2)
    flush_answer(), stop(CHECK_FAILED, TOO_LARGE);
  if (size > SIZE_MAX / 2) stop(OWN_LIMIT, ENOMEM);
  memcpy(next_place(program, sizeof(size_t)), &(size_t){size}, sizeof(size_t));
}

static void runner_operate(struct program* program, uint64_t started) {
  switch (next_word(program)) {
    case MARK: {  // mark. A stage ends and the next begins.
      if (heap_mode != UNCHECKED) check_heap();
      report->mark = next_word(program);
      flush_answer();
      return;
    }
    case CALL:
      runner_make_call(program);
      return;
    case JUMP: {  // target
      const uint64_t target = next_word(program);
      if (target < program->next) quit("a program jumps backwards");
      program->next = target;
      return;
    }
    case JUMP_IF: {  // a byte that is not 0 if it is to jump, target
      const bool jumps = *next_place(program, 1);
      const uint64_t target = next_word(program);
      if (target < program->next) quit("a program jumps backwards");
      if (jumps) program->next = target;
      return;
    }
    case REPEAT: {  // target, nanoseconds. It jumps until the program has run for that long.
      const uint64_t target = next_word(program), duration = next_word(program);
      if (nanoseconds(CLOCK_MONOTONIC) - started < duration) program->next = target;
      return;
    }
    case COPY: {  // size, to, from
      const uint64_t size = next_word(program);
      char* to = next_place(program, size);
      memmove(to, next_place(program, size), size);
      return;
    }
    case SEND: {  // tag, size, from
      const uint64_t tag = next_word(program), size = next_word(program);
      record(tag, next_place(program, size), size);
      return;
    }
    case CLOCK: {  // tag, a clockid_t
      const uint64_t tag = next_word(program);
      const uint64_t now = nanoseconds((clockid_t)next_word(program));
      record(tag, &now, sizeof(now));
      return;
    }
    case MEASURE:
      measure(program);
      return;
    case BUFFER: {  // buffer, size as an argument, poison, alignment, remainder, where its address goes
      struct buffer* pair = next_buffer(program, false);
      const uint64_t size = next_argument(program, next_word(program)), poison = next_word(program);
      const uint64_t alignment = next_word(program), remainder = next_word(program);
      if (alignment > MARGIN || remainder >= alignment) quit("a program asks for an impossible alignment");
      const char* data = new_buffer(pair, size, poison & 0xFF, alignment, remainder);
      memcpy(next_place(program, sizeof(data)), &data, sizeof(data));
      return;
    }
    case FILL: {  // buffer, size, from. The rest of the buffer is poisoned.
      const struct buffer* buffer = next_buffer(program, true);
      const uint64_t size = next_word(program);
      if (size > buffer->size) quit("a program overfills a buffer");
      memcpy(buffer->data, next_place(program, size), size);
      memset(buffer->data + size, buffer->poison, buffer->size - size);
      return;
    }
    case CHECK:  // tag, buffer
      report->tag = next_word(program);
      check_buffer(next_buffer(program, true));
      return;
    case COMPARE: {  // tag, buffer, what it must hold
      report->tag = next_word(program);
      const struct buffer* buffer = next_buffer(program, true);
      if (memcmp(buffer->data, next_place(program, buffer->size), buffer->size)) stop(CHECK_FAILED, CHANGED);
      return;
    }
    case SEND_BUFFER: {  // tag, buffer
      const uint64_t tag = next_word(program);
      const struct buffer* buffer = next_buffer(program, true);
      record(tag, buffer->data, buffer->size);
      return;
    }
    case COVERAGE: {  // tag
      coverage_tag = next_word(program);
      return;
    }
  }
  quit("a program has an unknown operation");
}

static struct header header_of(const char* request, size_t size) {
  struct header header;
  if (size < sizeof(header)) quit("a program has no header");
  memcpy(&header, request, sizeof(header));
  if (header.code_words > (size - sizeof(header)) / sizeof(uint64_t))
    quit("a program is shorter than its code");
  return header;
}

static void runner_run_program(char* request, size_t size) {
  const struct header header = header_of(request, size);
  const size_t memory_start = sizeof(header) + header.code_words * sizeof(uint64_t);
  struct program program = {(uint64_t*)(request + sizeof(header)), header.code_words, 0,
                            request + memory_start, size - memory_start};
  const uint64_t started = nanoseconds(CLOCK_MONOTONIC),
                 processor_started = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  programs_run++;
  heap_mode = header.heap_mode;
  rewind_heap();
  for (size_t i = 0; i < region_count; i++)
    memset(regions[i].counters, 0, regions[i].count * regions[i].width);
  while (program.next < program.code_words)
    runner_operate(&program, started);
  send_coverage();
  report->processor_nanoseconds = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - processor_started;
}

// ---- Children ----
//
// A child runs programs until one of them fails. The runner passes it each request, collects its answer and
// what it prints, and ends it if it takes too long or too much memory.

enum place { IN_SHARED_CHILD, IN_NEW_CHILD, IN_RUNNER };
enum { LOG_SIZE = 1 << 15, POLL_MILLISECONDS = 50 };
// A deadlock uses no processor time, so the clock has a limit too. It is far higher: the machine may be busy.
enum { CLOCK_FACTOR = 20 };

struct child {
  pid_t pid;
  int requests, answers, log;
};

static struct bytes request, child_log;
static int host_in = -1, host_out = -1;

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

static void runner_on_signal(int number, siginfo_t* info, void* context) {
  static atomic_flag taken = ATOMIC_FLAG_INIT;
  (void)info, (void)context;
  while (atomic_flag_test_and_set(&taken))
    pause();  // Several threads may crash at once.
  if (report->ending == FINISHED) report->ending = SIGNALLED, report->code = number;
#ifdef __arm__  // Its C code often has no tables to unwind by.
  note_frame(((ucontext_t*)context)->uc_mcontext.arm_pc, 0);
#endif
  _Unwind_Backtrace(runner_unwound, NULL);
  send_coverage();
  _exit(1);
}

// A thread pool hangs if it cannot start a thread, and that is no fault of the library.
static void check_room_for_threads(uint64_t threads) {
  const uint64_t size = threads << 23;
  void* room = size > SIZE_MAX ? MAP_FAILED : mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) stop(OWN_LIMIT, EAGAIN);
  munmap(room, size);
}

static uint64_t time_limit, first_peak;  // Of the program that is running.

static uint64_t peak_resident_bytes(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * UINT64_C(1024);
}

// A short limit on time runs out before any limit on memory, so it is the pace that tells the two apart.
static void runner_on_time_out(int number) {
  enum { RUNAWAY_BYTES_A_MILLISECOND = 1 << 17 };
  const bool is_runaway = (peak_resident_bytes() - first_peak) / RUNAWAY_BYTES_A_MILLISECOND > time_limit;
  if (report->ending == FINISHED)
    report->ending = is_runaway ? OUT_OF_MEMORY : OUT_OF_TIME, report->code = number;
  _exit(1);
}

static _Noreturn void runner_serve_as_child(int requests) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigaltstack(&(stack_t){.ss_sp = map_pages(1 << 18), .ss_size = 1 << 18}, NULL);
  const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
  struct sigaction action = {.sa_sigaction = runner_on_signal, .sa_flags = SA_ONSTACK | SA_SIGINFO};
  sigaddset(&action.sa_mask, SIGSEGV), sigaddset(&action.sa_mask, SIGABRT);  // Unwinding may fail too.
  for (size_t i = 0; i < COUNT(signals); i++)
    sigaction(signals[i], &action, NULL);
  signal(SIGPROF, runner_on_time_out);
  for (uint64_t size; read_all(requests, &size, sizeof(size));) {
    request.size = answer.size = answer_sent = 0;
    if (!read_all(requests, make_room(&request, size), size)) break;
    const struct header header = header_of(request.data, size);
    if (header.threads > 1) check_room_for_threads(header.threads);
    memory_limit = header.memory_limit, time_limit = header.milliseconds, first_peak = peak_resident_bytes();
    const struct timeval limit = {header.milliseconds / 1000, header.milliseconds % 1000 * 1000};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL);
    runner_run_program(request.data, size);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    record(0, NULL, 0);  // So that a write always follows, which wakes the runner.
    report->answer_size = answer_sent + answer.size;
    flush_answer();
  }
  _exit(0);
}

static struct child start_child(void) {
  int requests[2], answers[2], log[2];
  if (pipe(requests) || pipe(answers) || pipe(log)) quit("cannot make a pipe");
  const pid_t pid = fork();
  if (pid < 0) quit("cannot fork");
  if (pid == 0) {
    dup2(log[1], STDOUT_FILENO), dup2(log[1], STDERR_FILENO);
    close(host_in), close(host_out), close(requests[1]), close(answers[0]), close(log[0]), close(log[1]);
    answer_file = answers[1];
    runner_serve_as_child(requests[0]);
  }
  close(requests[0]), close(answers[1]), close(log[1]);
  fcntl(log[0], F_SETFL, O_NONBLOCK);
  return (struct child){pid, requests[1], answers[0], log[0]};
}

// Keeps the end of what the child printed.
static void read_log(const struct child* child) {
  if (append_from(&child_log, child->log) > 0 && child_log.size > LOG_SIZE) {
    memmove(child_log.data, child_log.data + child_log.size - LOG_SIZE, LOG_SIZE);
    child_log.size = LOG_SIZE;
  }
}

// Gives its wait status.
static int end_child(struct child* child, bool kill_it) {
  int status = 0;
  if (!child->pid) return status;
  if (kill_it) kill(child->pid, SIGKILL);
  waitpid(child->pid, &status, 0);
  read_log(child);
  close(child->requests), close(child->answers), close(child->log);
  child->pid = 0;
  return status;
}

static uint64_t resident_bytes(pid_t pid) {
  char text[128];
  snprintf(text, sizeof(text), "/proc/%d/statm", (int)pid);
  const int file = open(text, O_RDONLY);
  const ssize_t size = read(file, text, sizeof(text) - 1);
  close(file);
  text[size > 0 ? size : 0] = 0;
  const char* second = strchr(text, ' ');
  return second ? strtoull(second, NULL, 10) * page_size() : 0;
}

// Has the child run the request. It is ended unless the program finishes.
static void run_in(struct child* child, const struct header* header) {
  if (!child->pid) *child = start_child();
  const uint64_t size = request.size;
  if (write_all(child->requests, &size, sizeof(size))) write_all(child->requests, request.data, size);
  const uint64_t started = nanoseconds(CLOCK_MONOTONIC) / 1000000;
  uint64_t last_look = 0, first_resident = 0;
  while (!report->answer_size || answer.size < report->answer_size) {
    struct pollfd files[] = {{child->answers, POLLIN, 0}, {child->log, POLLIN, 0}, {host_out, 0, 0}};
    poll(files, COUNT(files), POLL_MILLISECONDS);
    if (files[2].revents) quit("the host has gone");
    if (files[1].revents) read_log(child);
    if (files[0].revents && append_from(&answer, child->answers) <= 0) {
      const int status = end_child(child, false);
      if (report->ending != FINISHED) return;
      report->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
      report->ending = WIFSIGNALED(status) ? SIGNALLED : EXITED;
      return;
    }
    const uint64_t elapsed = nanoseconds(CLOCK_MONOTONIC) / 1000000 - started;
    if (elapsed < last_look + POLL_MILLISECONDS) continue;
    last_look = elapsed;
    const uint64_t resident = resident_bytes(child->pid);  // It counts what did not come from our malloc too.
    if (!first_resident) first_resident = resident;
    const bool too_long = header->milliseconds && elapsed > header->milliseconds * CLOCK_FACTOR + 1000;
    if (too_long || resident > first_resident + header->memory_limit) {
      end_child(child, true);
      if (report->ending == FINISHED)
        report->ending = too_long ? OUT_OF_TIME : OUT_OF_MEMORY, report->code = SIGKILL;
      return;
    }
  }
}

// ---- A caller's weights cache and scheduler ----
//
// The cache finds packed weights by their key alone, and moves them when it is finalized, as LiteRT's does.
// The scheduler starts a thread for each task. A finding's C program gets a copy of this part if it needs it.

typedef void caller_function(void);

struct caller_key {
  uint32_t seed;
  const void *kernel, *bias;
  uint32_t fingerprint_id;  // Older builds end before it.
};

// Packed weights; or, without any, a note that the address `key.kernel` stands for `key.bias`.
struct caller_entry {
  struct caller_key key;
  void* packed;
  size_t size;
};

struct caller_provider {
  struct caller_provider* context;
  size_t (*look_up)(void* context, const struct caller_key* key);
  void* (*reserve_space)(void* context, size_t size);
  size_t (*look_up_or_insert)(void* context, const struct caller_key* key, void* packed, size_t size);
  bool (*is_finalized)(void* context);
  void* (*offset_to_addr)(void* context, size_t offset);
  int (*delete_cache)(void* context);
  int (*alias_data)(void* context, void* alias, void* original);
  // The library knows only of the fields above. An entry's offset is its index.
  struct caller_entry* entries;
  size_t count;
  void* reserved;
  bool has_fingerprints, finalized;
};

// A kernel may read a little past the end.
static void* caller_allocate(size_t size) { return aligned_alloc(128, (size / 128 + 2) * 128); }

static size_t caller_append(struct caller_provider* cache, struct caller_entry entry) {
  cache->entries = realloc(cache->entries, (cache->count + 1) * sizeof(entry));
  cache->entries[cache->count] = entry;
  return cache->count++;
}

static struct caller_key caller_plain_key(const struct caller_provider* cache, const struct caller_key* key) {
  struct caller_key plain = {key->seed, key->kernel, key->bias,
                             cache->has_fingerprints ? key->fingerprint_id : 0};
  for (size_t i = 0; i < cache->count; i++) {
    const struct caller_entry* alias = &cache->entries[i];
    if (!alias->packed && alias->key.kernel == key->kernel) plain.kernel = alias->key.bias;
    if (!alias->packed && alias->key.kernel == key->bias) plain.bias = alias->key.bias;
  }
  return plain;
}

static size_t caller_look_up(void* context, const struct caller_key* key) {
  const struct caller_provider* cache = context;
  const struct caller_key sought = caller_plain_key(cache, key);
  for (size_t i = 0; i < cache->count; i++) {
    const struct caller_key* held = &cache->entries[i].key;
    if (cache->entries[i].packed && held->seed == sought.seed && held->kernel == sought.kernel &&
        held->bias == sought.bias && held->fingerprint_id == sought.fingerprint_id)
      return i;
  }
  return SIZE_MAX;
}

static void* caller_reserve_space(void* context, size_t size) {
  struct caller_provider* cache = context;
  free(cache->reserved);
  return cache->reserved = caller_allocate(size);
}

static size_t caller_insert(void* context, const struct caller_key* key, void* packed, size_t size) {
  const size_t found = caller_look_up(context, key);
  if (found != SIZE_MAX) return found;
  void* copy = memcpy(caller_allocate(size), packed, size);
  return caller_append(context, (struct caller_entry){caller_plain_key(context, key), copy, size});
}

static bool caller_is_finalized(void* context) { return ((struct caller_provider*)context)->finalized; }

static void* caller_offset_to_addr(void* context, size_t offset) {
  const struct caller_provider* cache = context;
  return offset < cache->count ? cache->entries[offset].packed : NULL;
}

static int caller_alias_data(void* context, void* alias, void* original) {
  caller_append(context, (struct caller_entry){.key = {.kernel = alias, .bias = original}});
  return 0;
}

int caller_delete_cache(void* context) {
  struct caller_provider* cache = context;
  for (size_t i = 0; i < cache->count; i++)
    free(cache->entries[i].packed);
  free(cache->entries), free(cache->reserved), free(cache);
  return 0;
}

int caller_create_cache(int has_fingerprints, void* out) {
  struct caller_provider* cache = malloc(sizeof(*cache));
  *cache = (struct caller_provider){.context = cache,
                                    .look_up = caller_look_up,
                                    .reserve_space = caller_reserve_space,
                                    .look_up_or_insert = caller_insert,
                                    .is_finalized = caller_is_finalized,
                                    .offset_to_addr = caller_offset_to_addr,
                                    .delete_cache = caller_delete_cache,
                                    .alias_data = caller_alias_data,
                                    .has_fingerprints = has_fingerprints};
  memcpy(out, &cache, sizeof(cache));
  return 0;
}

// What is added later stays where it is, since runtimes that are running hold addresses.
int caller_finalize_cache(void* context) {
  struct caller_provider* cache = context;
  for (size_t i = 0; i < cache->count; i++) {
    struct caller_entry* entry = &cache->entries[i];
    void* old = entry->packed;
    if (old) entry->packed = memcpy(caller_allocate(entry->size), old, entry->size);
    free(old);
  }
  cache->finalized = true;
  return 0;
}

// A cache on disk is used again only if a new process agrees with the fingerprints that it was saved with.
int caller_check_fingerprints(caller_function* get, caller_function* clear, caller_function* check) {
  struct fingerprint {
    uint32_t id, value;
  } saved[256];
  uint32_t count = 0;
  for (const struct fingerprint* one;
       count < 256 && (one = ((const struct fingerprint* (*)(uint32_t))get)(count));)
    saved[count++] = *one;
  clear();
  int status = 0;
  for (uint32_t i = 0; i < count && !status; i++)
    status = ((int (*)(struct fingerprint))check)(saved[i]);
  return status;
}

struct caller_scheduler {
  int (*num_threads)(void* context);
  void (*schedule)(void* context, void* argument, void (*task)(void* argument));
};

struct caller_thread {
  struct caller_thread* next;
  pthread_t thread;
  void (*task)(void* argument);
  void* argument;
};

static struct caller_thread* _Atomic caller_threads;

static void* caller_run_task(void* thread) {
  ((struct caller_thread*)thread)->task(((struct caller_thread*)thread)->argument);
  return NULL;
}

static int caller_num_threads(void* context) { return *(int*)context; }

static void caller_schedule(void* context, void* argument, void (*task)(void* argument)) {
  (void)context;
  struct caller_thread* thread = malloc(sizeof(*thread));
  thread->task = task, thread->argument = argument;
  while (pthread_create(&thread->thread, NULL, caller_run_task, thread))
    sched_yield();
  thread->next = atomic_exchange(&caller_threads, thread);
}

// `scheduler` is 0 or 1.
int caller_create_threadpool(caller_function* create, int scheduler, int threads, void* out) {
  static int thread_counts[2];
  thread_counts[scheduler] = threads;
  const struct caller_scheduler methods = {caller_num_threads, caller_schedule};
  return ((int (*)(struct caller_scheduler, void*, uint32_t, void*))create)(
      methods, &thread_counts[scheduler], 0, out);
}

int caller_join_threads(void) {
  for (struct caller_thread *thread = atomic_exchange(&caller_threads, NULL), *next; thread; thread = next) {
    pthread_join(thread->thread, NULL);
    next = thread->next;
    free(thread);
  }
  return 0;
}

// ---- The library ----
//
// The host calls XNNPACK by address, so the runner needs none of its headers.

#if RUNNER_LINKED
// An archive gives only what is asked for. Every build has the first list, and only some have the second.
// clang-format off
#define COMMON_NAMES(X) \
  X(xnn_initialize) X(xnn_create_subgraph) X(xnn_delete_subgraph) X(xnn_create_runtime_v2) X(xnn_delete_runtime) \
  X(xnn_reshape_external_value) X(xnn_reshape_runtime) X(xnn_get_external_value_shape) X(xnn_setup_runtime_v2) \
  X(xnn_invoke_runtime) X(xnn_get_runtime_profiling_info) X(pthreadpool_create) X(pthreadpool_destroy) \
  X(xnn_define_tensor_value) X(xnn_define_quantized_tensor_value) X(xnn_define_dynamically_quantized_tensor_value) \
  X(xnn_define_channelwise_quantized_tensor_value_v2) X(xnn_define_blockwise_quantized_tensor_value) \
  X(xnn_define_unary) X(xnn_define_binary) X(xnn_define_static_reduce_v2) X(xnn_define_copy) X(xnn_define_softmax) \
  X(xnn_define_global_sum_pooling_1d) X(xnn_define_global_sum_pooling_2d) X(xnn_define_global_average_pooling_1d) \
  X(xnn_define_global_average_pooling_2d) X(xnn_define_static_reshape) X(xnn_define_static_expand_dims) \
  X(xnn_define_concatenate2) X(xnn_define_concatenate3) X(xnn_define_concatenate4) X(xnn_define_concatenate5) \
  X(xnn_define_even_split2) X(xnn_define_even_split3) X(xnn_define_even_split4) X(xnn_define_static_slice) \
  X(xnn_define_static_transpose) X(xnn_define_static_constant_pad) X(xnn_define_depth_to_space_2d) \
  X(xnn_define_space_to_depth_2d) X(xnn_define_convolution_2d) X(xnn_define_depthwise_convolution_2d) \
  X(xnn_define_deconvolution_2d) X(xnn_define_fully_connected) X(xnn_define_fully_connected_sparse) \
  X(xnn_define_batch_matrix_multiply) X(xnn_define_average_pooling_2d) X(xnn_define_max_pooling_2d) \
  X(xnn_define_argmax_pooling_2d) X(xnn_define_unpooling_2d) X(xnn_define_static_resize_bilinear_2d) X(xnn_define_rope)
#define OPTIONAL_NAMES(X) \
  X(xnn_define_pack_lh) X(xnn_define_fuse_dims) X(xnn_define_split_dim) X(xnn_define_concatenate) \
  X(xnn_define_even_split) X(xnn_define_static_broadcast) X(xnn_define_static_slice_v2) \
  X(xnn_define_static_constant_pad_v2) X(xnn_define_scaled_dot_product_attention) X(cpuinfo_initialize) X(cpuinfo_isa) \
  X(xnn_create_runtime) X(xnn_create_runtime_v3) X(xnn_create_runtime_v4) X(xnn_create_runtime_with_threadpool) \
  X(xnn_update_runtime_with_threadpool) X(xnn_create_threadpool_v2) X(xnn_delete_threadpool) X(xnn_setup_runtime) \
  X(xnn_create_workspace) X(xnn_release_workspace) X(xnn_create_weights_cache) X(xnn_finalize_weights_cache) \
  X(xnn_create_weights_cache_with_size) X(xnn_delete_weights_cache) X(xnn_get_fingerprint_by_idx) \
  X(xnn_clear_fingerprints) X(xnn_define_channelwise_quantized_tensor_value) X(xnn_define_depth_to_space) \
  X(xnn_define_static_mean) X(xnn_define_static_reduce) X(xnn_define_abs) X(xnn_define_bankers_rounding) \
  X(xnn_define_ceiling) X(xnn_define_clamp) X(xnn_define_convert) X(xnn_define_elu) X(xnn_define_exp) \
  X(xnn_define_floor) X(xnn_define_gelu) X(xnn_define_hardswish) X(xnn_define_leaky_relu) X(xnn_define_log) \
  X(xnn_define_negate) X(xnn_define_reciprocal_square_root) X(xnn_define_sigmoid) X(xnn_define_square) \
  X(xnn_define_square_root) X(xnn_define_tanh) X(xnn_define_add2) X(xnn_define_subtract) X(xnn_define_multiply2) \
  X(xnn_define_divide) X(xnn_define_maximum2) X(xnn_define_minimum2) X(xnn_define_copysign) X(xnn_define_prelu) \
  X(xnn_define_squared_difference) X(xnn_check_fingerprint) \
  X(xnn_define_static_slice_v3) X(xnn_define_channelwise_quantized_tensor_value_v3) \
  X(xnn_define_blockwise_quantized_tensor_value_v2) X(xnn_create_batch_matrix_multiply_nc_f32_qc8w)
// clang-format on
#define DECLARE(name) extern char name[];
#define DECLARE_WEAK(name) WEAK extern char name[];
#define ENTRY(name) {#name, name},
COMMON_NAMES(DECLARE)
OPTIONAL_NAMES(DECLARE_WEAK)

static const char* open_library(const char* path) {
  (void)path;
  return "this runner has XNNPACK linked in, and loads no other";
}

static void* find_symbol(const char* name) {
  static const struct {
    const char* name;
    void* address;
  } symbols[] = {COMMON_NAMES(ENTRY) OPTIONAL_NAMES(ENTRY)};
  for (size_t i = 0; i < COUNT(symbols); i++) {
    if (strcmp(symbols[i].name, name) == 0) return symbols[i].address;
  }
  return NULL;
}
#else
static void* library;

// Gives the reason if it fails.
static const char* open_library(const char* path) {
  char resolved[4096];  // A library finds its neighbours from where it really lies.
  library = dlopen(realpath(path, resolved) ? resolved : path, RTLD_NOW);
  return library ? "" : dlerror();
}

static void* find_symbol(const char* name) { return library ? dlsym(library, name) : NULL; }
#endif

static uintptr_t address_of(const char* name) {
#define OWN(function) \
  if (strcmp(name, #function) == 0) return (uintptr_t)function
  OWN(caller_create_cache);
  OWN(caller_finalize_cache);
  OWN(caller_delete_cache);
  OWN(caller_check_fingerprints);
  OWN(caller_create_threadpool);
  OWN(caller_join_threads);
  return (uintptr_t)find_symbol(name);
}

// Appends the module's load address, the start and the end of its segments, and its path.
static int append_module(struct dl_phdr_info* module, size_t size, void* unused) {
  (void)size, (void)unused;
  uint64_t start = UINT64_MAX, end = 0;
  for (const ElfW(Phdr)* segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum;
       segment++) {
    if (segment->p_type != PT_LOAD) continue;
    if (segment->p_vaddr < start) start = segment->p_vaddr;
    if (segment->p_vaddr + segment->p_memsz > end) end = segment->p_vaddr + segment->p_memsz;
  }
  char resolved[4096];
  const char* path = module->dlpi_name && module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe";
  if (realpath(path, resolved)) path = resolved;
  const uint64_t numbers[] = {module->dlpi_addr, module->dlpi_addr + start, module->dlpi_addr + end,
                              strlen(path)};
  append(&answer, numbers, sizeof(numbers));
  append(&answer, path, strlen(path));
  return 0;
}

// For the host to call, on the library's variables.
static void runner_copy(void* to, const void* from, size_t size) { memmove(to, from, size); }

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

// ---- Requests ----
//
// Each request gets one answer, in order. The host may send many before it reads any.

enum request { DESCRIBE, OPEN, LOOK_UP, MODULES, READ_FILE, POINTS, RUN, RENEW };

// It goes before each request and answer. The checksums are CRC-32, of the body and of the fields before.
struct frame {
  uint64_t size, request;
  uint32_t body_checksum, checksum;
};

static uint32_t checksum(uint32_t so_far, const void* data, size_t size) {
  static uint32_t tables[8][256];  // For a byte that has 0 to 7 more behind it.
  for (uint32_t byte = 0; !tables[7][255]; byte++) {
    uint32_t entry = byte;
    for (int bit = 0; bit < 64; bit++)
      tables[bit / 8][byte] = entry = (entry >> 1) ^ (entry & 1 ? 0xEDB88320 : 0);
  }
  uint32_t sum = ~so_far;
  const unsigned char* bytes = data;
  for (; size >= 8; size -= 8, bytes += 8) {
    sum = tables[7][(sum ^ bytes[0]) & 0xFF] ^ tables[6][(sum >> 8 ^ bytes[1]) & 0xFF] ^
          tables[5][(sum >> 16 ^ bytes[2]) & 0xFF] ^ tables[4][sum >> 24 ^ bytes[3]] ^ tables[3][bytes[4]] ^
          tables[2][bytes[5]] ^ tables[1][bytes[6]] ^ tables[0][bytes[7]];
  }
  for (size_t i = 0; i < size; i++)
    sum = tables[0][(sum ^ bytes[i]) & 0xFF] ^ (sum >> 8);
  return ~sum;
}

// Gives false when the host has no more.
static bool receive(struct frame* frame) {
  if (!read_all(host_in, frame, sizeof(*frame))) return false;
  if (frame->checksum != checksum(0, frame, sizeof(*frame) - sizeof(uint32_t)))
    quit("there is noise on stdin");
  request.size = 0;
  char* body = make_room(&request, frame->size);
  if (!read_all(host_in, body, frame->size)) quit("stdin ends within a request");
  if (frame->body_checksum != checksum(0, body, frame->size)) quit("there is noise on stdin");
  body[request.size = frame->size] = 0;  // Ends a name. `make_room` leaves a byte to spare.
  return true;
}

static void reply(uint64_t kind) {
  struct frame frame = {answer.size, kind, checksum(0, answer.data, answer.size), 0};
  frame.checksum = checksum(0, &frame, sizeof(frame) - sizeof(uint32_t));
  if (!write_all(host_out, &frame, sizeof(frame)) || !write_all(host_out, answer.data, answer.size)) {
    quit("the host has gone");
  }
}

// The answer is the program's records, the child's last words if it ended, their size, and the report.
static void runner_run(struct child* shared) {
  const struct header header = header_of(request.data, request.size);
  struct child own = {0};
  *report = (struct report){0};
  child_log.size = 0;
  if (header.place == IN_RUNNER) {
    runner_run_program(request.data, request.size);
  } else {
    run_in(header.place == IN_NEW_CHILD ? &own : shared, &header);
    end_child(&own, true);
  }
  if (report->ending == FINISHED) child_log.size = 0;
  const struct report copy = *report;
  append(&answer, child_log.data, child_log.size);
  append_number(&answer, child_log.size);
  append(&answer, &copy, sizeof(copy));
}

static void runner_answer(uint64_t kind) {
  static struct child shared;
  switch (kind) {
    case DESCRIBE:
      append_number(&answer, sizeof(size_t));
      append_number(&answer, RUNNER_LINKED);
      append_number(&answer, (uintptr_t)runner_copy);
      append_processor();
      append(&answer, MACHINE, strlen(MACHINE));
      return;
    case OPEN: {
      const char* error = open_library(request.data);
      append(&answer, error, strlen(error));
      return;
    }
    case LOOK_UP:  // Names, each ended by a zero.
      for (const char* name = request.data; name < request.data + request.size; name += strlen(name) + 1) {
        append_number(&answer, address_of(name));
      }
      return;
    case MODULES:
      dl_iterate_phdr(append_module, NULL);
      return;
    case READ_FILE: {  // The host hashes the library, and finds the names of its functions.
      const int file = open(request.data, O_RDONLY);
      while (append_from(&answer, file) > 0)
        continue;
      close(file);
      return;
    }
    case POINTS:  // The address of each, or 0 where there is no table.
      for (const struct region* region = regions; region < regions + region_count; region++) {
        for (size_t i = 0; i < region->count; i++)
          append_number(&answer, region->table ? region->table[2 * i] : 0);
      }
      return;
    case RUN:
      runner_run(&shared);
      return;
    case RENEW:
      end_child(&shared, true);
      return;
  }
  quit("the request is unknown");
}

#ifndef RUNNER_FUZZING
int main(void) {
  // What the library prints must not mix with the answers.
  host_in = dup(STDIN_FILENO), host_out = dup(STDOUT_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO), dup2(STDERR_FILENO, STDOUT_FILENO);
  signal(SIGPIPE, SIG_IGN), signal(SIGCHLD, SIG_DFL), signal(SIGPROF, SIG_DFL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  report = mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (report == MAP_FAILED) quit("cannot map shared memory");
  buffers = (void*)map_pages(round_up(MOST_BUFFERS * sizeof(*buffers), page_size()));
  write_all(host_out, GREETING, strlen(GREETING));
  for (struct frame frame; receive(&frame); reply(frame.request)) {
    answer.size = 0;
    runner_answer(frame.request);
  }
  _exit(0);  // A child dies with us. The library's destructors are not under test.
}
#endif
