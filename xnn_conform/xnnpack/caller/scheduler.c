// A caller's own scheduler, which starts a thread for each task.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

typedef void caller_function(void);

struct caller_scheduler {
  int (*num_threads)(void* context);
  void (*schedule)(void* context, void* argument, void (*task)(void* argument));
};

struct caller_thread {
  struct caller_thread* next;
  pthread_t thread;
  void (*task)(void* argument);
  void* argument;
};

static struct caller_thread* _Atomic caller_threads;

static void* caller_run_task(void* thread) {
  ((struct caller_thread*)thread)->task(((struct caller_thread*)thread)->argument);
  return NULL;
}

static int caller_num_threads(void* context) { return *(int*)context; }

static void caller_schedule(void* context, void* argument, void (*task)(void* argument)) {
  (void)context;
  struct caller_thread* thread = malloc(sizeof(*thread));
  thread->task = task, thread->argument = argument;
  while (pthread_create(&thread->thread, NULL, caller_run_task, thread))
    sched_yield();
  thread->next = atomic_exchange(&caller_threads, thread);
}

// `scheduler` is 0 or 1.
int caller_create_threadpool(caller_function* create, int scheduler, int threads, void* out) {
  static int thread_counts[2];
  thread_counts[scheduler] = threads;
  const struct caller_scheduler methods = {caller_num_threads, caller_schedule};
  return ((int (*)(struct caller_scheduler, void*, uint32_t, void*))create)(
      methods, &thread_counts[scheduler], 0, out);
}

int caller_join_threads(void) {
  for (struct caller_thread *thread = atomic_exchange(&caller_threads, NULL), *next; thread; thread = next) {
    pthread_join(thread->thread, NULL);
    next = thread->next;
    free(thread);
  }
  return 0;
}
