// The backend did not return (in invoke, at step 0).
//
// Seen with libexecutorch_backend_xnnpack.so (SHA-256 0e41e64dfef97fda), on Intel(R) Xeon(R) Processor @
// 2.00GHz (x86_64, avx2, avx512f).
// Exits with 0 if the library is right:
//   cc this.c -lXNNPACK -lpthreadpool -lm && ./a.out
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xnnpack.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
pthreadpool_t pthreadpool_create(size_t threads);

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

static uint32_t y0_id;
static uint32_t c1_id;
static uint32_t t0_id;
static uint32_t t1_id;
static uint32_t t2_id;
static uint32_t x0_id;
static const float c1_scales[16 + XNN_EXTRA_BYTES] = {0.015625f, 0.0078125f, 0.00390625f, 0.00390625f,
    0.015625f, 0.00390625f, 0.0078125f, 0.00390625f, 0.0078125f, 0.00390625f, 0.0078125f, 0.015625f,
    0.00390625f, 0.015625f, 0.0078125f, 0.015625f};
static const int8_t c1_data[80 + XNN_EXTRA_BYTES] = {10, -117, -41, 37, -4, -76, -74, -100, 89, -113, 68, -93,
    -79, -8, -61, -77, -5, 122, -26, 117, -30, 118, 62, 126, 111, 93, 47, 102, -124, 123, -44, -112, 107, -4,
    29, -60, 125, 71, 2, -61, -66, 4, -82, 55, -48, -8, 48, 14, -122, 22, -61, -34, -84, 45, -2, -112, -2,
    -64, 122, -23, 45, -3, 5, -84, 36, 63, 108, -123, 59, -35, 102, 77, 39, -76, 69, -89, -47, -30, -62, -87};

static enum xnn_status build(xnn_subgraph_t subgraph, xnn_runtime_t* runtime) {
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 5, (size_t[]){2, 2, 2, 12, 8}, /*data=*/NULL,
      /*external_id=*/0, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &y0_id));
  TRY(xnn_define_channelwise_quantized_tensor_value_v2(subgraph, xnn_datatype_qcint8, /*zero_point=*/0,
      c1_scales, 5, /*channel_dim=*/4, (size_t[]){1, 2, 1, 5, 8}, c1_data, XNN_INVALID_VALUE_ID, /*flags=*/0,
      &c1_id));
  TRY(xnn_define_dynamically_quantized_tensor_value(subgraph, xnn_datatype_qdint8, 5, /*num_nonbatch_dims=*/1,
      (size_t[]){2, 2, 2, 12, 5}, XNN_INVALID_VALUE_ID, /*flags=*/0, &t0_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 4, (size_t[]){2, 2, 2, 8}, /*data=*/NULL,
      XNN_INVALID_VALUE_ID, /*flags=*/0, &t1_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 4, (size_t[]){2, 2, 2, 8}, /*data=*/NULL,
      /*external_id=*/1, XNN_VALUE_FLAG_EXTERNAL_OUTPUT, &t2_id));
  TRY(xnn_define_tensor_value(subgraph, xnn_datatype_fp32, 5, (size_t[]){2, 2, 2, 12, 5}, /*data=*/NULL,
      /*external_id=*/2, XNN_VALUE_FLAG_EXTERNAL_INPUT, &x0_id));
  TRY(xnn_define_unary(subgraph, xnn_unary_convert, /*params=*/NULL, x0_id, t0_id, /*flags=*/0));
  TRY(xnn_define_batch_matrix_multiply(subgraph, t0_id, c1_id, y0_id, /*flags=*/0));
  TRY(xnn_define_global_average_pooling_1d(subgraph, /*output_min=*/-INFINITY, /*output_max=*/INFINITY, y0_id,
      t1_id, /*flags=*/0));
  TRY(xnn_define_unary(subgraph, xnn_unary_clamp,
      &(union xnn_unary_params){.clamp = {.min = -1.0f, .max = 2.0f}}, t1_id, t2_id, /*flags=*/0));
  TRY(xnn_create_runtime_v2(subgraph, pthreadpool_create(2), /*flags=*/XNN_FLAG_FORCE_FP16_INFERENCE, runtime));
  return xnn_status_success;
}

static const float x0_step0[240] = {2.0f, -2.0f, -2.0f, -2.0f, 2.0f, -1.0f, -1.0f, -1.0f, 0.0f, 1.0f, 1.0f,
    0.0f, 0.0f, 2.0f, 1.0f, -1.0f, -1.0f, -1.0f, 0.0f, 2.0f, 1.0f, -2.0f, 1.0f, -1.0f, 1.0f, 1.0f, 1.0f,
    -1.0f, 1.0f, 1.0f, 1.0f, 1.0f, -1.0f, 0.0f, 2.0f, 0.0f, -1.0f, 1.0f, -2.0f, 2.0f, 0.0f, -1.0f, 0.0f,
    -1.0f, 2.0f, 2.0f, 1.0f, 1.0f, 2.0f, 2.0f, -1.0f, -2.0f, -1.0f, 0.0f, -1.0f, -1.0f, -2.0f, 1.0f, -1.0f,
    -2.0f, 1.0f, -1.0f, 0.0f, 2.0f, 1.0f, 2.0f, -2.0f, 2.0f, 2.0f, 1.0f, 1.0f, 1.0f, 0.0f, 1.0f, 1.0f, 0.0f,
    0.0f, 0.0f, 1.0f, 0.0f, 2.0f, 2.0f, -2.0f, -1.0f, 0.0f, 0.0f, 1.0f, 2.0f, -2.0f, 0.0f, 2.0f, -1.0f, 0.0f,
    -1.0f, 2.0f, -2.0f, -1.0f, -2.0f, -1.0f, 2.0f, -1.0f, 0.0f, -2.0f, 0.0f, 2.0f, 2.0f, 0.0f, 1.0f, 2.0f,
    -2.0f, 1.0f, -1.0f, -1.0f, 2.0f, -2.0f, 0.0f, -2.0f, 2.0f, -1.0f, -2.0f, 1.0f, 1.0f, -1.0f, 1.0f, 1.0f,
    -2.0f, 1.0f, 2.0f, -2.0f, 0.0f, 2.0f, 2.0f, 1.0f, -2.0f, -1.0f, -1.0f, -1.0f, -1.0f, 2.0f, -1.0f, 0.0f,
    1.0f, 1.0f, -2.0f, 1.0f, 2.0f, 1.0f, -1.0f, 2.0f, 0.0f, 2.0f, 0.0f, -2.0f, 0.0f, 2.0f, 1.0f, -1.0f, -1.0f,
    1.0f, -2.0f, 2.0f, 1.0f, 0.0f, -2.0f, 1.0f, 0.0f, 2.0f, 0.0f, -2.0f, 0.0f, -2.0f, 0.0f, -2.0f, 2.0f,
    -2.0f, 0.0f, 1.0f, -2.0f, -1.0f, 0.0f, 1.0f, 0.0f, 0.0f, -1.0f, 2.0f, 0.0f, 0.0f, 1.0f, -2.0f, 0.0f, 2.0f,
    -1.0f, 2.0f, 0.0f, 1.0f, -1.0f, -1.0f, 0.0f, 1.0f, 2.0f, -2.0f, 0.0f, -2.0f, 0.0f, 0.0f, 2.0f, -1.0f,
    -2.0f, 1.0f, -2.0f, 0.0f, -1.0f, 2.0f, -2.0f, 0.0f, 2.0f, -2.0f, 0.0f, 0.0f, 2.0f, 0.0f, -1.0f, 2.0f,
    0.0f, 1.0f, 2.0f, 2.0f, -1.0f, -2.0f, 1.0f, -2.0f, -2.0f, -1.0f, -2.0f, 2.0f, -1.0f, 1.0f, -2.0f, -1.0f,
    0.0f};

static enum xnn_status step0(xnn_runtime_t runtime) {
  TRY(xnn_reshape_external_value(runtime, x0_id, 5, (size_t[]){2, 2, 1, 12, 5}));
  TRY(xnn_reshape_runtime(runtime));
  const struct tensor x0_tensor = new_input(x0_step0, 960);
  const struct tensor y0_tensor = new_output(runtime, y0_id, sizeof(float), 0xff);
  const struct tensor t2_tensor = new_output(runtime, t2_id, sizeof(float), 0xff);
  const struct xnn_external_value buffers[] = {
      {x0_id, x0_tensor.data},
      {y0_id, y0_tensor.data},
      {t2_id, t2_tensor.data},
  };
  TRY(xnn_setup_runtime_v2(runtime, 3, buffers));
  TRY(xnn_invoke_runtime(runtime));
  return xnn_status_success;
}

int main(void) {
#ifdef __GLIBC__
  mallopt(M_PERTURB, 165);  // Memory that was never set, or is freed, holds the same nonsense on each run.
#endif
  alarm(10);
  if (xnn_initialize(NULL)) return 2;
  xnn_subgraph_t subgraph;
  if (xnn_create_subgraph(/*external_value_ids=*/3, /*flags=*/0, &subgraph)) return 2;
  xnn_runtime_t runtime = NULL;
  build(subgraph, &runtime);
  xnn_delete_subgraph(subgraph);
  if (!runtime) return 0;  // A library may refuse what it lacks.
  step0(runtime);
  xnn_delete_runtime(runtime);
  fputs("no fault\n", stderr);
  return 0;
}
