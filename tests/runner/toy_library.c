// Just enough of XNNPACK's API for the runner's tests: one unary node or pad on fp32, with planted faults.
//
// abs misbehaves when its first element is one of `enum fault`. negate loses its third element. square does
// so only when it is held to a set without AVX.
#include <assert.h>
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { SUCCESS = 0, UNSUPPORTED = 4, FP32 = 1, MOST_DIMENSIONS = 6 };
enum operation { ABS, NEGATE, SQUARE };
enum habit {
  CHURN = 6000,
  ARENA,
  SLOW,
  POOL,
  KEPT_THREAD,
  BRIEF_THREAD,
  EXTRA_BYTES
};  // These are no faults.
enum fault { CRASH = 7001, ASSERTION, HEAP_OVERRUN, OVERRUN, CHANGED_INPUT, HANG, GREED, UNWRITTEN };
enum { STALE_WRITE = 7009, SLEEP = 7100, CRASH_WITHOUT_AVX };
enum refused_length { IN_RESHAPE = 6101, IN_SETUP, IN_INVOKE };
enum quiet_fault {
  READ_BEFORE = 7200,
  READ_PAST,
  STORE_BACK,
  BORROW,
  LEAK,
  LEAK_PAGES,
  LEAK_THREAD,
  LEAK_FILE,
  ROUND_UP
};

struct graph {
  uint32_t node_count, input, output;
  enum operation operation;
  size_t padding;
  size_t rank, dimensions[MOST_DIMENSIONS];
  float *x, *y, *old_y;
};

struct binding {
  uint32_t id;
  void* data;
};

#ifdef __x86_64__
enum { AVX = 22 };
bool cpuinfo_isa[80];

bool cpuinfo_initialize(void) {
  static bool done;
  if (done) return true;
  unsigned a, b, c, d;
  __cpuid(1, a, b, c, d);
  cpuinfo_isa[17] = c & bit_SSSE3, cpuinfo_isa[18] = c & bit_SSE4_1, cpuinfo_isa[AVX] = c & bit_AVX;
  cpuinfo_isa[24] = c & bit_FMA, cpuinfo_isa[27] = c & bit_F16C;
  __cpuid_count(7, 0, a, b, c, d);
  cpuinfo_isa[28] = b & bit_AVX2, cpuinfo_isa[29] = b & bit_AVX512F, cpuinfo_isa[34] = b & bit_AVX512BW;
  return done = true;
}

static bool squares_wrongly(void) { return cpuinfo_initialize() && !cpuinfo_isa[AVX]; }
#else
static bool squares_wrongly(void) { return false; }
#endif

static void toy_work(double seconds) {
  for (const clock_t start = clock(); clock() - start < seconds * CLOCKS_PER_SEC;)
    continue;
}

// With HEAVY, it holds memory from its loading, and warms up when it is first used.
#ifdef HEAVY
static void* volatile held;

__attribute__((constructor)) static void toy_load(void) { held = memset(malloc(600 << 20), 1, 600 << 20); }

static void toy_use(void) {
  static bool is_warm;
  if (!is_warm) toy_work(2.5), is_warm = true;
}
#elif defined(HELPER)
// It starts a thread as it is loaded (1, 2) or first used (3). With 2 and 3, each invoke waits for that
// thread.
static sem_t asked, answered;
static pthread_t helper;

static void* toy_help(void* unused) {
  for (;;)
    sem_wait(&asked), sem_post(&answered);
}

__attribute__((constructor)) static void toy_load(void) {
  sem_init(&asked, 0, 0), sem_init(&answered, 0, 0);
  if (HELPER < 3) pthread_create(&helper, NULL, toy_help, NULL);
}

static void toy_use(void) {
  if (!helper) pthread_create(&helper, NULL, toy_help, NULL);
  if (HELPER > 1) sem_post(&asked), sem_wait(&answered);
}
#else
static void toy_use(void) {}
#endif

int xnn_initialize(void) { return SUCCESS; }
int xnn_define_binary(void) { return UNSUPPORTED; }
int xnn_reshape_runtime(void) { return SUCCESS; }
void* pthreadpool_create(void) { return NULL; }
void pthreadpool_destroy(void) {}
int xnn_delete_subgraph(struct graph* graph) { return free(graph), SUCCESS; }
int xnn_delete_runtime(struct graph* graph) { return free(graph), SUCCESS; }

int xnn_create_subgraph(uint32_t externals, uint32_t flags, struct graph** graph) {
  return *graph = calloc(1, sizeof(**graph)), SUCCESS;
}

int xnn_define_tensor_value(struct graph* graph, int datatype, size_t rank, const size_t* dimensions,
                            const void* data, uint32_t external_id, uint32_t flags, uint32_t* id) {
  if (datatype != FP32 || data || external_id > 1 || rank > MOST_DIMENSIONS) return UNSUPPORTED;
  return *id = external_id, SUCCESS;
}

int xnn_define_unary(struct graph* graph, int operation, const void* params, uint32_t input,
                     uint32_t output) {
  if (operation > SQUARE || graph->node_count++) return UNSUPPORTED;
  return graph->operation = operation, graph->input = input, graph->output = output, SUCCESS;
}

// It gives the shape of a padded vector, and no more.
int xnn_define_static_constant_pad(struct graph* graph, const size_t* before, const size_t* after,
                                   float value, uint32_t input, uint32_t output) {
  return graph->padding = *before, xnn_define_unary(graph, ABS, NULL, input, output);
}

// Every graph comes here, and only a negate goes further.
static void toy_rewrite(struct graph* graph) {
  if (graph->operation == NEGATE) graph->padding = 0;
}

#ifdef ONLY_V4  // As in LiteRT, whose linker drops the others.
int xnn_create_runtime_v4(struct graph* graph, void* cache, void* workspace, void* pool, uint32_t flags,
                          struct graph** runtime) {
#else
int xnn_create_runtime_v2(struct graph* graph, void* pool, uint32_t flags, struct graph** runtime) {
#endif
  toy_rewrite(graph);
  if (!graph->node_count || graph->input == graph->output) return UNSUPPORTED;
  return *runtime = memcpy(malloc(sizeof(*graph)), graph, sizeof(*graph)), SUCCESS;
}

int xnn_reshape_external_value(struct graph* graph, uint32_t id, size_t rank, const size_t* dimensions) {
  if (rank > MOST_DIMENSIONS || (rank && *dimensions == IN_RESHAPE)) return UNSUPPORTED;
  return memcpy(graph->dimensions, dimensions, (graph->rank = rank) * sizeof(size_t)), SUCCESS;
}

int xnn_get_external_value_shape(struct graph* graph, uint32_t id, size_t* rank, size_t* dimensions) {
  memcpy(dimensions, graph->dimensions, (*rank = graph->rank) * sizeof(size_t));
  return dimensions[0] += graph->padding, SUCCESS;
}

int xnn_setup_runtime_v2(struct graph* graph, size_t count, const struct binding* bindings) {
  if (*graph->dimensions == IN_SETUP) return UNSUPPORTED;
  graph->old_y = graph->y;
  for (size_t i = 0; i < count; i++)
    *(bindings[i].id == graph->input ? &graph->x : &graph->y) = bindings[i].data;
  return SUCCESS;
}

static void* toy_idle(void* is_brief) {
  while (usleep(10000), !is_brief)
    continue;
  return NULL;
}

static void toy_start_thread(bool is_brief) {
  pthread_t thread;
  if (!pthread_create(&thread, NULL, toy_idle, is_brief ? &thread : NULL)) pthread_detach(thread);
}

static void toy_keep_things(volatile float* x, size_t count) {
  static void* pool[64];
  static size_t uses;
  if (x[0] == POOL) free(pool[uses % 64]), pool[uses++ % 64] = malloc(100);
  if (x[0] == KEPT_THREAD && !uses++) toy_start_thread(false);
  if (x[0] == BRIEF_THREAD) toy_start_thread(true);
  if (x[0] == EXTRA_BYTES) (void)x[count + 3];
}

static void toy_misbehave_quietly(volatile float* x, volatile float* y, size_t count) {
  if (x[0] == READ_BEFORE) (void)x[-1];
  if (x[0] == READ_PAST) (void)x[count + 4];
  if (x[0] == STORE_BACK) y[count] = y[count];
  if (x[0] == BORROW) x[0] = 0, x[0] = BORROW;
  if (x[0] == LEAK) *(volatile char*)malloc(1) = 0;
  if (x[0] == LEAK_PAGES) mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (x[0] == LEAK_THREAD) toy_start_thread(false);
  if (x[0] == LEAK_FILE) open("/dev/null", O_RDONLY);
  if (x[0] == ROUND_UP) fesetround(FE_UPWARD);
}

static void toy_negate_ukernel(const float* x, float* y) { *y = -*x; }

static void toy_misbehave(float* x, float* y, size_t count) {
  if (x[0] == CRASH || (x[0] == CRASH_WITHOUT_AVX && squares_wrongly())) *(volatile float*)16 = 0;
  assert(x[0] != ASSERTION);
  if (x[0] == HEAP_OVERRUN) ((volatile char*)malloc(count))[count] = 0;
  if (x[0] == OVERRUN) y[count] = 0;
  if (x[0] == CHANGED_INPUT) x[0] = 0;
  while (x[0] == HANG)
    continue;
  for (int i = 0; x[0] == CHURN && i < 1 << 20; i++) {
    void* volatile block = malloc(700);
    free(block);
  }
  while (x[0] == GREED)
    *(volatile char*)malloc(1 << 20) = 0;
  static void* volatile arena;
  if (x[0] == ARENA && !arena) arena = malloc(600 << 20);
  if (x[0] == SLOW) toy_work(0.1);
  if (x[0] == SLEEP) pause();
}

int xnn_invoke_runtime(struct graph* graph) {
  toy_use();
  if (*graph->dimensions == IN_INVOKE) return UNSUPPORTED;
  size_t count = 1;
  for (size_t axis = 0; axis < graph->rank; axis++)
    count *= graph->dimensions[axis];
  if (count && graph->x[0] == STALE_WRITE && graph->old_y) *graph->old_y = 0;
  if (count && graph->x[0] == UNWRITTEN) return SUCCESS;
  for (size_t i = 0; i < count; i++) {
    const float x = graph->x[i];
    graph->y[i] = graph->operation == ABS ? __builtin_fabsf(x) : x * x;
    if (graph->operation == NEGATE) toy_negate_ukernel(&x, &graph->y[i]);
  }
  if (count) graph->y[count - 1] += graph->x[count - 1] == 31337;  // No branch gives this one away.
  if (count > 2 && (graph->operation == NEGATE || (graph->operation == SQUARE && squares_wrongly())))
    graph->y[2] = 12345;
  if (!count || graph->operation != ABS) return SUCCESS;
  toy_keep_things(graph->x, count);
  toy_misbehave_quietly(graph->x, graph->y, count);
  toy_misbehave(graph->x, graph->y, count);
  return SUCCESS;
}
