"""Integers that remember how they were computed, so that the same arithmetic can be done again on other sizes.

A `Size` goes wherever an `int` does. Arithmetic on it is written to its `Tape`. So is the outcome of each comparison,
as a condition: other sizes that meet all the conditions would have taken the same path through the code. Any other
use, such as an index or a division into a float, *pins* it, which is the condition that it keeps its value. So code
that knows nothing of tapes stays right, and at worst its tape fits fewer sizes.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .datatypes import Array

#: The operations, numbered as `enum xc_operation` in kernels/tape.h.
CONSTANT, INPUT, ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, MAXIMUM = range(8)
REQUIRE_EQUAL, REQUIRE_DIFFERENT, REQUIRE_LESS, REQUIRE_AT_MOST = range(8, 12)

#: An operation, and the two registers that it reads.
Instruction = tuple[int, int, int]


class Tape:
    """A record of arithmetic on sizes. Instruction `i` writes register `i`, and none is recorded twice."""

    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self.values: list[int] = []
        #: The same instructions by kind: the register of each constant, the result of each step, and the conditions.
        self.constants = _Constants(self.instructions, self.values)
        self.results: dict[Instruction, Size] = {}
        self.conditions: set[Instruction] = set()

    def input(self, position: int, value: int) -> Any:
        """The size at this position among those that the tape is given."""
        return self.write((INPUT, position, 0), value)

    def settled(self, size: "Size | int") -> Any:
        """Turns a size that is pinned already into a plain number, which is faster to compute with."""
        if isinstance(size, Size) and (REQUIRE_EQUAL, size.register, self.constants.get(size.value)) in self.conditions:
            return size.value
        return size

    def register(self, size: "Size | int") -> int:
        return size.register if isinstance(size, Size) else self.constants[size]

    def write(self, instruction: Instruction, value: int) -> "Size":
        """Adds an instruction that is not among `results` yet."""
        size = self.results[instruction] = Size(self, len(self.values), value)
        self.instructions.append(instruction)
        self.values.append(value)
        return size

    def require(self, condition: Instruction) -> None:
        """Adds a condition that is not among `conditions` yet."""
        self.conditions.add(condition)
        self.instructions.append(condition)
        self.values.append(0)


class _Constants(dict[int, int]):
    """Gives the register of a number, and adds one to the tape's lists if there is none."""

    def __init__(self, instructions: list[Instruction], values: list[int]) -> None:
        self._instructions, self._values = instructions, values

    def __missing__(self, number: int) -> int:
        register = self[number] = len(self._values)
        self._instructions.append((CONSTANT, 0, 0))
        self._values.append(number)
        return register


def _pinning(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """Makes the method, and its reflection, for an operator that a tape cannot repeat."""
    return (lambda size, other: function(int(size), other)), (lambda size, other: function(other, int(size)))


# A plan takes thousands of these steps, so in the usual case they call no other Python function.
def _arithmetic(operation: int, function: Callable[[Any, Any], Any], neutral: int) -> tuple[Any, Any]:
    """Makes an operator's method and its reflection. `2 * n` and `n * 2` become one size, and so do such sums."""

    def forward(size: "Size", other: Any) -> Any:
        tape = size.tape
        if type(other) is Size:
            if other is size and operation == SUBTRACT:
                return 0
            instruction, other = (operation, size.register, other.register), other.value
        elif not isinstance(other, int):
            return function(int(size), other)
        elif other == neutral:
            return size
        elif other == 0 and operation == MULTIPLY:
            return 0
        else:
            instruction = operation, size.register, tape.constants[other]
        result = tape.results.get(instruction)
        return tape.write(instruction, function(size.value, other)) if result is None else result

    def reflected(size: "Size", other: Any) -> Any:
        if not isinstance(other, int):
            return function(other, int(size))
        tape = size.tape
        result = tape.results.get(instruction := (operation, tape.constants[other], size.register))
        return tape.write(instruction, function(other, size.value)) if result is None else result

    return forward, forward if operation in (ADD, MULTIPLY) else reflected


def _comparison(function: Callable[[Any, Any], Any]) -> Any:
    conditions = _CONDITIONS[function]

    def compare(size: "Size", other: Any) -> Any:
        tape = size.tape
        if type(other) is Size:
            register, outcome = other.register, function(size.value, other.value)
            if other is size:
                return outcome
        elif isinstance(other, int):
            register, outcome = tape.constants[other], function(size.value, other)
        else:
            return function(int(size), other) if isinstance(other, float | np.generic | np.ndarray) else NotImplemented
        operation, swapped = conditions[outcome]
        instruction = (operation, register, size.register) if swapped else (operation, size.register, register)
        if instruction not in tape.conditions:
            tape.require(instruction)
        return outcome

    return compare


#: What holds if a comparison is false, and if it is true, and whether that is of the operands in reverse.
_CONDITIONS: dict[Any, tuple[tuple[int, bool], tuple[int, bool]]] = {
    operator.eq: ((REQUIRE_DIFFERENT, False), (REQUIRE_EQUAL, False)),
    operator.ne: ((REQUIRE_EQUAL, False), (REQUIRE_DIFFERENT, False)),
    operator.lt: ((REQUIRE_AT_MOST, True), (REQUIRE_LESS, False)),
    operator.le: ((REQUIRE_LESS, True), (REQUIRE_AT_MOST, False)),
    operator.gt: ((REQUIRE_AT_MOST, False), (REQUIRE_LESS, True)),
    operator.ge: ((REQUIRE_LESS, False), (REQUIRE_AT_MOST, True)),
}


class Size:
    """An integer on a tape. It is no subclass of `int`, whose value Python and NumPy would read without a trace."""

    __slots__ = ("register", "tape", "value")
    __array_priority__ = 1  # NumPy then leaves mixed arithmetic to this class.

    def __init__(self, tape: Tape, register: int, value: int) -> None:
        self.tape, self.register, self.value = tape, register, value

    __add__, __radd__ = _arithmetic(ADD, operator.add, neutral=0)
    __sub__, __rsub__ = _arithmetic(SUBTRACT, operator.sub, neutral=0)
    __mul__, __rmul__ = _arithmetic(MULTIPLY, operator.mul, neutral=1)
    __floordiv__, __rfloordiv__ = _arithmetic(DIVIDE, operator.floordiv, neutral=1)
    __truediv__, __rtruediv__ = _pinning(operator.truediv)
    __pow__, __rpow__ = _pinning(operator.pow)
    __lshift__, __rlshift__ = _pinning(operator.lshift)
    __rshift__, __rrshift__ = _pinning(operator.rshift)
    __and__, __rand__ = _pinning(operator.and_)
    __or__, __ror__ = _pinning(operator.or_)
    __xor__, __rxor__ = _pinning(operator.xor)
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_comparison, _CONDITIONS)

    def __neg__(self) -> Any:
        return 0 - self

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __rmod__(self, other: Any) -> Any:
        return other - other // self * self

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        pin = REQUIRE_EQUAL, self.register, self.tape.constants[self.value]
        if pin not in self.tape.conditions:
            self.tape.require(pin)
        return self.value

    def __hash__(self) -> int:
        return hash(int(self))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(int(self), dtype)

    def bit_length(self) -> int:
        return int(self).bit_length()

    # Messages decide nothing, so they pin nothing.
    def __repr__(self) -> str:
        return repr(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)


def untraced(size: Size | int) -> int:
    """Gives a size's present value without pinning it. Use that only for a choice that is right for every size."""
    return size.value if isinstance(size, Size) else size


def _extreme(operation: int, prefers: Callable[[int, int], bool]) -> Callable[[int, int], int]:
    def extreme(a: Any, b: Any) -> Any:
        if type(a) is not Size:
            if type(b) is not Size:
                return a if prefers(a, b) else b
            a, b = b, a
        if a is b:
            return a
        tape = a.tape
        register, value = (b.register, b.value) if type(b) is Size else (tape.constants[b], b)
        result = tape.results.get(instruction := (operation, a.register, register))
        return tape.write(instruction, a.value if prefers(a.value, value) else value) if result is None else result

    return extreme


#: `min` and `max` compare, so a tape would fit only sizes for which the same one wins. These fit all.
smaller, larger = _extreme(MINIMUM, operator.le), _extreme(MAXIMUM, operator.ge)


def if_less(a: int, b: int, then: int, otherwise: int) -> int:
    """`then if a < b else otherwise`, without a condition on the tape."""
    return otherwise + smaller(larger(b - a, 0), 1) * (then - otherwise)
