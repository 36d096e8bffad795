// In step 1, 't7' has -2 at [1, 0] where -1 is right; 2 of 4 elements are out of bounds.
//
// Seen with libXNNPACK.so.0.20241108 (SHA-256 6e6b9d164b6458a8), on Intel(R) Xeon(R) Processor @ 2.00GHz
// (x86_64, avx2, avx512f).
// Exits with 0 if the library is right:
//   cc this.c -lXNNPACK -lm && ./a.out
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

// The extra bytes may be read, but must not change a result.
static void* new_buffer(size_t bytes) {
  return memset(malloc(bytes + XNN_EXTRA_BYTES), 0x4f, bytes + XNN_EXTRA_BYTES);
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

static void check_shape(const struct tensor* tensor, const char* name, size_t rank, const size_t* dims) {
  if (tensor->rank != rank) FAULT("%s has rank %zu, not %zu", name, tensor->rank, rank);
  for (size_t i = 0; i < rank; i++) {
    if (tensor->dims[i] != dims[i]) FAULT("dimension %zu of %s is %zu, not %zu", i, name, tensor->dims[i], dims[i]);
  }
}

static uint32_t t4_id;
static uint32_t x1_id;
static uint32_t t7_id;

static enum xnn_status build(xnn_subgraph_t subgraph, xnn_runtime_t* runtime) {
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 2, (size_t[]){4, 1}, /*data=*/NULL,
      /*external_id=*/0, XNN_VALUE_FLAG_EXTERNAL_INPUT, &t4_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 0, (size_t[]){0}, /*data=*/NULL, /*external_id=*/1,
      XNN_VALUE_FLAG_EXTERNAL_INPUT, &x1_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 2, (size_t[]){4, 1}, /*data=*/NULL,
      /*external_id=*/2, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &t7_id));
  TRY(xnn_define_binary(subgraph, xnn_binary_subtract, /*params=*/NULL, t4_id, x1_id, t7_id, /*flags=*/0));
  TRY(xnn_create_runtime_v2(subgraph, /*threadpool=*/NULL, /*flags=*/XNN_FLAG_FORCE_FP16_INFERENCE, runtime));
  return xnn_status_success;
}

static const float t4_step0[4] = {1.0f, 1.0f, 1.0f, 1.0f};
static const float x1_step0[1] = {1.0f};

static enum xnn_status step0(xnn_runtime_t runtime) {
  TRY(xnn_reshape_external_value(runtime, t4_id, 2, (size_t[]){4, 1}));
  TRY(xnn_reshape_external_value(runtime, x1_id, 0, (size_t[]){0}));
  TRY(xnn_reshape_runtime(runtime));
  const struct tensor t4_tensor = new_input(t4_step0, 16);
  const struct tensor x1_tensor = new_input(x1_step0, 4);
  const struct tensor t7_tensor = new_output(runtime, t7_id, sizeof(float), 0xff);
  const struct xnn_external_value buffers[] = {
      {t4_id, t4_tensor.data},
      {x1_id, x1_tensor.data},
      {t7_id, t7_tensor.data},
  };
  TRY(xnn_setup_runtime_v2(runtime, 3, buffers));
  TRY(xnn_invoke_runtime(runtime));
  return xnn_status_success;
}

static const float t4_step1[2] = {0.0f, 0.0f};
static const float x1_step1[2] = {1.0f, 1.0f};

static enum xnn_status step1(xnn_runtime_t runtime) {
  TRY(xnn_reshape_external_value(runtime, t4_id, 2, (size_t[]){2, 1}));
  TRY(xnn_reshape_external_value(runtime, x1_id, 1, (size_t[]){2}));
  TRY(xnn_reshape_runtime(runtime));
  const struct tensor t4_tensor = new_input(t4_step1, 8);
  const struct tensor x1_tensor = new_input(x1_step1, 8);
  const struct tensor t7_tensor = new_output(runtime, t7_id, sizeof(float), 0xff);
  check_shape(&t7_tensor, "t7", 2, (size_t[]){2, 2});
  const struct xnn_external_value buffers[] = {
      {t4_id, t4_tensor.data},
      {x1_id, x1_tensor.data},
      {t7_id, t7_tensor.data},
  };
  TRY(xnn_setup_runtime_v2(runtime, 3, buffers));
  TRY(xnn_invoke_runtime(runtime));
  const double got = ((const float*)t7_tensor.data)[2];
  if (!(got >= -1.0 && got <= -1.0)) {
    FAULT("element 2 of t7 is %.10g, where -1 is right", got);
  }
  return xnn_status_success;
}

int main(void) {
#ifdef __GLIBC__
  mallopt(M_PERTURB, 165);  // Memory that was never set, or is freed, holds the same nonsense on each run.
#endif
  if (xnn_initialize(&allocator)) return 2;
  xnn_subgraph_t subgraph;
  if (xnn_create_subgraph(/*external_value_ids=*/3, /*flags=*/0, &subgraph)) return 2;
  xnn_runtime_t runtime = NULL;
  build(subgraph, &runtime);
  xnn_delete_subgraph(subgraph);
  if (!runtime) return 0;  // A library may refuse what it lacks.
  step0(runtime);
  step1(runtime);
  xnn_delete_runtime(runtime);
  fputs("no fault\n", stderr);
  return 0;
}
