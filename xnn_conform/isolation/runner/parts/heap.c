// The checking heap.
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

static uint64_t leaking_stage;

// Later passes repeat what the first did to the heap.
static bool checks_heap(void) { return heap_mode != UNCHECKED && !report->passes; }

#ifdef RUNNER_SYSTEM_HEAP
static int64_t live_blocks(void) { return -1; }
static bool trace_first_live_block(void) { return false; }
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
  uint32_t pass, number;  // The number counts within the pass.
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
  int64_t growth, chunk_bytes;  // In this pass.
  int64_t live_blocks;
  uint32_t last_number, traced_number;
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
  heap.last_before_program = heap.last, heap.growth = heap.chunk_bytes = heap.last_number = 0;
  memset(heap.last_freed, 0, sizeof(heap.last_freed));
  atomic_flag_clear(&heap.lock);
}

// Gives -1 if the heap is not ours.
static int64_t live_blocks(void) { return __interceptor_malloc ? -1 : heap.live_blocks; }

// Has the next pass note the stack at which it takes a block that leaks: the first that is left of a pass
// long enough ago for any cache to have let go of it.
static bool trace_first_live_block(void) {
  for (struct block* block = heap.last; block; block = block->previous) {
    if (!block->freed && block->pass == passes_run - 4) heap.traced_number = block->number;
  }
  return heap.traced_number;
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
  if (heap.traced_number && heap.traced_number == heap.last_number + 1) {
    heap.traced_number = 0, leaking_stage = report->stage;
    _Unwind_Backtrace(runner_unwound, NULL);
  }
  lock_heap();
  heap.live_blocks++, heap.last_number++;
  if ((heap.growth += filled_size(size)) > (int64_t)memory_limit) stop(OUT_OF_MEMORY, 0);
  if (heap.chunk_bytes > MOST_FRESH_BYTES && size < SMALL_BLOCK && alignment == 16 && heap.last_freed[size]) {
    struct block* reused = heap.last_freed[size];
    runner_check_block(reused);
    reused->freed = false, heap.last_freed[size] = reused->freed_before;
    atomic_flag_clear(&heap.lock);
    return memset(data_of(reused), UNSET, size);
  }
  struct block block = {.previous = heap.last,
                        .size = size,
                        .pass = passes_run,
                        .number = heap.last_number,
                        .old_top = heap.top,
                        .old_end = heap.end};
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
  block->freed = true, heap.live_blocks--, heap.growth -= filled_size(block->size);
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
