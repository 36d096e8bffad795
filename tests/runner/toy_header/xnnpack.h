// What a C program needs to call toy_library.c.
#include <stddef.h>
#include <stdint.h>

#define XNN_EXTRA_BYTES 16
#define XNN_VALUE_FLAG_EXTERNAL_INPUT 1
#define XNN_VALUE_FLAG_EXTERNAL_OUTPUT 2

enum { xnn_datatype_fp32 = 1, xnn_unary_abs = 0 };
typedef void *xnn_subgraph_t, *xnn_runtime_t;

struct xnn_external_value {
  uint32_t id;
  void* data;
};

struct xnn_allocator {
  void* context;
  void* (*allocate)(void*, size_t);
  void* (*reallocate)(void*, void*, size_t);
  void (*deallocate)(void*, void*);
  void* (*allocate_aligned)(void*, size_t, size_t);
  void (*deallocate_aligned)(void*, void*);
};

int xnn_initialize(const struct xnn_allocator*);
int xnn_create_subgraph(uint32_t, uint32_t, void**);
int xnn_define_tensor_value(void*, int, size_t, const size_t*, const void*, uint32_t, uint32_t, uint32_t*);
int xnn_define_unary(void*, int, const void*, uint32_t, uint32_t, uint32_t);
int xnn_create_runtime_v2(void*, void*, uint32_t, void**);
int xnn_reshape_external_value(void*, uint32_t, size_t, const size_t*);
int xnn_reshape_runtime(void*);
int xnn_get_external_value_shape(void*, uint32_t, size_t*, size_t*);
int xnn_setup_runtime_v2(void*, size_t, const struct xnn_external_value*);
int xnn_invoke_runtime(void*);
int xnn_delete_subgraph(void*);
int xnn_delete_runtime(void*);
