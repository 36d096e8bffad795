"""Where a case's choices come from: Hypothesis draws an outline, and its seed decides the details."""

import math
import random
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np
from hypothesis import strategies as st

from .scope import Scope

T = TypeVar("T")

_STEPS = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 8)
_SIZES = (8, 30, 30, 80, 80, 80, 200, 200, 200, 500, 500, 1500, 5000)
#: Hypothesis reuses literals of up to 50 bytes from imported modules, which would change what a seed gives.
_OUTLINE_BYTES = 51


class Outline(NamedTuple):
    seed: int
    steps: int
    #: Roughly the most elements that an input has.
    size: int
    nodes: int


def outlines(max_nodes: int = 1) -> st.SearchStrategy[Outline]:
    """Outlines that shrink towards one node, one step and few elements.

    They are cut from one string of bytes. Given separate integers, Hypothesis copies one over another, which
    makes a fifth of the examples minimal, and mixes in the literals of whichever modules are imported.
    """
    return st.binary(min_size=_OUTLINE_BYTES, max_size=_OUTLINE_BYTES).map(lambda drawn: outline_from(drawn, max_nodes))


def outline_from(drawn: bytes, max_nodes: int) -> Outline:
    tables = range(1, max_nodes + 1), _STEPS, _SIZES
    nodes, steps, size = (table[byte * len(table) // 256] for table, byte in zip(tables, drawn, strict=False))
    return Outline(int.from_bytes(drawn), steps, size, nodes)


class Dice:
    """Seeded choices. Outlines that differ in any field give unrelated cases, so none is a near copy of another."""

    def __init__(self, seed: object, scope: Scope) -> None:
        self.scope = scope
        self._random = random.Random(str(seed))
        self.arrays = np.random.default_rng(self._random.getrandbits(64))
        self.choice, self.uniform = self._random.choice, self._random.uniform
        self.between, self.sample = self._random.randint, self._random.sample

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def allows(self, feature: str) -> bool:
        return feature not in self.scope.avoid

    def feature(self, feature: str, probability: float) -> bool:
        """A chance that never comes up if the scope avoids `feature`."""
        return self.chance(probability) and self.allows(feature)

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def some(self, **probabilities: float) -> list[str]:
        """Each name with its own chance, as for flags."""
        return [name for name, probability in probabilities.items() if self.chance(probability)]

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def size(self, most: float) -> int:
        """A dimension from 1 to about `most`."""
        most = max(most, 1)
        return self.near_vectors(self.log_uniform(1, most + 1) if self.chance(0.5) else self.uniform(1, most + 1))

    def near_vectors(self, size: float) -> int:
        """`size`, or a neighbour that is a whole number of vectors, one short of it, or one over."""
        if size < 6 or self.chance(0.6):
            return max(int(size), 1)
        width = self.choice([width for width in (4, 8, 16, 32, 64) if width <= 1.4 * size])
        return max(round(size / width), 1) * width + self.pick(-1, 0, 0, 1)

    def divisor(self, number: int) -> int:
        """One of the divisors of `number`; for 0, any small number."""
        small = [factor for factor in range(1, math.isqrt(number or 9) + 1) if number % factor == 0]
        factor = self.choice(small)
        return number // factor if number and self.chance(0.5) else factor
