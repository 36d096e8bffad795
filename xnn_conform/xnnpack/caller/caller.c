// What a user of XNNPACK may bring to it. The runner holds these functions, a library in the Python process
// gets them from a shared library, and a finding's C program has a copy of those that it calls.
#include "cache.c"
#include "fingerprints.c"
#include "scheduler.c"
