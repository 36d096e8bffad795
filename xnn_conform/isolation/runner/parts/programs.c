// A program is a header, 64-bit words of code, and memory: the data that its calls read and write. Its code
// is divided into stages, which are numbered from 1, and a call that is refused ends its stage. Its answer is
// a list of records, each a tag of the host's choosing with the stage's number, a size, and that many bytes.

struct header {
  uint64_t place;  // Where it runs: an `enum place`.
  uint64_t milliseconds, memory_limit, threads, heap_mode;
  uint64_t is_thorough;     // Whether it has more passes than one.
  uint64_t variable_bytes;  // Its memory starts with these, and each pass clears them.
  uint64_t code_words;
};

// The operands of each are listed where `runner_operate` carries it out.
// clang-format off
enum operation { STAGE, CALL, REPEAT, COPY, SEND, CLOCK, MEASURE, BUFFER, FILL, CHECK, COVERAGE };
// clang-format on
enum argument { NUMBER, FLOAT, ADDRESS, STORED_ID, STORED_WORD, THREAD_COUNT };
enum { MOST_WORDS = 26, MOST_FLOATS = 4, MOST_DIMENSIONS = 64 };

struct program {
  const uint64_t* code;
  uint64_t code_words, next;
  char* memory;
  uint64_t memory_size;
  uint64_t stage_end;
};

static struct bytes stages_made;  // For each stage so far, whether it counts as made. Number 0 always does.

static struct bytes answer;
static int answer_file = -1;  // In a child, where the answer goes as it is made.
static uint64_t answer_sent;

static void flush_answer(void) {
  if (answer_file < 0) return;
  if (!write_all(answer_file, answer.data, answer.size)) _exit(0);
  answer_sent += answer.size, answer.size = 0;
}

static void record(uint64_t tag, const void* data, size_t size) {
  append_number(&answer, report->stage << 32 | tag);
  append_number(&answer, size);
  append(&answer, data, size);
}

static void record_once(uint64_t tag, const void* data, size_t size) {
  if (!report->passes) record(tag, data, size);
}

static uint64_t mode_changed_in;  // The first stage that left the floating-point mode changed, or 0.
static uint64_t coverage_tag;     // 0 unless the program has asked for its coverage.

// Comes last in a program's answer, even if the program crashes.
static void send_coverage(void) {
  const uint64_t tag = coverage_tag;
  if (!tag) return;
  coverage_tag = 0;
  take_coverage();
  record(tag, reached.data, reached.size);
  if (report->ending != FINISHED) flush_answer();
}

static uint64_t next_word(struct program* program) {
  if (program->next >= program->code_words) quit("a program ends within an operation");
  return program->code[program->next++];
}

// The next word is an offset into the program's memory, where `size` bytes must lie.
static char* next_place(struct program* program, uint64_t size) {
  const uint64_t offset = next_word(program);
  if (offset > program->memory_size || size > program->memory_size - offset)
    quit("a program points outside its memory");
  return program->memory + offset;
}

static uintptr_t next_argument(struct program* program, uint64_t kind) {
  int32_t id;  // Signed, since riscv64 passes every 32-bit integer so.
  uintptr_t word;
  if (kind == NUMBER || kind == FLOAT) return next_word(program);
  if (kind == THREAD_COUNT)  // Threads that spin cost far more than a case, so later passes have only two.
    return word = next_word(program), report->passes ? 2 : word;
  if (kind == ADDRESS) return (uintptr_t)next_place(program, 0);
  if (kind == STORED_ID) return memcpy(&id, next_place(program, sizeof(id)), sizeof(id)), id;
  if (kind == STORED_WORD) return memcpy(&word, next_place(program, sizeof(word)), sizeof(word)), word;
  quit("a program has an unknown kind of argument");
}

static struct buffer* next_buffer(struct program* program, bool must_exist) {
  const uint64_t index = next_word(program);
  if (index >= MOST_BUFFERS) stop(OWN_LIMIT, ENOMEM);
  if (must_exist && buffers[index][0].pass != passes_run)
    quit("a program uses a buffer that it did not make");
  if (index >= buffer_count) buffer_count = index + 1;
  return buffers[index];
}

#ifndef RUNNER_FUZZING
// Calls a function of any type that XNNPACK has. In the conventions named at the top, an integer or a pointer
// takes one register or one word of the stack, and a function ignores the arguments that it does not have.
#ifdef __clang__
__attribute__((no_sanitize("function", "cfi")))
#endif
__attribute__((noinline)) static uintptr_t runner_call(uintptr_t function, const uintptr_t* w,
                                                       const float* f) {
  typedef uintptr_t W;
  typedef W any_function(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, float,
                         float, float, float);
  return ((any_function*)function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                                   w[12], w[13], w[14], w[15], w[16], w[17], w[18], w[19], w[20], w[21],
                                   w[22], w[23], w[24], w[25], f[0], f[1], f[2], f[3]);
}
#endif

// STAGE after, unless or 0, the length of its code. The host's operations.py says when a stage is left out.
static void begin_stage(struct program* program) {
  const uint64_t after = next_word(program), unless = next_word(program), length = next_word(program);
  if (after >= stages_made.size || unless >= stages_made.size || length > program->code_words - program->next)
    quit("a program has an impossible stage");
  const char is_made = stages_made.data[after];
  program->stage_end = program->next + length;
  if (!is_made || (unless && stages_made.data[unless])) {
    program->next = program->stage_end;
  } else {
    if (checks_heap()) check_heap();
    report->stage = stages_made.size;
  }
  append(&stages_made, &is_made, 1);
}

// CALL function, where its result goes, a tag if that is a status or else 0, count, and that many arguments.
static void runner_make_call(struct program* program) {
  const uintptr_t function = next_word(program);
  char* result_place = next_place(program, sizeof(uintptr_t));
  const uint64_t tag = next_word(program);
  uintptr_t words[MOST_WORDS] = {0};
  float floats[MOST_FLOATS] = {0};
  size_t word_count = 0, float_count = 0;
  for (uint64_t left = next_word(program); left; left--) {
    const uint64_t kind = next_word(program);
    const uintptr_t argument = next_argument(program, kind);
    const bool is_float = kind == FLOAT && FLOAT_REGISTERS;
    if (is_float ? float_count == MOST_FLOATS : word_count == MOST_WORDS)
      quit("a call has too many arguments");
    if (is_float) {
      memcpy(&floats[float_count++], &argument, sizeof(float));
    } else {
      words[word_count++] = argument;
    }
  }
  const uintptr_t result = runner_call(function, words, floats);
  if (!mode_changed_in && float_mode(0)) mode_changed_in = report->stage;
  memcpy(result_place, &result, sizeof(result));
  if (tag && (int32_t)result != 0) {
    record_once(tag, &result, sizeof(int32_t));
    flush_answer();
    stages_made.data[report->stage] = false;
    program->next = program->stage_end >= program->next ? program->stage_end : program->code_words;
  }
}

// MEASURE tag, shape, bytes an element, most bytes, where the size goes. A shape is a rank and then
// dimensions, as the library reported them, so they may be nonsense.
static void measure(struct program* program) {
  size_t shape[1 + MOST_DIMENSIONS];
  report->tag = next_word(program);
  memcpy(shape, next_place(program, sizeof(shape)), sizeof(shape));
  const size_t rank = shape[0] < MOST_DIMENSIONS ? shape[0] : MOST_DIMENSIONS;
  uint64_t size = next_word(program);
  double extent = size;  // Counts an empty dimension as 1.
  for (size_t axis = 1; axis <= rank; axis++)
    size *= shape[axis], extent *= shape[axis] ? shape[axis] : 1;
  const bool is_too_large = extent > (double)next_word(program) || rank > MOST_DIMENSIONS / 2;
  (is_too_large ? record : record_once)(report->tag, shape + 1, rank * sizeof(size_t));
  if (is_too_large) flush_answer(), stop(CHECK_FAILED, TOO_LARGE);
  if (size > SIZE_MAX / 2) stop(OWN_LIMIT, ENOMEM);
  memcpy(next_place(program, sizeof(size_t)), &(size_t){size}, sizeof(size_t));
}

static void runner_operate(struct program* program, uint64_t started) {
  switch (next_word(program)) {
    case STAGE:
      begin_stage(program);
      return;
    case CALL:
      runner_make_call(program);
      return;
    case REPEAT: {  // target, nanoseconds. It jumps until the program has run for that long.
      const uint64_t target = next_word(program), duration = next_word(program);
      if (nanoseconds(CLOCK_MONOTONIC) - started < duration) program->next = target;
      return;
    }
    case COPY: {  // size, to, from
      const uint64_t size = next_word(program);
      char* to = next_place(program, size);
      memmove(to, next_place(program, size), size);
      return;
    }
    case SEND: {  // tag, size, from. The answer so far is then safe from a crash.
      const uint64_t tag = next_word(program), size = next_word(program);
      record_once(tag, next_place(program, size), size);
      flush_answer();
      return;
    }
    case CLOCK: {  // tag, a clockid_t
      const uint64_t tag = next_word(program);
      const uint64_t now = nanoseconds((clockid_t)next_word(program));
      record(tag, &now, sizeof(now));
      return;
    }
    case MEASURE:
      measure(program);
      return;
    case BUFFER: {  // buffer, tag, role, size as an argument, poison, alignment, remainder, place for address
      struct buffer* pair = next_buffer(program, false);
      const uint64_t tag = next_word(program), role = next_word(program);
      const uint64_t size = next_argument(program, next_word(program)), poison = next_word(program);
      const uint64_t alignment = next_word(program), remainder = next_word(program);
      if (alignment > MARGIN || remainder >= alignment) quit("a program asks for an impossible alignment");
      const char* data = new_buffer(pair, tag, role, size, poison & 0xFF, alignment, remainder);
      memcpy(next_place(program, sizeof(data)), &data, sizeof(data));
      return;
    }
    case FILL: {  // buffer, size, from, the size of the last element, how often to repeat that
      struct buffer* buffer = next_buffer(program, true);
      const uint64_t size = next_word(program);
      const char* from = next_place(program, size);
      const uint64_t width = next_word(program), repeats = next_word(program);
      if (size > buffer->size || width > size || (width && repeats > (buffer->size - size) / width))
        quit("a program overfills a buffer");
      fill_buffer(buffer, from, size, width, repeats);
      return;
    }
    case CHECK: {  // buffer, and for an input what it must hold. An output is sent.
      const struct buffer* buffer = next_buffer(program, true);
      const bool is_output = buffer->role == OUTPUT;
      check_buffer(buffer, is_output ? NULL : next_place(program, buffer->size));
      if (is_output) record_once(buffer->tag, buffer->data, buffer->size);
      return;
    }
    case COVERAGE: {  // tag
      coverage_tag = next_word(program);
      return;
    }
  }
  quit("a program has an unknown operation");
}

static struct header header_of(const char* request, size_t size) {
  struct header header;
  if (size < sizeof(header)) quit("a program has no header");
  memcpy(&header, request, sizeof(header));
  if (header.code_words > (size - sizeof(header)) / sizeof(uint64_t))
    quit("a program is shorter than its code");
  return header;
}
