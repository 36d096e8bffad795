"""The decisions that generators make, on top of any source.

Shrinking relies on two habits of the callers. The first option, or a chance that does not come up, is the simplest.
And what is drawn for one thing is drawn next to it, in a number of draws that depends little on other things.
Above all, a simpler case must not take more draws, which Hypothesis counts as worse: write `chance(p) and size == 1`.
"""

import hashlib
import itertools
import math
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..core import Array
from .scope import Scope
from .sources import LEVELS, MOST_TRIES, DecisionSource, Seeded

T = TypeVar("T")

_VECTOR_WIDTHS = (4, 8, 16, 32, 64)
#: A hash gives this many random bytes in less time than it takes to seed NumPy's generator.
_MOST_HASHED_BYTES = 4096


class Choices:
    def __init__(self, source: DecisionSource, scope: Scope) -> None:
        self.source, self.scope = source, scope
        self.fraction = source.fraction
        self._hashes = 0

    def group(self, make: Callable[[], T]) -> T:
        """Marks the decisions of `make` as belonging together."""
        made = self.source.group(lambda: [make()])
        assert made is not None
        return made[0]

    def repeat(self, probability: float, add: Callable[[], bool]) -> None:
        """Calls `add`, and again with this probability each time, for as long as it says that there is room."""

        def one_more(*, required: bool = False) -> bool:
            return (self.chance(probability) or required) and add()

        going_on = self.group(lambda: one_more(required=True))
        while going_on:
            going_on = self.group(one_more)

    def first_fit(self, make: Callable[["Choices"], T | None]) -> T:
        """Tries until `make` gives something. Later tries come from streams, as a source may repeat itself for ever."""
        result = self.source.group(lambda: make(self), MOST_TRIES)
        numbers = itertools.count()
        while result is None:
            result = make(self.stream(next(numbers)))
        return result

    def details(self) -> "Choices":
        """A stream for minor decisions, such as those about bulk data, which together cost one draw."""
        return self.stream(int(self.fraction() * 2**48))

    def stream(self, number: int) -> "Choices":
        return Choices(Seeded(self.source.data_seed << 48 | number), self.scope)

    @cached_property
    def arrays(self) -> np.random.Generator:
        """For bulk data. Use that of a `details` stream, so that one tensor's size does not change another's data."""
        return np.random.Generator(np.random.SFC64(self.source.data_seed))

    def integers(self, count: int, dtype: np.dtype[Any]) -> Array:
        """Bulk data too: any integers of this type, read-only. They are raw bits, which are much faster to come by."""
        size = count * dtype.itemsize
        if size > _MOST_HASHED_BYTES:
            return np.frombuffer(self.arrays.bit_generator.random_raw(size // 8 + 1).data, dtype, count)
        self._hashes += 1
        return np.frombuffer(hashlib.shake_128(b"%x %x" % (self.source.data_seed, self._hashes)).digest(size), dtype)

    def chance(self, probability: float) -> bool:
        return self.fraction() >= 1 - probability

    def allows(self, feature: str) -> bool:
        return feature not in self.scope.avoid

    def feature(self, feature: str, probability: float) -> bool:
        """A chance that never comes up if the scope avoids `feature`."""
        return self.chance(probability) and feature not in self.scope.avoid

    def between(self, least: int, greatest: int) -> int:
        count = greatest - least + 1
        return least + int(self.fraction(count) * count)

    def choice(self, options: Sequence[T]) -> T:
        return options[int(self.fraction(len(options)) * len(options))]

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def weighted(self, weights: Mapping[T, float]) -> T:
        bounds = list(itertools.accumulate(weights.values()))
        fraction = self.fraction(LEVELS if len(bounds) <= 16 else LEVELS**2)
        return list(weights)[bisect(bounds, fraction * bounds[-1])]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        left = list(options)
        return [left.pop(self.between(0, len(left) - 1)) for _ in range(count)]

    def some(self, **probabilities: float) -> list[str]:
        """Each name with its own chance, as for flags."""
        return [name for name, probability in probabilities.items() if self.chance(probability)]

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.fraction()

    def log_uniform(self, low: float, high: float) -> float:
        return low * math.pow(high / low, self.fraction())

    def along(self, curve: Mapping[float, float]) -> float:
        """A point on straight lines through `curve`, which maps fractions from 0 to 1, in order, to numbers."""
        fraction, corners = self.fraction(), list(curve)
        after = bisect(corners, fraction)
        left, right = corners[after - 1], corners[after]
        return curve[left] + (curve[right] - curve[left]) * (fraction - left) / (right - left)

    def size(self, most: float) -> int:
        """A dimension from 1 to about `most`."""
        return self.near_vectors(math.pow(max(most, 1) + 1, self.fraction() ** 0.7))

    def near_vectors(self, size: float) -> int:
        """`size`, or a neighbour that is a whole number of vectors, one short of it, or one over."""
        option = self.between(-30, 19)
        if size < 6 or option < 0:
            return max(int(size), 1)
        widths = [width for width in _VECTOR_WIDTHS if width <= 1.4 * size]
        width = widths[option // 4 % len(widths)]
        return max(round(size / width), 1) * width + (-1, 0, 0, 1)[option % 4]

    def divisor(self, number: int) -> int:
        """One of the divisors of `number`; for 0, any small number."""
        small = [factor for factor in range(1, math.isqrt(number or 9) + 1) if number % factor == 0]
        return self.choice(small + [number // factor for factor in reversed(small) if number])
