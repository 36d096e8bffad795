#include <stdint.h>

typedef void caller_function(void);

// A cache on disk is used again only if a new process agrees with the fingerprints that it was saved with.
int caller_check_fingerprints(caller_function* get, caller_function* clear, caller_function* check) {
  struct fingerprint {
    uint32_t id, value;
  } saved[256];
  uint32_t count = 0;
  for (const struct fingerprint* one;
       count < 256 && (one = ((const struct fingerprint* (*)(uint32_t))get)(count));)
    saved[count++] = *one;
  clear();
  int status = 0;
  for (uint32_t i = 0; i < count && !status; i++)
    status = ((int (*)(struct fingerprint))check)(saved[i]);
  return status;
}
