// A libFuzzer target for the runner's reader of the stream: frames, requests and programs. See
// runner_stream.py.
//
// A program may call any address and a request may name any file, by design. So here calls, files and
// libraries are stand-ins, programs run in this process, and pages come from malloc, where AddressSanitizer
// can watch them.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MOST_MAPPINGS = 64, MOST_MAPPED = 1 << 20, MOST_CLOCK_READINGS = 64 };

static jmp_buf refused;
static void* mappings[MOST_MAPPINGS];
static size_t mapping_count, clock_readings;

static _Noreturn void quit(const char* why) { (void)why, longjmp(refused, 1); }
static _Noreturn void stop(int ending, uint64_t code) { (void)ending, (void)code, longjmp(refused, 1); }
static uintptr_t runner_call(uintptr_t function, const uintptr_t* words, const float* floats) {
  return (void)words, (void)floats, function;  // Its address is its status.
}

static void* fake_mmap(size_t size) {
  return size > MOST_MAPPED || mapping_count == MOST_MAPPINGS ? MAP_FAILED
                                                              : (mappings[mapping_count++] = malloc(size));
}

// A program may repeat for as long as it likes.
static int fake_clock(struct timespec* now) {
  if (++clock_readings > MOST_CLOCK_READINGS) quit("it goes on and on");
  return now->tv_nsec = clock_readings, 0;
}

#define mmap(address, size, ...) fake_mmap(size)
#define munmap(pages, size) ASAN_POISON_MEMORY_REGION(pages, size)
#define mprotect(pages, size, access) (ASAN_POISON_MEMORY_REGION(pages, size), 0)
#define clock_gettime(clock, now) ((void)(clock), fake_clock(now))
#define open(path, ...) ((void)strlen(path), -1)
#define realpath(path, resolved) ((void)strlen(path), (char*)NULL)
#define dlopen(path, flags) ((void)(path), (void*)mappings)
#define dlsym(library, name) ((void*)strlen(name))
#define syscall(...) (-1)
#define perror(text) ((void)0)
#define RUNNER_FUZZING
#define RUNNER_LINKED 0
#include "../../xnn_conform/isolation/runner/runner.c"
#undef mmap
#undef open

// Random bytes never pass a checksum, so an input whose first byte is odd has its checksums made right.
static void mend_checksums(char* stream, size_t size) {
  struct frame frame;
  for (size_t at = 0; size - at >= sizeof(frame); at += sizeof(frame) + frame.size) {
    memcpy(&frame, stream + at, sizeof(frame));
    const bool whole = frame.size <= size - at - sizeof(frame);
    if (whole) frame.body_checksum = checksum(0, stream + at + sizeof(frame), frame.size);
    frame.checksum = checksum(0, &frame, sizeof(frame) - sizeof(uint32_t));
    memcpy(stream + at, &frame, sizeof(frame));
    if (!whole) return;
  }
}

static void serve(void) {
  for (struct frame frame; receive(&frame); reply(frame.request)) {
    if (frame.request == RUN && request.size >= sizeof(struct header))
      ((struct header*)request.data)->place = IN_RUNNER, ((struct header*)request.data)->is_thorough = false;
    char* spare = request.data + request.size + 1;
    ASAN_POISON_MEMORY_REGION(spare, request.capacity - request.size - 1);
    answer.size = 0;
    runner_answer(frame.request);
    ASAN_UNPOISON_MEMORY_REGION(spare, request.capacity - request.size - 1);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static struct report own_report;
  static unsigned char counters[300];
  const size_t table_size = MOST_BUFFERS * sizeof(*buffers);
  if (!report) {
    report = &own_report;
    host_in = memfd_create("stream", 0), host_out = open("/dev/null", O_WRONLY);
    buffers = mmap(NULL, table_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    regions[region_count++] = (struct region){counters, sizeof(counters), 1, NULL};
  }
  if (size < 2) return 0;
  char* stream = memcpy(malloc(size - 1), data + 1, size - 1);
  if (data[0] & 1) mend_checksums(stream, size - 1);
  if (ftruncate(host_in, size - 1) || pwrite(host_in, stream, size - 1, 0) < 0 || lseek(host_in, 0, SEEK_SET))
    abort();
  free(stream);

  if (!setjmp(refused)) serve();

  while (mapping_count)
    free(mappings[--mapping_count]);
  request = answer = child_log = reached = stages_made = (struct bytes){0};
  clock_readings = 0;
  madvise(buffers, table_size, MADV_DONTNEED);
  return 0;
}
