// The xnn-conform runner. It reads calls into XNNPACK as data on stdin, makes them in a forked child, and
// answers on stdout. Generating, judging and shrinking stay on the host. docs/reference/runner.md says more.
//
//   To load a shared library:  cc -O2 -DRUNNER_LINKED=0 -rdynamic runner.c -ldl -pthread -o runner
//   To link a static one:      add this file to XNNPACK's build, as a program
//
// It reads any file and calls any address that stdin names, so trust its stdin as you would a shell's. It
// opens no socket and writes no file.
//
// The host first sends *requests* that load the library and look up its functions. Each case then comes as a
// *program*: a flat list of calls and checks, with their data. A child runs it, so that a crash costs only
// that child, and the answer has the program's records and a report of how it ended.
//
// The host's side of the enums and layouts is in connection.py and program.py. A function's name starts with
// `runner_` if it can be on the stack of a crash, so that the host can leave it out.
#ifndef __linux__
// Elsewhere its calls could be wrong without a sign: Apple's systems, for one, pack arguments on the stack.
#error "The runner works only on Linux and Android. Give `xnn-conform runner` a --target, or a --cc for one."
#endif

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#define GREETING "xnn-conform runner 5\n"  // The number is the protocol's version.

#if !defined(RUNNER_LINKED) && __has_include(<xnnpack.h>)
#define RUNNER_LINKED 1
#elif !defined(RUNNER_LINKED)
#define RUNNER_LINKED 0
#endif

// Floats are passed in their own registers, or else in line with the integers. See runner_call.
#if defined(__x86_64__)
#define MACHINE "x86_64"
#define FLOAT_REGISTERS 1
#elif defined(__i386__)
#define MACHINE "i386"
#define FLOAT_REGISTERS 0
#elif defined(__AARCH64EL__)
#define MACHINE "aarch64"
#define FLOAT_REGISTERS 1
#elif defined(__ARMEL__) && defined(__ARM_PCS_VFP)
#define MACHINE "arm"
#define FLOAT_REGISTERS 1
#elif defined(__ARMEL__)
#define MACHINE "arm"
#define FLOAT_REGISTERS 0
#elif defined(__riscv) && __riscv_xlen == 64 && defined(__riscv_float_abi_double)
#define MACHINE "riscv64"
#define FLOAT_REGISTERS 1
#else
#error "The runner does not know this processor's calling convention."
#endif

#if defined(__has_feature)
#define CLANG_HAS(feature) __has_feature(feature)
#else
#define CLANG_HAS(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || CLANG_HAS(address_sanitizer) || \
    CLANG_HAS(hwaddress_sanitizer) || CLANG_HAS(thread_sanitizer) || CLANG_HAS(memory_sanitizer)
#define RUNNER_SYSTEM_HEAP
#endif

#define EXPORTED __attribute__((visibility("default")))
#define WEAK __attribute__((weak))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Each part uses only those before it.
// clang-format off
#include "parts/basics.c"
#include "parts/heap.c"
#include "parts/buffers.c"
#include "parts/coverage.c"
#include "../../xnnpack/program_parts/float_mode.c"
#include "parts/programs.c"
#include "parts/passes.c"
#include "parts/children.c"
#include "../../xnnpack/caller/caller.c"
#include "parts/library.c"
#include "parts/processor.c"
#include "parts/requests.c"
// clang-format on

#ifndef RUNNER_FUZZING
int main(void) {
  // What the library prints must not mix with the answers.
  host_in = dup(STDIN_FILENO), host_out = dup(STDOUT_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO), dup2(STDERR_FILENO, STDOUT_FILENO);
  signal(SIGPIPE, SIG_IGN), signal(SIGCHLD, SIG_DFL), signal(SIGPROF, SIG_DFL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  report = mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (report == MAP_FAILED) quit("cannot map shared memory");
  buffers = (void*)map_pages(round_up(MOST_BUFFERS * sizeof(*buffers), page_size()));
  own_threads = count_threads();
  write_all(host_out, GREETING, strlen(GREETING));
  for (struct frame frame; receive(&frame); reply(frame.request)) {
    answer.size = 0;
    runner_answer(frame.request);
  }
  _exit(0);  // A child dies with us. The library's destructors are not under test.
}
#endif
