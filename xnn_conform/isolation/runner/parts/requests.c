// Each request gets one answer, in order. The host may send many before it reads any.

enum request { DESCRIBE, OPEN, LOOK_UP, MODULES, READ_FILE, POINTS, RUN, RENEW, PROVIDE };

// It goes before each request and answer. The checksums are CRC-32, of the body and of the fields before.
struct frame {
  uint64_t size, request;
  uint32_t body_checksum, checksum;
};

static uint32_t checksum(uint32_t so_far, const void* data, size_t size) {
  static uint32_t tables[8][256];  // For a byte that has 0 to 7 more behind it.
  for (uint32_t byte = 0; !tables[7][255]; byte++) {
    uint32_t entry = byte;
    for (int bit = 0; bit < 64; bit++)
      tables[bit / 8][byte] = entry = (entry >> 1) ^ (entry & 1 ? 0xEDB88320 : 0);
  }
  uint32_t sum = ~so_far;
  const unsigned char* bytes = data;
  for (; size >= 8; size -= 8, bytes += 8) {
    sum = tables[7][(sum ^ bytes[0]) & 0xFF] ^ tables[6][(sum >> 8 ^ bytes[1]) & 0xFF] ^
          tables[5][(sum >> 16 ^ bytes[2]) & 0xFF] ^ tables[4][sum >> 24 ^ bytes[3]] ^ tables[3][bytes[4]] ^
          tables[2][bytes[5]] ^ tables[1][bytes[6]] ^ tables[0][bytes[7]];
  }
  for (size_t i = 0; i < size; i++)
    sum = tables[0][(sum ^ bytes[i]) & 0xFF] ^ (sum >> 8);
  return ~sum;
}

// Gives false when the host has no more.
static bool receive(struct frame* frame) {
  if (!read_all(host_in, frame, sizeof(*frame))) return false;
  if (frame->checksum != checksum(0, frame, sizeof(*frame) - sizeof(uint32_t)))
    quit("there is noise on stdin");
  request.size = 0;
  char* body = make_room(&request, frame->size);
  if (!read_all(host_in, body, frame->size)) quit("stdin ends within a request");
  if (frame->body_checksum != checksum(0, body, frame->size)) quit("there is noise on stdin");
  body[request.size = frame->size] = 0;  // Ends a name. `make_room` leaves a byte to spare.
  return true;
}

static void reply(uint64_t kind) {
  struct frame frame = {answer.size, kind, checksum(0, answer.data, answer.size), 0};
  frame.checksum = checksum(0, &frame, sizeof(frame) - sizeof(uint32_t));
  if (!write_all(host_out, &frame, sizeof(frame)) || !write_all(host_out, answer.data, answer.size)) {
    quit("the host has gone");
  }
}

// The answer is the program's records, the child's last words if it ended, their size, and the report.
static void runner_run(struct child* shared) {
  const struct header header = header_of(request.data, request.size);
  struct child own = {0};
  *report = (struct report){0};
  child_log.size = 0;
  if (header.place == IN_RUNNER) {
    runner_run_program(request.data, request.size);
  } else {
    run_in(header.place == IN_NEW_CHILD ? &own : shared, &header);
    end_child(&own, true);
  }
  if (report->ending == FINISHED) child_log.size = 0;
  const struct report copy = *report;
  append(&answer, child_log.data, child_log.size);
  append_number(&answer, child_log.size);
  append(&answer, &copy, sizeof(copy));
}

static void runner_answer(uint64_t kind) {
  static struct child shared;
  switch (kind) {
    case DESCRIBE:
      append_number(&answer, sizeof(size_t));
      append_number(&answer, RUNNER_LINKED);
      append_number(&answer, (uintptr_t)runner_copy);
      append_number(&answer, count_cores());
      append_processor();
      append(&answer, MACHINE, strlen(MACHINE));
      return;
    case OPEN:
    case PROVIDE: {
      const char* error = kind == OPEN ? open_library(request.data) : provide(request.data, request.size);
      append(&answer, error, strlen(error));
      return;
    }
    case LOOK_UP:  // Names, each ended by a zero.
      for (const char* name = request.data; name < request.data + request.size; name += strlen(name) + 1) {
        append_number(&answer, address_of(name));
      }
      return;
    case MODULES:
      dl_iterate_phdr(append_module, NULL);
      return;
    case READ_FILE: {  // The host hashes the library, and finds the names of its functions.
      const int file = open(request.data, O_RDONLY);
      while (append_from(&answer, file) > 0)
        continue;
      close(file);
      return;
    }
    case POINTS:  // The address of each, or 0 where there is no table.
      for (const struct region* region = regions; region < regions + region_count; region++) {
        for (size_t i = 0; i < region->count; i++)
          append_number(&answer, region->table ? region->table[2 * i] : 0);
      }
      return;
    case RUN:
      runner_run(&shared);
      return;
    case RENEW:
      end_child(&shared, true);
      return;
  }
  quit("the request is unknown");
}
