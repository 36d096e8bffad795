// A tensor lies between marked bytes, shortly before an inaccessible page. When a program replaces a buffer,
// the old one is poisoned and kept, so that a stale pointer shows.

enum { MARGIN = 256, MOST_BUFFERS = 1 << 18 };

struct buffer {
  char *pages, *data;
  size_t capacity, size;
  int poison;
  uint64_t program;  // The one that made it. Later ones reuse the pages, since mapping is slow.
};

static struct buffer (*buffers)[2];  // The current one, and the one that it replaced.
static uint64_t programs_run;

static char* new_buffer(struct buffer pair[2], uint64_t size, int poison, uint64_t alignment,
                        uint64_t remainder) {
  if (size > SIZE_MAX / 2) stop(OWN_LIMIT, ENOMEM);
  if (pair[0].program == programs_run) {
    const struct buffer old = pair[0];
    pair[0] = pair[1], pair[1] = old;
    memset(old.data, old.poison, old.size);
  }
  struct buffer* buffer = &pair[0];
  const size_t needed = round_up(MARGIN + size + 2 * alignment + MARGIN, page_size());
  const bool is_fresh = needed > buffer->capacity;
  if (is_fresh) {
    char* pages = map_pages(needed);
    unmap_pages(buffer->pages, buffer->capacity);
    buffer->pages = pages, buffer->capacity = needed;
  }
  const size_t start = (buffer->capacity - MARGIN - size - remainder) / alignment * alignment + remainder;
  buffer->data = buffer->pages + start, buffer->size = size, buffer->poison = poison,
  buffer->program = programs_run;
  memset(buffer->data - MARGIN, CANARY, MARGIN);
  memset(buffer->data + size, CANARY, buffer->capacity - start - size);
  return is_fresh && !poison ? buffer->data : memset(buffer->data, poison, size);
}

static void check_buffer(const struct buffer pair[2]) {
  const struct buffer *buffer = &pair[0], *old = &pair[1];
  const char* end = buffer->data + buffer->size;
  if (!is_filled(end, CANARY, buffer->pages + buffer->capacity - end)) stop(CHECK_FAILED, PAST_THE_END);
  if (!is_filled(buffer->data - MARGIN, CANARY, MARGIN)) stop(CHECK_FAILED, BEFORE_THE_START);
  if (old->program == programs_run && !is_filled(old->data, old->poison, old->size))
    stop(CHECK_FAILED, AFTER_ITS_LIFE);
}
