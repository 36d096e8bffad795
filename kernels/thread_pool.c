// Each thread starts on its own contiguous share of a call's tasks, so that consecutive calls find their
// data in the same core's cache, and then helps with the other shares. The caller waits only for workers
// that have joined the call: one that is asleep or descheduled delays nobody.
#define _GNU_SOURCE

#include "thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
  CACHE_LINE = 64,
  SPINS = 4000,  // about 100 microseconds: longer than the gap between two calls or two invokes
  SPINS_TO_YIELD = 500,
};

struct worker {
  alignas(CACHE_LINE) atomic_size_t next_task;
  size_t end_task;
  struct xc_pool* pool;
  pthread_t thread;
};

struct xc_pool {
  size_t threads;
  size_t started;       // workers 1 to `started` have a thread; worker 0 is the caller
  unsigned generation;  // the process's generation when they started, or 0 before that
  int callers_core;     // where the caller was when the workers were last sent elsewhere, or -1
  pthread_mutex_t mutex;
  pthread_cond_t wakeup;

  alignas(CACHE_LINE) atomic_size_t epoch;  // odd while a call is open for workers to join
  atomic_bool stopping;
  const struct xc_plan* plan;
  const struct xc_call* call;

  alignas(CACHE_LINE) atomic_size_t joined;
  atomic_size_t sleeping;

  struct worker workers[];
};

// Threads do not survive fork, so a pool from an earlier generation starts new ones.
static unsigned process_generation = 1;

static void count_fork(void) { process_generation++; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, count_fork); }

// Waits a moment, for the `spin`th time. It yields now and then, since the thread that it waits for may need
// this very core.
static void relax(size_t spin) {
  if (spin % SPINS_TO_YIELD == SPINS_TO_YIELD - 1) sched_yield();
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

static void run_tasks(struct xc_pool* pool, size_t self) {
  const struct xc_call* call = pool->call;
  char* scratch = pool->plan->scratch + self * pool->plan->scratch_stride;
  for (size_t i = 0; i < pool->threads; i++) {
    struct worker* owner = &pool->workers[(self + i) % pool->threads];
    size_t task;
    while ((task = atomic_fetch_add_explicit(&owner->next_task, 1, memory_order_relaxed)) < owner->end_task) {
      call->kernel(call->args, task, scratch);
    }
  }
}

static size_t await_new_epoch(struct xc_pool* pool, size_t seen) {
  for (size_t spin = 0; spin < SPINS && pool->epoch == seen; spin++) {
    relax(spin);
  }
  if (pool->epoch == seen) {
    pthread_mutex_lock(&pool->mutex);
    pool->sleeping++;
    while (pool->epoch == seen && !pool->stopping) {
      pthread_cond_wait(&pool->wakeup, &pool->mutex);
    }
    pool->sleeping--;
    pthread_mutex_unlock(&pool->mutex);
  }
  return pool->epoch;
}

static void wake_workers(struct xc_pool* pool) {
  pthread_mutex_lock(&pool->mutex);
  pthread_cond_broadcast(&pool->wakeup);
  pthread_mutex_unlock(&pool->mutex);
}

static void* work(void* argument) {
  struct worker* worker = argument;
  struct xc_pool* pool = worker->pool;
  size_t epoch = 0;
  while (!pool->stopping) {
    epoch = await_new_epoch(pool, epoch);
    if (epoch % 2 == 0) continue;
    pool->joined++;
    // The caller closes the call and then reads `joined`, so either it waits or this sees it closed.
    if (pool->epoch == epoch) run_tasks(pool, (size_t)(worker - pool->workers));
    pool->joined--;
  }
  return NULL;
}

// If the system refuses a thread, the others take over its share.
static void start_workers(struct xc_pool* pool) {
  pool->generation = process_generation;
  pool->callers_core = -1;
  pool->epoch = pool->joined = pool->sleeping = 0;
  pthread_mutex_init(&pool->mutex, NULL);
  pthread_cond_init(&pool->wakeup, NULL);

  // Signals such as Ctrl-C belong to the application's threads. Faults stay with whoever caused them.
  sigset_t blocked, previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  for (pool->started = 0; pool->started + 1 < pool->threads; pool->started++) {
    struct worker* worker = &pool->workers[pool->started + 1];
    worker->pool = pool;
    if (pthread_create(&worker->thread, NULL, work, worker) != 0) break;
  }
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

// Linux, above all in a virtual machine, often starts or wakes a thread on the core of the one that asked for
// it, and takes many milliseconds to move it. So the workers may use all of the caller's cores but its
// present one.
static void keep_workers_off_this_core(struct xc_pool* pool) {
#ifdef __linux__
  const int core = sched_getcpu();
  if (core == pool->callers_core || core < 0) return;
  pool->callers_core = core;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0 || (size_t)CPU_COUNT(&cores) < pool->threads) return;
  CPU_CLR((size_t)core, &cores);
  for (size_t i = 1; i <= pool->started; i++) {
    pthread_setaffinity_np(pool->workers[i].thread, sizeof cores, &cores);
  }
#else
  (void)pool;
#endif
}

void xc_pool_run(const struct xc_plan* plan, const struct xc_call* call) {
  struct xc_pool* pool = plan->pool;
  if (pool->generation != process_generation) start_workers(pool);
  keep_workers_off_this_core(pool);

  pool->plan = plan;
  pool->call = call;
  for (size_t i = 0; i < pool->threads; i++) {
    atomic_store_explicit(&pool->workers[i].next_task, call->tasks * i / pool->threads, memory_order_relaxed);
    pool->workers[i].end_task = call->tasks * (i + 1) / pool->threads;
  }
  pool->epoch++;
  if (pool->sleeping) wake_workers(pool);
  run_tasks(pool, 0);
  pool->epoch++;

  for (size_t spin = 0; pool->joined; spin++) {
    relax(spin);
  }
}

struct xc_pool* xc_pool_create(size_t threads) {
  if (threads > (SIZE_MAX - sizeof(struct xc_pool)) / sizeof(struct worker)) return NULL;
  const size_t size = sizeof(struct xc_pool) + threads * sizeof(struct worker);
  struct xc_pool* pool = aligned_alloc(CACHE_LINE, size);
  if (!pool) return NULL;
  memset(pool, 0, size);
  pool->threads = threads;
  return pool;
}

void xc_pool_destroy(struct xc_pool* pool) {
  if (pool->generation == process_generation) {
    pool->stopping = true;
    wake_workers(pool);
    for (size_t i = 1; i <= pool->started; i++) {
      pthread_join(pool->workers[i].thread, NULL);
    }
    pthread_cond_destroy(&pool->wakeup);
    pthread_mutex_destroy(&pool->mutex);
  }
  free(pool);
}
