// A child runs programs until one of them fails. The runner passes it each request, collects its answer and
// what it prints, and ends it if it takes too long or too much memory.

enum place { IN_SHARED_CHILD, IN_NEW_CHILD, IN_RUNNER };
enum { LOG_SIZE = 1 << 15, POLL_MILLISECONDS = 50 };
// A deadlock uses no processor time, so the clock has a limit too. It is far higher: the machine may be busy.
enum { CLOCK_FACTOR = 20 };

struct child {
  pid_t pid;
  int requests, answers, log;
};

static struct bytes request, child_log;
static int host_in = -1, host_out = -1;

static void runner_on_signal(int number, siginfo_t* info, void* context) {
  static atomic_flag taken = ATOMIC_FLAG_INIT;
  (void)context;
  while (atomic_flag_test_and_set(&taken))
    pause();  // Several threads may crash at once.
  if (report->ending == FINISHED && number == SIGSEGV) explain_fault(info->si_addr);
  if (report->ending == FINISHED) report->ending = SIGNALLED, report->code = number;
#ifdef __arm__  // Its C code often has no tables to unwind by.
  note_frame(((ucontext_t*)context)->uc_mcontext.arm_pc, 0);
#endif
  _Unwind_Backtrace(runner_unwound, NULL);
  send_coverage();
  _exit(1);
}

// A thread pool hangs if it cannot start a thread, and that is no fault of the library.
static void check_room_for_threads(uint64_t threads) {
  const uint64_t size = threads << 23;
  void* room = size > SIZE_MAX ? MAP_FAILED : mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) stop(OWN_LIMIT, EAGAIN);
  munmap(room, size);
}

// A short limit on time runs out before any limit on memory, so it is the pace that tells the two apart.
static void runner_on_time_out(int number) {
  enum { RUNAWAY_BYTES_A_MILLISECOND = 1 << 17 };
  const bool is_runaway = (peak_resident_bytes() - first_peak) / RUNAWAY_BYTES_A_MILLISECOND > time_limit;
  if (report->ending == FINISHED)
    report->ending = is_runaway ? OUT_OF_MEMORY : OUT_OF_TIME, report->code = number;
  _exit(1);
}

static _Noreturn void runner_serve_as_child(int requests) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigaltstack(&(stack_t){.ss_sp = map_pages(1 << 18), .ss_size = 1 << 18}, NULL);
  const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
  struct sigaction action = {.sa_sigaction = runner_on_signal, .sa_flags = SA_ONSTACK | SA_SIGINFO};
  sigaddset(&action.sa_mask, SIGSEGV), sigaddset(&action.sa_mask, SIGABRT);  // Unwinding may fail too.
  for (size_t i = 0; i < COUNT(signals); i++)
    sigaction(signals[i], &action, NULL);
  signal(SIGPROF, runner_on_time_out);
  for (uint64_t size; read_all(requests, &size, sizeof(size));) {
    request.size = answer.size = answer_sent = 0;
    if (!read_all(requests, make_room(&request, size), size)) break;
    const struct header header = header_of(request.data, size);
    if (header.threads > 1) check_room_for_threads(header.threads);
    memory_limit = header.memory_limit, time_limit = header.milliseconds, first_peak = peak_resident_bytes();
    runner_run_program(request.data, size);
    record(0, NULL, 0);  // So that a write always follows, which wakes the runner.
    report->answer_size = answer_sent + answer.size;
    flush_answer();
  }
  _exit(0);
}

static struct child start_child(void) {
  int requests[2], answers[2], log[2];
  if (pipe(requests) || pipe(answers) || pipe(log)) quit("cannot make a pipe");
  const pid_t pid = fork();
  if (pid < 0) quit("cannot fork");
  if (pid == 0) {
    dup2(log[1], STDOUT_FILENO), dup2(log[1], STDERR_FILENO);
    close(host_in), close(host_out), close(requests[1]), close(answers[0]), close(log[0]), close(log[1]);
    answer_file = answers[1];
    runner_serve_as_child(requests[0]);
  }
  close(requests[0]), close(answers[1]), close(log[1]);
  fcntl(log[0], F_SETFL, O_NONBLOCK);
  return (struct child){pid, requests[1], answers[0], log[0]};
}

// Keeps the end of what the child printed.
static void read_log(const struct child* child) {
  if (append_from(&child_log, child->log) > 0 && child_log.size > LOG_SIZE) {
    memmove(child_log.data, child_log.data + child_log.size - LOG_SIZE, LOG_SIZE);
    child_log.size = LOG_SIZE;
  }
}

// Gives its wait status.
static int end_child(struct child* child, bool kill_it) {
  int status = 0;
  if (!child->pid) return status;
  if (kill_it) kill(child->pid, SIGKILL);
  waitpid(child->pid, &status, 0);
  read_log(child);
  close(child->requests), close(child->answers), close(child->log);
  child->pid = 0;
  return status;
}

static uint64_t resident_bytes(pid_t pid) {
  char text[128];
  snprintf(text, sizeof(text), "/proc/%d/statm", (int)pid);
  const int file = open(text, O_RDONLY);
  const ssize_t size = read(file, text, sizeof(text) - 1);
  close(file);
  text[size > 0 ? size : 0] = 0;
  const char* second = strchr(text, ' ');
  return second ? strtoull(second, NULL, 10) * page_size() : 0;
}

// Has the child run the request. It is ended unless the program finishes.
static void run_in(struct child* child, const struct header* header) {
  if (!child->pid) *child = start_child();
  const uint64_t size = request.size;
  if (write_all(child->requests, &size, sizeof(size))) write_all(child->requests, request.data, size);
  const uint64_t started = nanoseconds(CLOCK_MONOTONIC) / 1000000;
  uint64_t last_look = 0, pass_started = 0, passes = 0, first_resident = 0;
  while (!report->answer_size || answer.size < report->answer_size) {
    struct pollfd files[] = {{child->answers, POLLIN, 0}, {child->log, POLLIN, 0}, {host_out, 0, 0}};
    poll(files, COUNT(files), POLL_MILLISECONDS);
    if (files[2].revents) quit("the host has gone");
    if (files[1].revents) read_log(child);
    if (files[0].revents && append_from(&answer, child->answers) <= 0) {
      const int status = end_child(child, false);
      if (report->ending != FINISHED) return;
      report->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
      report->ending = WIFSIGNALED(status) ? SIGNALLED : EXITED;
      return;
    }
    const uint64_t elapsed = nanoseconds(CLOCK_MONOTONIC) / 1000000 - started;
    if (elapsed < last_look + POLL_MILLISECONDS) continue;
    last_look = elapsed;
    const uint64_t resident = resident_bytes(child->pid);  // It counts what did not come from our malloc too.
    if (!first_resident) first_resident = resident;
    if (passes != report->passes) passes = report->passes, pass_started = elapsed;
    const bool too_long =
        header->milliseconds && elapsed - pass_started > header->milliseconds * CLOCK_FACTOR + 1000;
    if (too_long || resident > first_resident + header->memory_limit) {
      end_child(child, true);
      if (report->ending == FINISHED)
        report->ending = too_long ? OUT_OF_TIME : OUT_OF_MEMORY, report->code = SIGKILL;
      return;
    }
  }
}
