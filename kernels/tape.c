#include "tape.h"

static bool divide(int64_t a, int64_t b, int64_t* quotient) {
  if (b == 0 || a == INT64_MIN) return false;
  *quotient = a / b - (a % b != 0 && (a < 0) != (b < 0));
  return true;
}

static bool compute(enum xc_operation operation, int64_t a, int64_t b, int64_t* result) {
  switch (operation) {
    case XC_TAPE_ADD:
      return !__builtin_add_overflow(a, b, result);
    case XC_TAPE_SUBTRACT:
      return !__builtin_sub_overflow(a, b, result);
    case XC_TAPE_MULTIPLY:
      return !__builtin_mul_overflow(a, b, result);
    case XC_TAPE_DIVIDE:
      return divide(a, b, result);
    case XC_TAPE_MINIMUM:
      *result = a < b ? a : b;
      return true;
    case XC_TAPE_MAXIMUM:
      *result = a < b ? b : a;
      return true;
    case XC_TAPE_REQUIRE_EQUAL:
      return a == b;
    case XC_TAPE_REQUIRE_DIFFERENT:
      return a != b;
    case XC_TAPE_REQUIRE_LESS:
      return a < b;
    case XC_TAPE_REQUIRE_AT_MOST:
      return a <= b;
    default:
      return true;
  }
}

static bool store(struct xc_field field, int64_t value) {
  switch (field.type) {
    case XC_FIELD_64_BITS:
      *(int64_t*)field.address = value;
      return true;
    case XC_FIELD_32_BITS:
      *(int32_t*)field.address = (int32_t)value;
      return (int32_t)value == value;
    default:
      *(float*)field.address = (float)value;
      return true;
  }
}

bool xc_tape_resize(const struct xc_tape* tape, const int64_t* inputs) {
  int64_t* registers = tape->registers;
  for (size_t i = 0; i < tape->instruction_count; i++) {
    const struct xc_instruction step = tape->instructions[i];
    if (step.operation == XC_TAPE_INPUT) {
      registers[i] = inputs[step.a];
    } else if (!compute(step.operation, registers[step.a], registers[step.b], &registers[i])) {
      return false;
    }
  }
  for (size_t i = 0; i < tape->field_count; i++) {
    if (!store(tape->fields[i], registers[tape->fields[i].source])) return false;
  }
  return true;
}

void xc_tape_bind(const struct xc_tape* tape, const uintptr_t* bases) {
  for (size_t i = 0; i < tape->pointer_count; i++) {
    const struct xc_pointer pointer = tape->pointers[i];
    *(void**)pointer.address = (void*)(bases[pointer.base] + (uintptr_t)tape->registers[pointer.source]);
  }
}
