"""Float formats, and which of them a backend may compute a node in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core import Array, Datatype, Node
from ..ops import OPS
from ..runtime import Profile
from .intervals import Interval

#: Those of a float64.
_EXPONENT_BITS = 0x7FF << 52
#: Stands in for infinity, whose spacing must be finite.
_HUGE = 1e300
#: The most roundings that a term of a sum in blocks goes through, apart from those of the float64 total.
_BLOCK_ROUNDINGS = 96


class Format(NamedTuple):
    epsilon: float
    smallest_normal: float
    largest: float

    @property
    def exact_integers(self) -> float:
        """Every integer up to this one is representable."""
        return 2 / self.epsilon

    def spacing(self, numbers: Array) -> Array:
        """The distance between neighbouring floats at each number, as if the exponent had no upper limit."""
        magnitudes = np.minimum(np.maximum(abs(numbers), self.smallest_normal), _HUGE)
        powers_of_two = (magnitudes.view(np.int64) & _EXPONENT_BITS).view(np.float64)
        return np.asarray(powers_of_two * self.epsilon)

    def neighbours(self, interval: Interval) -> Interval:
        """Rounds outwards."""
        below = self.spacing(interval.low)
        above = below if interval.exact else self.spacing(interval.high)
        rounded = Interval(np.floor(interval.low / below) * below, np.ceil(interval.high / above) * above)
        if np.count_nonzero(rounded.low < -self.largest) or np.count_nonzero(rounded.high > self.largest):
            return rounded.map(lambda ends: np.where(abs(ends) > self.largest, ends * np.inf, ends))
        return rounded.map(np.asarray)

    def has_subnormal(self, interval: Interval) -> bool:
        ends = [abs(interval.low)] if interval.exact else [abs(interval.low), abs(interval.high)]
        return any(np.count_nonzero((end > 0) & (end < self.smallest_normal)) for end in ends)

    def flushed(self, interval: Interval) -> Interval:
        """Lets a subnormal stand for zero too."""
        low, high = interval.low, interval.high
        above, below = (low > 0) & (low < self.smallest_normal), (high < 0) & (high > -self.smallest_normal)
        if not np.count_nonzero(above | below):
            return interval
        return Interval(np.where(above, 0.0, low), np.where(below, 0.0, high))


FP32 = Format(2**-23, 2**-126, (2 - 2**-23) * 2**127)
FP16 = Format(2**-10, 2**-14, (2 - 2**-10) * 2**15)
BF16 = Format(2**-7, 2**-126, (2 - 2**-7) * 2**127)
FORMATS = {Datatype.fp32: FP32, Datatype.fp16: FP16, Datatype.bf16: BF16}


@dataclass(frozen=True)
class Precision:
    """How precisely one node must be computed."""

    profile: Profile
    #: Whether fp32 values are, or may be, held in fp16.
    halved: bool
    #: The narrowest format that intermediate results may have, and that sums may have.
    working: Format = FP32
    accumulator: Format = FP32

    @staticmethod
    def of(node: Node, profile: Profile, *, halved: bool) -> "Precision":
        datatype = node.outputs[0].datatype
        if profile.computes_in_fp32 or not datatype.is_float:
            return Precision(profile, halved)
        working = FP16 if halved and datatype is Datatype.fp32 else FORMATS[datatype]
        sums_widely = OPS[node.op].family == "reduction" or node.inputs[0].datatype is Datatype.qdint8
        return Precision(profile, halved, working, FP16 if working is FP16 and not sums_widely else FP32)

    def underflow(self, format: Format) -> float:
        """What one operation may lose near zero: all of a subnormal if it flushes, else its last place."""
        return format.smallest_normal * (format.epsilon if self.profile.keeps_subnormals else 1)

    def after_roundings(self, interval: Interval, count: int) -> Interval:
        """Allows for rounding a product or a quotient `count` times."""
        error = interval.magnitude * _compounded(self.working, count) + self.underflow(self.working)
        return interval.widened(error)

    def sum_roundings(self, count: int) -> int:
        """How many roundings a term may go through, in a sum of `count` that is not a matrix product's."""
        if not self.profile.sums_in_blocks:
            return count
        return min(count, _BLOCK_ROUNDINGS + (count >> 28))  # Two float64 sums, the backend's and the judge's.

    def sum_error(self, size: Array, roundings: int, *, integers: bool = False) -> Array:
        """Bounds the error of a sum in any order, where `size` is the sum of its terms' magnitudes.

        It is infinite where a partial sum can overflow. Small sums of integers have none.
        """
        accumulator = self.accumulator
        error = size * _compounded(accumulator, roundings) + roundings * self.underflow(accumulator)
        if integers:
            error = np.where(size <= accumulator.exact_integers, 0, error)
        return np.where(size + error > accumulator.largest, np.inf, error)


def _compounded(format: Format, roundings: int) -> float:
    """`(1 + u)^n - 1`, for the unit roundoff `u`."""
    return float(np.expm1(roundings * np.log1p(format.epsilon / 2)))
