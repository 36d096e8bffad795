// The caller's buffers, each on pages of its own between inaccessible ones, the fences. When a program
// replaces a buffer, the old one is poisoned and kept, so that a stale pointer shows.

enum { MARGIN = 256, MOST_BUFFERS = 1 << 18 };
// A read that jumps a fence lands on whatever earlier cases have left there, so fences are wide.
enum { FENCE_BYTES = 1 << 16 };

// Where buffers lie on their pages. Marked bytes show a stray write afterwards. A fence stops the library at
// any stray access, even a read or a write that changes nothing, but only at one end. With a fence, what the
// library must not write is read-only too.
static enum layout { BETWEEN_MARKS, FENCE_AT_THE_END, FENCE_AT_THE_START } layout;

// What the library may do with a buffer. It may read `EXTRA_BYTES` past an input or an output, whereas
// static data has those in its size.
enum role { OUTPUT, INPUT, STATIC_DATA };
enum { EXTRA_BYTES = 16 };

struct buffer {
  char *pages, *data;
  size_t capacity, size;
  int poison;
  enum role role;
  bool is_read_only, has_readable_fence;
  uint64_t tag;
  uint64_t pass;  // The one that made it. Later ones reuse the pages, since mapping is slow.
};

static struct buffer (*buffers)[2];  // The current one, and the one that it replaced.
static uint64_t buffer_count;

static void set_read_only(struct buffer* buffer, bool is_read_only) {
  if (buffer->is_read_only == is_read_only) return;
  if (mprotect(buffer->pages, buffer->capacity, is_read_only ? PROT_READ : PROT_READ | PROT_WRITE))
    stop(OWN_LIMIT, errno);
  buffer->is_read_only = is_read_only;
}

// Gives whether the pages are new, and so hold zeros.
static bool find_pages(struct buffer* buffer, size_t needed, bool has_readable_fence) {
  const bool is_new = needed > buffer->capacity || buffer->capacity / 4 > needed + (1 << 18);
  if (is_new) {
    char* pages = map_pages(needed + 2 * FENCE_BYTES) + FENCE_BYTES;
    if (buffer->pages) unmap_pages(buffer->pages - FENCE_BYTES, buffer->capacity + 2 * FENCE_BYTES);
    mprotect(pages - FENCE_BYTES, FENCE_BYTES, PROT_NONE), mprotect(pages + needed, FENCE_BYTES, PROT_NONE);
    *buffer = (struct buffer){.pages = pages, .capacity = needed};
  }
  if (buffer->has_readable_fence != has_readable_fence)
    mprotect(buffer->pages + buffer->capacity, page_size(), has_readable_fence ? PROT_READ : PROT_NONE);
  buffer->has_readable_fence = has_readable_fence;
  set_read_only(buffer, false);
  return is_new;
}

// Its address is `remainder` more than a multiple of `alignment`.
static char* new_buffer(struct buffer pair[2], uint64_t tag, enum role role, uint64_t size, int poison,
                        uint64_t alignment, uint64_t remainder) {
  if (size > SIZE_MAX / 2) stop(OWN_LIMIT, ENOMEM);
  if (pair[0].pass == passes_run && layout == BETWEEN_MARKS) {
    const struct buffer old = pair[0];
    pair[0] = pair[1], pair[1] = old;
    memset(old.data, old.poison, old.size);
  }
  struct buffer* buffer = &pair[0];
  const size_t needed = round_up(MARGIN + size + 2 * alignment + MARGIN, page_size());
  const bool is_new = find_pages(buffer, needed, layout != BETWEEN_MARKS && role == OUTPUT);
  const size_t slack = layout == BETWEEN_MARKS ? MARGIN : role == INPUT ? EXTRA_BYTES : 0;
  const size_t last_start = (buffer->capacity - slack - size - remainder) / alignment * alignment;
  const size_t start = (layout == FENCE_AT_THE_START ? 0 : last_start) + remainder;
  buffer->data = buffer->pages + start, buffer->size = size, buffer->poison = poison;
  buffer->tag = tag, buffer->role = role, buffer->pass = passes_run;
  if (layout == BETWEEN_MARKS) memset(buffer->data - MARGIN, CANARY, MARGIN);
  memset(buffer->data + size, CANARY,
         layout == FENCE_AT_THE_START ? MARGIN : buffer->capacity - start - size);
  return is_new && !poison ? buffer->data : memset(buffer->data, poison, size);
}

// Writes `size` bytes and then repeats their last `width`. With no bytes, it poisons the buffer.
static void fill_buffer(struct buffer* buffer, const char* from, size_t size, size_t width, size_t repeats) {
  set_read_only(buffer, false);
  if (!size && buffer->poison) memset(buffer->data, buffer->poison, buffer->size);
  char* last = (char*)memcpy(buffer->data, from, size) + size - width;
  for (size_t done = width, all = (1 + repeats) * width; done < all; done *= 2)
    memcpy(last + done, last, done < all - done ? done : all - done);
  set_read_only(buffer, layout != BETWEEN_MARKS && buffer->role != OUTPUT);
}

// `contents` is what it must still hold, if it is no output.
static void check_buffer(const struct buffer pair[2], const char* contents) {
  const struct buffer *buffer = &pair[0], *old = &pair[1];
  if (layout != BETWEEN_MARKS) return;
  const char* end = buffer->data + buffer->size;
  report->tag = buffer->tag;
  if (!is_filled(end, CANARY, buffer->pages + buffer->capacity - end)) stop(CHECK_FAILED, PAST_THE_END);
  if (!is_filled(buffer->data - MARGIN, CANARY, MARGIN)) stop(CHECK_FAILED, BEFORE_THE_START);
  if (old->pass == passes_run && !is_filled(old->data, old->poison, old->size))
    stop(CHECK_FAILED, AFTER_ITS_LIFE);
  if (contents && memcmp(buffer->data, contents, buffer->size)) stop(CHECK_FAILED, CHANGED);
}

// Notes the damage if an access that faulted was to a buffer's pages or fences.
static void explain_fault(const char* address) {
  for (size_t i = 0; i < buffer_count && layout != BETWEEN_MARKS; i++) {
    const struct buffer* buffer = &buffers[i][0];
    const char* end = buffer->pages + buffer->capacity;
    if (buffer->pass != passes_run || address < buffer->pages - FENCE_BYTES || address >= end + FENCE_BYTES)
      continue;
    const bool is_before = address < buffer->data;
    // No write is let through to the pages before a fence, so what gets as far as that is taken for a read.
    const bool is_read = address < buffer->pages || (address >= end && buffer->role != OUTPUT);
    report->ending = CHECK_FAILED, report->tag = buffer->tag;
    report->code = is_before                               ? BEFORE_THE_START
                   : address < buffer->data + buffer->size ? CHANGED
                                                           : PAST_THE_END;
    if (is_read) report->code = is_before ? READ_BEFORE_THE_START : READ_PAST_THE_END;
  }
}
