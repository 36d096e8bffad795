#include <sys/mman.h>
#include <unistd.h>

static void* copy_read_only(char* to, const void* from, size_t bytes) {
  const size_t before = (uintptr_t)to % sysconf(_SC_PAGESIZE);
  mprotect(to - before, before + bytes, PROT_READ | PROT_WRITE);
  memcpy(to, from, bytes);
  mprotect(to - before, before + bytes, PROT_READ);
  return to;
}
