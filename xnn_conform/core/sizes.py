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

#: An operation, and the two registers that it reads. The names are those of `enum xc_operation` in kernels/tape.h.
Instruction = tuple[str, int, int]


class Tape:
    """A record of arithmetic on sizes. Instruction `i` writes register `i`, and none is recorded twice."""

    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self.values: list[int] = []
        self._constants: dict[int, int] = {}
        self._results: dict[Instruction, Size] = {}

    def input(self, position: int, value: int) -> Any:
        """The size at this position among those that the tape is given."""
        return self.write(("input", position, 0), value)

    def settled(self, size: "Size | int") -> Any:
        """Turns a size that is pinned already into a plain number, which is faster to compute with."""
        if (
            isinstance(size, Size)
            and ("require_equal", size.register, self._constants.get(size.value)) in self._results
        ):
            return size.value
        return size

    def register(self, size: "Size | int") -> int:
        if isinstance(size, Size):
            return size.register
        register = self._constants.get(size)
        if register is None:
            register = self._constants[size] = self._append(("constant", 0, 0), size)
        return register

    def write(self, instruction: Instruction, value: int = 0) -> "Size":
        size = self._results.get(instruction)
        if size is None:
            size = self._results[instruction] = Size(self, self._append(instruction, value), value)
        return size

    def _append(self, instruction: Instruction, value: int) -> int:
        self.instructions.append(instruction)
        self.values.append(value)
        return len(self.values) - 1


def _pinning(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """Makes the method, and its reflection, for an operator that a tape cannot repeat."""
    return (lambda size, other: function(int(size), other)), (lambda size, other: function(other, int(size)))


def _arithmetic(name: str, function: Callable[[Any, Any], Any], neutral: int | None = None) -> tuple[Any, Any]:
    """Makes an operator's method and its reflection. `2 * n` and `n * 2` become one size, and so do such sums."""

    def forward(size: "Size", other: Any) -> Any:
        if type(other) is Size:
            return size.tape.write((name, size.register, other.register), function(size.value, other.value))
        if not isinstance(other, int):
            return function(int(size), other)
        if other == neutral:
            return size
        return size.tape.write((name, size.register, size.tape.register(other)), function(size.value, other))

    def reflected(size: "Size", other: Any) -> Any:
        if not isinstance(other, int):
            return function(other, int(size))
        return size.tape.write((name, size.tape.register(other), size.register), function(other, size.value))

    return forward, forward if name in ("add", "multiply") else reflected


def _comparison(function: Callable[[Any, Any], Any]) -> Any:
    def compare(size: "Size", other: Any) -> Any:
        if not isinstance(other, Size | int):
            return function(int(size), other) if isinstance(other, float | np.generic | np.ndarray) else NotImplemented
        a, b, outcome = size.register, size.tape.register(other), function(size.value, untraced(other))
        name, swapped = _CONDITIONS[function][outcome]
        size.tape.write((name, b, a) if swapped else (name, a, b))
        return outcome

    return compare


#: What holds if a comparison is false, and if it is true, and whether that is of the operands in reverse.
_CONDITIONS: dict[Any, tuple[tuple[str, bool], tuple[str, bool]]] = {
    operator.eq: (("require_different", False), ("require_equal", False)),
    operator.ne: (("require_equal", False), ("require_different", False)),
    operator.lt: (("require_at_most", True), ("require_less", False)),
    operator.le: (("require_less", True), ("require_at_most", False)),
    operator.gt: (("require_at_most", False), ("require_less", True)),
    operator.ge: (("require_less", False), ("require_at_most", True)),
}


class Size:
    """An integer on a tape. It is no subclass of `int`, whose value Python and NumPy would read without a trace."""

    __slots__ = ("register", "tape", "value")
    __array_priority__ = 1  # NumPy then leaves mixed arithmetic to this class.

    def __init__(self, tape: Tape, register: int, value: int) -> None:
        self.tape, self.register, self.value = tape, register, value

    __add__, __radd__ = _arithmetic("add", operator.add, neutral=0)
    __sub__, __rsub__ = _arithmetic("subtract", operator.sub, neutral=0)
    __mul__, __rmul__ = _arithmetic("multiply", operator.mul, neutral=1)
    __floordiv__, __rfloordiv__ = _arithmetic("divide", operator.floordiv, neutral=1)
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
        self.tape.write(("require_equal", self.register, self.tape.register(self.value)))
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


def _extreme(name: str, function: Callable[[int, int], int]) -> Callable[[int, int], int]:
    def extreme(a: Any, b: Any) -> Any:
        if not isinstance(a, Size):
            if not isinstance(b, Size):
                return function(a, b)
            a, b = b, a
        if a is b:
            return a
        return a.tape.write((name, a.register, a.tape.register(b)), function(a.value, untraced(b)))

    return extreme


#: `min` and `max` compare, so a tape would fit only sizes for which the same one wins. These fit all.
smaller, larger = _extreme("minimum", min), _extreme("maximum", max)


def if_less(a: int, b: int, then: int, otherwise: int) -> int:
    """`then if a < b else otherwise`, without a condition on the tape."""
    return otherwise + smaller(larger(b - a, 0), 1) * (then - otherwise)
