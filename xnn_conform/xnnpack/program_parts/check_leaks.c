#include <fcntl.h>
#include <sys/stat.h>

enum { ROUNDS = 100 };

// What is held must not go on growing in the second half of the rounds. It needs Linux and glibc.
static void check_leaks(int round) {
  static const char* const names[] = {"threads", "descriptors", "bytes"};
  static size_t before[3];
  struct stat threads = {0};
  stat("/proc/self/task", &threads);
  size_t held[] = {threads.st_nlink, 0, mallinfo2().uordblks + mallinfo2().hblkhd};
  for (int file = 0; file < 1024; file++)
    held[1] += fcntl(file, F_GETFD) >= 0;
  if (round == ROUNDS / 2) memcpy(before, held, sizeof(held));
  for (int i = 0; i < 3 && round == ROUNDS; i++) {
    if (held[i] >= before[i] + (i == 2 ? 8 * ROUNDS : ROUNDS / 4))
      FAULT("%d rounds leaked %zu %s", ROUNDS / 2, held[i] - before[i], names[i]);
  }
}
