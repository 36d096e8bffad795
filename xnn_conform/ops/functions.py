"""What the table records about an elementwise operator: its formula, its accuracy and its domain."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..core import Array

#: Takes float64 or int64 arrays, then a unary node's parameters by name. It neither rounds nor applies bounds.
Formula = Callable[..., Array]
Range = tuple[float, float]


class Accuracy(NamedTuple):
    """Allows `max(absolute, relative * |y|)`, both in epsilons of the working precision."""

    absolute: float
    relative: float


@dataclass(frozen=True)
class Function:
    """Golden and the judge compute with the formula. `simd` never does, or it would be compared with itself."""

    formula: Formula
    #: Where int32 has another.
    integer_formula: Formula | None = None

    #: For a profile with `tight_functions`. Without one, the result is correctly rounded.
    tight: Accuracy | None = None
    #: For any other: what XNNPACK's test/unary-ops.h allows, plus the half epsilon by which its rounded reference may
    #: be off. A binary operator gets the relative part of test/subgraph/binary.cc:141, with its final rounding.
    #: Without one, the result may be either neighbour of the true value.
    upstream: Accuracy | None = None
    #: Where that differs in the formats of 16 bits, and then where it differs again in fp16.
    upstream_16_bits: Accuracy | None = None
    upstream_fp16: Accuracy | None = None

    #: The operands on which XNNPACK tests it (test/unary-ops.h), if not all. Some are narrower in fp16.
    tested: Range | None = None
    #: For a first operand outside this, a backend that does not define special values may give anything.
    specified: Range = (-math.inf, math.inf)
    #: The first operand at which it turns. On either side it is monotonic in each operand.
    turning_point: float | None = None
    #: Whether every backend must treat infinities and NaN as IEEE 754 does (xnnpack.h:271).
    follows_ieee: bool = False
    #: Whether every backend must get the sign of a zero right.
    signs_zeros: bool = False
    #: Whether it has steps, which turn an operand's slightest error into a whole unit.
    is_stepped: bool = False
    #: Whether it tends to 0 at minus infinity, where the formula gives NaN.
    vanishes_below: bool = False

    @property
    def needs_positive(self) -> bool:
        return self.specified[0] >= 0
