#include "check_buffer.c"
#include "new_guarded_buffer.c"

// Asks for the size of each answer, and then for the answer, which must fit.
static void read_profile(xnn_runtime_t runtime) {
  for (size_t topic = 0, size = 0; topic <= xnn_profile_info_operator_timing; topic++) {
    struct tensor answer = {0};
    xnn_get_runtime_profiling_info(runtime, topic, 0, NULL, &size);
    new_guarded_buffer(&answer, size, 0, 0);
    xnn_get_runtime_profiling_info(runtime, topic, size, answer.data, &size);
    check_buffer(&answer, 0);
  }
}
