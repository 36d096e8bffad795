// The output 't0' has 0 at [] where 1 is right; 1 of 1 elements are out of bounds.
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
static uint32_t t0_id;
static uint32_t t1_id;

static enum xnn_status build(xnn_subgraph_t subgraph, xnn_runtime_t* runtime) {
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 1, (size_t[]){1}, /*data=*/NULL, /*external_id=*/0,
      XNN_VALUE_FLAG_EXTERNAL_INPUT, &x0_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 0, (size_t[]){0}, /*data=*/NULL, /*external_id=*/1,
      XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &t0_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 1, (size_t[]){1}, /*data=*/NULL,
      XNN_INVALID_VALUE_ID, /*flags=*/0, &t1_id));
  TRY(xnn_define_copy(subgraph, x0_id, t1_id, /*flags=*/0));
  TRY(xnn_define_static_reduce_v2(subgraph, xnn_reduce_mean, 1, /*reduction_axes=*/(int64_t[]){-1}, x0_id,
      t0_id, /*flags=*/0));
  TRY(xnn_create_runtime_v2(subgraph, /*threadpool=*/NULL, /*flags=*/XNN_FLAG_FORCE_FP16_INFERENCE, runtime));
  return xnn_status_success;
}

static const float x0_step0[1] = {1.0f};

static enum xnn_status step0(xnn_runtime_t runtime) {
  TRY(xnn_reshape_external_value(runtime, x0_id, 1, (size_t[]){1}));
  TRY(xnn_reshape_runtime(runtime));
  const struct tensor x0_tensor = new_input(x0_step0, 4);
  const struct tensor t0_tensor = new_output(runtime, t0_id, sizeof(float), 0xff);
  check_shape(&t0_tensor, "t0", 0, (size_t[]){0});
  const struct xnn_external_value buffers[] = {
      {x0_id, x0_tensor.data},
      {t0_id, t0_tensor.data},
  };
  TRY(xnn_setup_runtime_v2(runtime, 2, buffers));
  TRY(xnn_invoke_runtime(runtime));
  const double got = ((const float*)t0_tensor.data)[0];
  if (!(got >= 0.998046875 && got <= 1.001953125)) {
    FAULT("element 0 of t0 is %.10g, where 1 is right", got);
  }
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
