#include <sys/mman.h>
#include <unistd.h>

// Room that starts at an inaccessible page, or else ends `slack` bytes before one. Without slack, the page
// after it can be read.
static char* fenced(int at_start, size_t bytes, size_t slack, size_t alignment, size_t remainder) {
  const size_t page = sysconf(_SC_PAGESIZE), size = (bytes / page + 2) * page;
  char* pages = (char*)mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
  mprotect(pages, size + page * !slack, PROT_READ), mprotect(pages, size, PROT_READ | PROT_WRITE);
  return pages + remainder + (at_start ? 0 : (size - slack - bytes - remainder) / alignment * alignment);
}
