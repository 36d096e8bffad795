"""Arrays of closed intervals, in float64."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..core import Array, Shape


@dataclass(slots=True)
class Interval:
    """Each element lies from `low` to `high`.

    NaN at both ends means that it must be NaN. From -inf to inf it is *open*: anything, NaN included.
    A zero may have either sign, unless the whole array is `exact`.
    """

    low: Array
    high: Array

    @staticmethod
    def point(numbers: Array | float) -> "Interval":
        array = np.asarray(numbers, np.float64)
        return Interval(array, array)

    @staticmethod
    def anything(shape: Shape) -> "Interval":
        return Interval(np.full(shape, -np.inf), np.full(shape, np.inf))

    @staticmethod
    def spanning(samples: Iterable[Array]) -> "Interval":
        """The least interval that holds every sample. It is open where only some of them are NaN."""
        arrays = list(samples)
        if len(arrays) == 1:
            return Interval.point(arrays[0])
        spanned = Interval(reduce(np.minimum, arrays), reduce(np.maximum, arrays))
        any_nan = np.isnan(spanned.low)
        return spanned.opened(any_nan & ~np.isnan(reduce(np.fmin, arrays))) if np.count_nonzero(any_nan) else spanned

    @property
    def exact(self) -> bool:
        return self.low is self.high

    @property
    def shape(self) -> Shape:
        return self.low.shape

    @property
    def is_open(self) -> Array:
        return np.asarray((self.low == -np.inf) & (self.high == np.inf))

    @property
    def is_wide(self) -> Array:
        """Where more than one number is allowed."""
        return np.asarray(self.low < self.high)

    @property
    def is_finite(self) -> Array:
        return np.asarray(np.isfinite(self.low if self.exact else self.high - self.low))

    @property
    def magnitude(self) -> Array:
        return np.asarray(abs(self.low) if self.exact else np.maximum(abs(self.low), abs(self.high)))

    @property
    def middle(self) -> Array:
        return self.low if self.exact else np.asarray((self.low + self.high) / 2)

    def ends(self) -> list[Array]:
        """The numbers at which a monotonic function takes its extremes. Of a zero, both signs are tried."""
        return [self.low] if self.exact else [-(0.0 - self.low), self.high + 0.0]

    def holds(self, number: float) -> Array:
        return np.asarray((self.low <= number) & (number <= self.high))

    def map(self, function: Callable[[Array], Array]) -> "Interval":
        """Applies a function that never decreases, or one that only moves elements."""
        if self.exact:
            return Interval.point(function(self.low))
        return Interval(np.asarray(function(self.low), np.float64), np.asarray(function(self.high), np.float64))

    def clipped(self, least: float, greatest: float) -> "Interval":
        """Clips both ends. An open element stays open, since it may be NaN."""
        clipped = self.map(lambda ends: np.minimum(np.maximum(ends, least), greatest))
        return clipped if self.exact else clipped.opened(self.is_open)

    def hull(self, other: "Interval") -> "Interval":
        return Interval.spanning(end for x in (self, other) for end in ([x.low] if x.exact else [x.low, x.high]))

    def widened(self, error: Array | float) -> "Interval":
        """Moves each finite end outwards by `error`. An infinite error opens a finite element."""
        low, high = self.low, self.high
        if np.isfinite(error).all():
            return Interval(np.asarray(low - error), np.asarray(high + error))
        return Interval(np.where(np.isfinite(low), low - error, low), np.where(np.isfinite(high), high + error, high))

    def where(self, condition: Array, other: "Interval") -> "Interval":
        """Takes the elements of `other` where the condition holds."""
        if not np.count_nonzero(condition):  # On small arrays, that is four times as fast as `any`.
            return self
        return Interval(np.where(condition, other.low, self.low), np.where(condition, other.high, self.high))

    def opened(self, condition: Array) -> "Interval":
        return self.where(condition, _OPEN)

    def finite_part(self) -> "Interval":
        """Puts 0 in place of each element that is not finite."""
        return self.where(~self.is_finite, _ZERO)


_OPEN = Interval.anything(())
_ZERO = Interval.point(np.zeros(()))
