// A caller's own weights cache. It finds packed weights by their key alone, and moves them when it is
// finalized, as LiteRT's does.
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct caller_key {
  uint32_t seed;
  const void *kernel, *bias;
  uint32_t fingerprint_id;  // Older builds end before it.
};

// Packed weights; or, without any, a note that the address `key.kernel` stands for `key.bias`.
struct caller_entry {
  struct caller_key key;
  void* packed;
  size_t size;
};

struct caller_provider {
  struct caller_provider* context;
  size_t (*look_up)(void* context, const struct caller_key* key);
  void* (*reserve_space)(void* context, size_t size);
  size_t (*look_up_or_insert)(void* context, const struct caller_key* key, void* packed, size_t size);
  bool (*is_finalized)(void* context);
  void* (*offset_to_addr)(void* context, size_t offset);
  int (*delete_cache)(void* context);
  int (*alias_data)(void* context, void* alias, void* original);
  // The library knows only of the fields above. An entry's offset is its index.
  struct caller_entry* entries;
  size_t count;
  void* reserved;
  bool has_fingerprints, finalized;
};

// A kernel may read a little past the end. Android has no aligned_alloc before API level 28.
static void* caller_allocate(size_t size) {
  void* block;
  return posix_memalign(&block, 128, (size / 128 + 2) * 128) ? NULL : block;
}

static size_t caller_append(struct caller_provider* cache, struct caller_entry entry) {
  cache->entries = realloc(cache->entries, (cache->count + 1) * sizeof(entry));
  cache->entries[cache->count] = entry;
  return cache->count++;
}

static struct caller_key caller_plain_key(const struct caller_provider* cache, const struct caller_key* key) {
  struct caller_key plain = {key->seed, key->kernel, key->bias,
                             cache->has_fingerprints ? key->fingerprint_id : 0};
  for (size_t i = 0; i < cache->count; i++) {
    const struct caller_entry* alias = &cache->entries[i];
    if (!alias->packed && alias->key.kernel == key->kernel) plain.kernel = alias->key.bias;
    if (!alias->packed && alias->key.kernel == key->bias) plain.bias = alias->key.bias;
  }
  return plain;
}

static size_t caller_look_up(void* context, const struct caller_key* key) {
  const struct caller_provider* cache = context;
  const struct caller_key sought = caller_plain_key(cache, key);
  for (size_t i = 0; i < cache->count; i++) {
    const struct caller_key* held = &cache->entries[i].key;
    if (cache->entries[i].packed && held->seed == sought.seed && held->kernel == sought.kernel &&
        held->bias == sought.bias && held->fingerprint_id == sought.fingerprint_id)
      return i;
  }
  return SIZE_MAX;
}

static void* caller_reserve_space(void* context, size_t size) {
  struct caller_provider* cache = context;
  free(cache->reserved);
  return cache->reserved = caller_allocate(size);
}

static size_t caller_insert(void* context, const struct caller_key* key, void* packed, size_t size) {
  const size_t found = caller_look_up(context, key);
  if (found != SIZE_MAX) return found;
  void* copy = memcpy(caller_allocate(size), packed, size);
  return caller_append(context, (struct caller_entry){caller_plain_key(context, key), copy, size});
}

static bool caller_is_finalized(void* context) { return ((struct caller_provider*)context)->finalized; }

static void* caller_offset_to_addr(void* context, size_t offset) {
  const struct caller_provider* cache = context;
  return offset < cache->count ? cache->entries[offset].packed : NULL;
}

static int caller_alias_data(void* context, void* alias, void* original) {
  caller_append(context, (struct caller_entry){.key = {.kernel = alias, .bias = original}});
  return 0;
}

int caller_delete_cache(void* context) {
  struct caller_provider* cache = context;
  for (size_t i = 0; i < cache->count; i++)
    free(cache->entries[i].packed);
  free(cache->entries), free(cache->reserved), free(cache);
  return 0;
}

int caller_create_cache(int has_fingerprints, void* out) {
  struct caller_provider* cache = malloc(sizeof(*cache));
  *cache = (struct caller_provider){.context = cache,
                                    .look_up = caller_look_up,
                                    .reserve_space = caller_reserve_space,
                                    .look_up_or_insert = caller_insert,
                                    .is_finalized = caller_is_finalized,
                                    .offset_to_addr = caller_offset_to_addr,
                                    .delete_cache = caller_delete_cache,
                                    .alias_data = caller_alias_data,
                                    .has_fingerprints = has_fingerprints};
  memcpy(out, &cache, sizeof(cache));
  return 0;
}

// What is added later stays where it is, since runtimes that are running hold addresses.
int caller_finalize_cache(void* context) {
  struct caller_provider* cache = context;
  for (size_t i = 0; i < cache->count; i++) {
    struct caller_entry* entry = &cache->entries[i];
    void* old = entry->packed;
    if (old) entry->packed = memcpy(caller_allocate(entry->size), old, entry->size);
    free(old);
  }
  cache->finalized = true;
  return 0;
}
