// The backend died of SIGSEGV (in create).
//
// Seen with libexecutorch_backend_xnnpack.so (SHA-256 0e41e64dfef97fda), on Intel(R) Xeon(R) Processor @
// 2.00GHz (x86_64, avx2, avx512f).
// Exits with 0 if the library is right:
//   cc this.c -lXNNPACK -lm && ./a.out
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xnnpack.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define FAULT(...) (fprintf(stderr, "FAULT: " __VA_ARGS__), fputs("\n", stderr), exit(1))
#define TRY(call)                                                               \
  do {                                                                          \
    const enum xnn_status status = (call);                                      \
    if (status != xnn_status_success) {                                         \
      fprintf(stderr, "line %d is refused with status %d\n", __LINE__, status); \
      return status;                                                            \
    }                                                                           \
  } while (0)

// The library's blocks hold nonsense until they are set and once they are freed, and marked bytes follow them. A
// build that initializes itself on loading ignores this allocator: run the program under valgrind there.
enum { MARGIN = 256, MARK = 0x4f, UNSET = 0x5A, FREED = 0xA5 };

static void check_margin(const char* margin, const char* name) {
  for (size_t i = 0; i < MARGIN; i++) {
    if ((unsigned char)margin[i] != MARK) FAULT("wrote outside %s", name);
  }
}

static void* allocate_aligned(void* context, size_t alignment, size_t size) {
  (void)context, (void)alignment;
  char* block;
  if (size > SIZE_MAX / 2 || posix_memalign((void**)&block, MARGIN, MARGIN + size + MARGIN)) return NULL;
  memcpy(block, &size, sizeof(size));
  memset(block + MARGIN, UNSET, size);
  memset(block + MARGIN + size, MARK, MARGIN);
  return block + MARGIN;
}

static size_t size_of(void* pointer) { return *(size_t*)((char*)pointer - MARGIN); }

static void* allocate(void* context, size_t size) { return allocate_aligned(context, 1, size); }

static void deallocate(void* context, void* pointer) {
  (void)context;
  if (!pointer) return;
  check_margin((char*)pointer + size_of(pointer), "a block that it allocated, or freed it twice");
  memset(pointer, FREED, size_of(pointer) + MARGIN);
}

static void* reallocate(void* context, void* pointer, size_t size) {
  void* moved = allocate(context, size);
  if (moved && pointer) {
    memcpy(moved, pointer, size < size_of(pointer) ? size : size_of(pointer));
    deallocate(context, pointer);
  }
  return moved;
}

static const struct xnn_allocator allocator = {NULL, allocate, reallocate, deallocate, allocate_aligned, deallocate};

struct tensor {
  size_t rank, dims[64], bytes;
  void* data;
};

// The buffer lies between marked bytes, and before an inaccessible page.
static void* new_buffer(size_t bytes) {
  const size_t page = sysconf(_SC_PAGESIZE), size = (bytes + 2 * MARGIN + page - 1) / page * page;
  char* pages = mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + size, page, PROT_NONE);
  memset(pages, MARK, size);
  return pages + size - MARGIN - bytes;
}

static void check_margins(const struct tensor* tensor, const char* name) {
  check_margin((char*)tensor->data - MARGIN, name);
  check_margin((char*)tensor->data + tensor->bytes, name);
}

static struct tensor new_input(const void* elements, size_t bytes) {
  return (struct tensor){.bytes = bytes, .data = memcpy(new_buffer(bytes), elements, bytes)};
}

// Of the shape that the runtime reports, and filled with a byte that shows what is left unwritten.
static struct tensor new_output(xnn_runtime_t runtime, uint32_t id, size_t element_size, int filler) {
  struct tensor tensor = {.bytes = element_size};
  if (xnn_get_external_value_shape(runtime, id, &tensor.rank, tensor.dims)) FAULT("value %u has no shape", id);
  double extent = element_size;
  for (size_t i = 0; i < tensor.rank; i++) {
    tensor.bytes *= tensor.dims[i];
    extent *= tensor.dims[i] ? tensor.dims[i] : 1;
    if (extent > 0x1p31) FAULT("dimension %zu of value %u is %zu", i, id, tensor.dims[i]);
  }
  tensor.data = memset(new_buffer(tensor.bytes), filler, tensor.bytes);
  return tensor;
}

static uint32_t y7_id;
static uint32_t c2_id;
static uint32_t y8_id;
static const float c2_scales[1 + XNN_EXTRA_BYTES] = {1.0f};
static const uint8_t c2_data[1 + XNN_EXTRA_BYTES] = {1};

static enum xnn_status build(xnn_subgraph_t subgraph, xnn_runtime_t* runtime) {
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 1, (size_t[]){1}, /*data=*/NULL, /*external_id=*/0,
      XNN_VALUE_FLAG_EXTERNAL_INPUT, &y7_id));
  TRY(xnn_define_channelwise_quantized_tensor_value_v2(subgraph, xnn_datatype_qcint4, /*zero_point=*/0,
      c2_scales, 2, /*channel_dim=*/0, (size_t[]){1, 1}, c2_data, XNN_INVALID_VALUE_ID, /*flags=*/0, &c2_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 1, (size_t[]){1}, /*data=*/NULL, /*external_id=*/1,
      XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y8_id));
  TRY(xnn_define_fully_connected(subgraph, /*output_min=*/-INFINITY, /*output_max=*/INFINITY, y7_id, c2_id,
      XNN_INVALID_VALUE_ID, y8_id, /*flags=*/0));
  TRY(xnn_create_runtime_v2(subgraph, /*threadpool=*/NULL, /*flags=*/0, runtime));
  return xnn_status_success;
}

static const float y7_step0[1] = {1.0f};

static enum xnn_status step0(xnn_runtime_t runtime) {
  TRY(xnn_reshape_external_value(runtime, y7_id, 1, (size_t[]){1}));
  TRY(xnn_reshape_runtime(runtime));
  const struct tensor y7_tensor = new_input(y7_step0, 4);
  const struct tensor y8_tensor = new_output(runtime, y8_id, sizeof(float), 0xff);
  const struct xnn_external_value buffers[] = {
      {y7_id, y7_tensor.data},
      {y8_id, y8_tensor.data},
  };
  TRY(xnn_setup_runtime_v2(runtime, 2, buffers));
  TRY(xnn_invoke_runtime(runtime));
  check_margins(&y7_tensor, "y7");
  check_margins(&y8_tensor, "y8");
  return xnn_status_success;
}

int main(void) {
#ifdef __GLIBC__
  mallopt(M_PERTURB, 165);  // Memory that was never set, or is freed, holds the same nonsense on each run.
#endif
  if (xnn_initialize(&allocator)) return 2;
  xnn_subgraph_t subgraph;
  if (xnn_create_subgraph(/*external_value_ids=*/2, /*flags=*/0, &subgraph)) return 2;
  xnn_runtime_t runtime = NULL;
  build(subgraph, &runtime);
  xnn_delete_subgraph(subgraph);
  if (!runtime) return 0;  // A library may refuse what it lacks.
  step0(runtime);
  xnn_delete_runtime(runtime);
  fputs("no fault\n", stderr);
  return 0;
}
