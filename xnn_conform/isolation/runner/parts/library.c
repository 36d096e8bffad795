// Loading the library or linking it in, and finding its symbols.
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
  X(xnn_define_squared_difference) X(xnn_check_fingerprint) X(xnn_get_fingerprint) \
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

static const char* provide(const void* image, size_t size) { return (void)size, open_library(image); }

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

// Resolves a relative path from the runner's own folder. Gives whether there is such a file.
static bool resolve_beside_runner(const char* path, char resolved[PATH_MAX]) {
  if (path[0] == '/' || !realpath("/proc/self/exe", resolved)) return false;
  *strrchr(resolved, '/') = 0;
  char beside[2 * PATH_MAX];
  return snprintf(beside, sizeof(beside), "%s/%s", resolved, path) < PATH_MAX && realpath(beside, resolved);
}

// Looks in the current folder, then beside the runner, since `adb shell` starts in /, and then leaves the
// search to the loader. Gives the reason if it fails.
static const char* open_library(const char* path) {
  char resolved[PATH_MAX];  // A library finds its neighbours from where it really lies.
  const bool is_found = realpath(path, resolved) || resolve_beside_runner(path, resolved);
  library = dlopen(is_found ? resolved : path, RTLD_NOW);
  return library ? "" : dlerror();
}

// Loads a library from memory, for later ones to take symbols from. Gives the reason if it fails.
static const char* provide(const void* image, size_t size) {
  // It stays open, since the loader would take a second library with the same path for the first.
  const int file = syscall(SYS_memfd_create, "provided", 0);
  if (file < 0 || !write_all(file, image, size)) return strerror(errno);
  char path[32];
  snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
  return dlopen(path, RTLD_NOW | RTLD_GLOBAL) ? "" : dlerror();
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
  char resolved[PATH_MAX];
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
