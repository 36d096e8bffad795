#define _POSIX_C_SOURCE 200809L

#include "executor.h"

#include <time.h>

#include "thread_pool.h"

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
}

static void run_call(const struct xc_plan* plan, const struct xc_call* call) {
  if (plan->pool && call->tasks > 1) {
    xc_pool_run(plan, call);
    return;
  }
  for (size_t task = 0; task < call->tasks; task++) {
    call->kernel(call->args, task, plan->scratch);
  }
}

void xc_invoke(const struct xc_plan* plan) {
  for (size_t i = 0; i < plan->call_count; i++) {
    const uint64_t start = plan->nanoseconds ? now() : 0;
    run_call(plan, &plan->calls[i]);
    if (plan->nanoseconds) plan->nanoseconds[i] = now() - start;
  }
}
