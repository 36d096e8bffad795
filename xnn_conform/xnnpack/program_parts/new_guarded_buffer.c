#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "marks.c"
#include "tensor.c"

// Poisons the old buffer and the new one, which lies between marked bytes and before an inaccessible page.
static void new_guarded_buffer(struct tensor* tensor, size_t bytes, int poison, size_t misalignment) {
  if (tensor->data) tensor->old_data = memset(tensor->data, poison, tensor->old_bytes = tensor->bytes);
  const size_t page = sysconf(_SC_PAGESIZE), size = ((bytes + 2 * MARGIN) / page + 2) * page;
  char* pages = mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect((char*)memset(pages, MARK, size) + size, page, PROT_NONE);
  tensor->data = memset(pages + size - MARGIN - (bytes | misalignment), poison, tensor->bytes = bytes);
}
