// Runs a plan: the flat list of kernel calls that Python lowers a graph to.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XC_MAX_RANK 6

// Does one of a call's independent tasks. `scratch` is private to the thread and 64-byte aligned.
typedef void (*xc_kernel)(const void* args, size_t task, void* scratch);

struct xc_call {
  xc_kernel kernel;
  const void* args;
  size_t tasks;
};

struct xc_pool;

struct xc_plan {
  const struct xc_call* calls;
  size_t call_count;
  struct xc_pool* pool;  // NULL runs everything on the caller's thread
  char* scratch;         // thread t owns the bytes from t * scratch_stride on
  size_t scratch_stride;
  uint64_t* nanoseconds;  // NULL, or where to put the time that each call took
};

void xc_invoke(const struct xc_plan* plan);

// `threads` counts the caller. The others start on first use. NULL if memory ran out.
struct xc_pool* xc_pool_create(size_t threads);
void xc_pool_destroy(struct xc_pool* pool);

// Whether this library has the instruction set and this processor can run it.
bool xc_isa_available(const char* name);
