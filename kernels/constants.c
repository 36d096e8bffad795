// What the planner needs to know about an instruction set.
#include "kernel.h"

CONSTANT(lanes, LANES);
CONSTANT(registers, REGISTERS);
CONSTANT(dot4_offset, DOT4_OFFSET);
