// Gives a plan new sizes, by doing again the integer arithmetic that Python did when it made the plan.
// xnn_conform/core/sizes.py records that arithmetic.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum xc_operation {
  XC_TAPE_CONSTANT,  // its register never changes
  XC_TAPE_INPUT,     // `a` is a position in the inputs
  XC_TAPE_ADD,
  XC_TAPE_SUBTRACT,
  XC_TAPE_MULTIPLY,
  XC_TAPE_DIVIDE,  // rounds down, as in Python
  XC_TAPE_MINIMUM,
  XC_TAPE_MAXIMUM,
  XC_TAPE_REQUIRE_EQUAL,
  XC_TAPE_REQUIRE_DIFFERENT,
  XC_TAPE_REQUIRE_LESS,
  XC_TAPE_REQUIRE_AT_MOST,
};

// Instruction i reads the registers `a` and `b`, and writes register i.
struct xc_instruction {
  enum xc_operation operation;
  uint32_t a, b;
};

enum xc_field_type { XC_FIELD_64_BITS, XC_FIELD_32_BITS, XC_FIELD_FLOAT };

// A number in a plan that has the value of a register.
struct xc_field {
  uintptr_t address;
  uint32_t source;
  enum xc_field_type type;
};

// A pointer in a plan that lies as many bytes past one of the bases as a register says.
struct xc_pointer {
  uintptr_t address;
  uint32_t source;
  uint32_t base;
};

struct xc_tape {
  int64_t* registers;
  const struct xc_instruction* instructions;
  size_t instruction_count;
  const struct xc_field* fields;
  size_t field_count;
  const struct xc_pointer* pointers;
  size_t pointer_count;
};

// Sets the registers and the fields. False means that the plan does not fit these inputs: a condition failed,
// or a number overflowed. The plan must then not be bound or run before a call that succeeds.
bool xc_tape_resize(const struct xc_tape* tape, const int64_t* inputs);

// Sets the pointers.
void xc_tape_bind(const struct xc_tape* tape, const uintptr_t* bases);
