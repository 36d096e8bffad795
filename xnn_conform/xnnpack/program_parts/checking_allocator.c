#include <string.h>

#include "check_bytes.c"

// The library's blocks hold nonsense until they are set and once they are freed, and marked bytes follow
// them.
static void* allocate_aligned(void* context, size_t alignment, size_t size) {
  (void)context, (void)alignment;
  char* block;
  if (size > SIZE_MAX / 2 || posix_memalign((void**)&block, MARGIN, MARGIN + size + MARGIN)) return NULL;
  memcpy(block, &size, sizeof(size));
  memset(block + MARGIN + size, MARK, MARGIN);
  return memset(block + MARGIN, 0x5A, size);
}

static void* allocate(void* context, size_t size) { return allocate_aligned(context, 1, size); }

static size_t size_of(void* block) { return *(size_t*)((char*)block - MARGIN); }

static void deallocate(void* context, void* block) {
  (void)context;
  if (!block) return;
  check_bytes((char*)block + size_of(block), MARGIN, MARK, "past a block of its own, or freed it twice");
  memset(block, 0xA5, size_of(block) + MARGIN);
}

static void* reallocate(void* context, void* block, size_t size) {
  void* moved = allocate(context, size);
  if (moved && block)
    memcpy(moved, block, size < size_of(block) ? size : size_of(block)), deallocate(context, block);
  return moved;
}

static const struct xnn_allocator checking_allocator = {NULL,       allocate,         reallocate,
                                                        deallocate, allocate_aligned, deallocate};

#ifdef __GLIBC__  // Some builds initialize themselves on loading, and would then ignore the allocator.
static void initialize_first(void) { xnn_initialize(&checking_allocator); }
__attribute__((used, section(".preinit_array"))) static void (*const initializer)(void) = initialize_first;
#endif
