// The output 'y0' has the shape [0, 0, 1, 1], not [0, 1, 1, 1].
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

static uint32_t x0_id;
static uint32_t y0_id;

static enum xnn_status build(xnn_subgraph_t subgraph, xnn_runtime_t* runtime) {
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp16, 4, (size_t[]){0, 1, 3, 1}, /*data=*/NULL,
      /*external_id=*/0, XNN_VALUE_FLAG_EXTERNAL_INPUT, &x0_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp16, 4, (size_t[]){0, 1, 1, 1}, /*data=*/NULL,
      /*external_id=*/1, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y0_id));
  TRY(xnn_define_max_pooling_2d(subgraph, /*input_padding_top=*/0, /*input_padding_right=*/0,
      /*input_padding_bottom=*/0, /*input_padding_left=*/0, /*pooling_height=*/1, /*pooling_width=*/3,
      /*stride_height=*/1, /*stride_width=*/1, /*dilation_height=*/1, /*dilation_width=*/1,
      /*output_min=*/-INFINITY, /*output_max=*/INFINITY, x0_id, y0_id, /*flags=*/0));
  TRY(xnn_create_runtime_v2(subgraph, /*threadpool=*/NULL, /*flags=*/0, runtime));
  return xnn_status_success;
}

static const uint16_t x0_step0[1] = {0};

static enum xnn_status step0(xnn_runtime_t runtime) {
  TRY(xnn_reshape_external_value(runtime, x0_id, 4, (size_t[]){0, 1, 3, 1}));
  TRY(xnn_reshape_runtime(runtime));
  const struct tensor x0_tensor = new_input(x0_step0, 0);
  const struct tensor y0_tensor = new_output(runtime, y0_id, sizeof(uint16_t), 0xff);
  check_shape(&y0_tensor, "y0", 4, (size_t[]){0, 1, 1, 1});
  const struct xnn_external_value buffers[] = {
      {x0_id, x0_tensor.data},
      {y0_id, y0_tensor.data},
  };
  TRY(xnn_setup_runtime_v2(runtime, 2, buffers));
  TRY(xnn_invoke_runtime(runtime));
  return xnn_status_success;
}

int main(void) {
#ifdef __GLIBC__
  mallopt(M_PERTURB, 165);  // Memory that was never set, or is freed, holds the same nonsense on each run.
#endif
  if (xnn_initialize(NULL)) return 2;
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
