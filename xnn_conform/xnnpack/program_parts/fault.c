#include <stdio.h>
#include <stdlib.h>

#define FAULT(...) (fprintf(stderr, "FAULT: " __VA_ARGS__), fputs("\n", stderr), exit(1))
// Makes a call, unless `status` already holds a refusal.
#define TRY(status, call) \
  if (!status && (status = call)) fprintf(stderr, "line %d is refused with status %d\n", __LINE__, status)
