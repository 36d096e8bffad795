"""Where a backend departs from IEEE 754 or C's library on an element that the bounds leave open. That is no fault."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from ..core import Array, Datatype
from ..ops import OPS, bounds_of, function_of
from .precision import FORMATS
from .storage import Contents

#: A finite result deviates only if it is this far off, absolutely and relatively. Accuracy is the bounds' business.
_FAR = 1 / 32


class NumberClass(StrEnum):
    nan = auto()
    positive_infinity = auto()
    negative_infinity = auto()
    zero = auto()
    subnormal = auto()
    positive = auto()
    negative = auto()


_CLASSES = list(NumberClass)


@dataclass(frozen=True)
class Deviation:
    op: str
    datatype: Datatype
    operands: tuple[NumberClass, ...]
    got: NumberClass
    expected: NumberClass
    #: How many elements showed it.
    count: int
    #: One of them, as in "exp(nan) gives 0, not nan".
    example: str

    @property
    def key(self) -> tuple[str, Datatype, tuple[NumberClass, ...], NumberClass, NumberClass]:
        """What deviations of one kind have in common."""
        return self.op, self.datatype, self.operands, self.got, self.expected

    def __str__(self) -> str:
        return f"in {self.datatype}, {self.example}"


def sum_deviations(deviations: Iterable[Deviation]) -> tuple[Deviation, ...]:
    """Merges the deviations of each kind into one, with the counts added up and the first example."""
    kinds: dict[object, Deviation] = {}
    for deviation in deviations:
        earlier = kinds.get(deviation.key)
        kinds[deviation.key] = replace(earlier, count=earlier.count + deviation.count) if earlier else deviation
    return tuple(sorted(kinds.values(), key=lambda deviation: deviation.key))


def find_deviations(output: Array, golden: Array, allowed: Contents) -> list[Deviation]:
    """Finds the deviations in an elementwise node's float output, at the elements whose operands are certain."""
    if allowed.origin is None:
        return []
    node, operands = allowed.origin.node, allowed.origin.operands
    datatype = node.outputs[0].datatype
    if not OPS[node.op].is_elementwise or not datatype.is_float:
        return []
    if node.op != "clamp" and bounds_of(node) != (-np.inf, np.inf):  # No standard says what bounds do to NaN.
        return []
    chosen = allowed.stored.is_open
    for operand in operands:
        chosen = chosen & ~operand.is_wide
    arguments = [np.broadcast_to(operand.low, output.shape)[chosen] for operand in operands]
    got, expected = output[chosen].astype(np.float64), golden[chosen].astype(np.float64)
    departs = ~np.isclose(got, expected, _FAR, _FAR, equal_nan=True)
    if node.op in ("maximum", "minimum"):  # IEEE 754 gives NaN, and C's fmax and fmin the other operand.
        departs &= got != np.fmax(*arguments)
    elif function_of(node.op).vanishes_below:
        departs &= arguments[0] != -np.inf
    elif node.op == "modulus":  # For a divisor of 0, golden follows XNNPACK and not C.
        expected = np.where(arguments[1] == 0, np.nan, expected)
        departs = ~np.isclose(got, expected, _FAR, _FAR, equal_nan=True)

    rows = np.stack([*arguments, got, expected], -1)[departs]
    kinds, firsts, counts = np.unique(_classify(rows, datatype), axis=0, return_index=True, return_counts=True)
    deviations = []
    for kind, row, count in zip(kinds, rows[firsts], counts, strict=True):
        *classes, got_class, expected_class = (_CLASSES[index] for index in kind)
        call = f"{node.op}({', '.join(f'{number:g}' for number in row[:-2])})"
        example = f"{call} gives {row[-2]:g}, not {row[-1]:g}"
        deviations.append(Deviation(node.op, datatype, tuple(classes), got_class, expected_class, int(count), example))
    return deviations


def _classify(x: Array, datatype: Datatype) -> Array:
    """Gives the index of each number's class in `NumberClass`."""
    tests = [np.isnan(x), x == np.inf, x == -np.inf, x == 0, abs(x) < FORMATS[datatype].smallest_normal, x > 0, x < 0]
    return np.select(tests, list(range(len(tests))))
