"""Where a generator's decisions come from: a seeded stream, or Hypothesis."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from hypothesis import strategies as st

T = TypeVar("T")

#: Hypothesis mixes the literals of imported modules into its draws, but none below 100. Keeping to those makes a
#: seed give the same cases in any process.
LEVELS = 99
#: As often as Hypothesis tries to satisfy a filter.
MOST_TRIES = 3


class Turn(NamedTuple):
    """A case's place in a schedule, which gives each kind of size and each call pattern its turn."""

    #: Shared by the cases of one schedule.
    seed: int
    number: int


class DecisionSource(ABC):
    """A supply of decisions. Each is a fraction, and a smaller one gives a simpler case."""

    #: Seeds the bulk data, such as the elements of tensors.
    data_seed: int
    #: None leaves the sizes and call patterns to the draws.
    turn: Turn | None = None

    @abstractmethod
    def fraction(self, levels: int = LEVELS) -> float:
        """A uniform number from 0 up to 1. The caller tells at most `levels` equal ranges of it apart."""

    @abstractmethod
    def group(self, make: Callable[[], T | None], tries: int = 1) -> T | None:
        """The first result of `make` that is not None. Its decisions are shrunk as one."""


class Seeded(DecisionSource):
    """A pseudo-random stream: the fastest source."""

    def __init__(self, seed: int, turn: Turn | None = None) -> None:
        self.data_seed, self.turn = seed + (turn.number if turn else 0), turn
        self._random = random.Random(seed).random

    def fraction(self, levels: int = LEVELS) -> float:
        return self._random()

    def group(self, make: Callable[[], T | None], tries: int = 1) -> T | None:
        for _ in range(tries):
            if (result := make()) is not None:
                return result
        return None


#: Hypothesis takes a small integer that counts from 0 for a `one_of`, and redraws all that follows it several times,
#: before it has deleted anything. In a graph that is most of its work, so these count from 1.
_UP_TO = {count: st.integers(1, count) for count in range(1, LEVELS + 1)}


class Drawn(DecisionSource):
    """Hypothesis's own draws, one a decision, so that its shrinker can simplify each by itself."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw
        #: What the groups that are open are to make, innermost last.
        self._open: list[Callable[[], tuple[Any, bool]]] = []
        # As a filter, a failed try is marked as such, and the shrinker deletes it before anything else.
        self._group = _in_a_span(self._try).filter(_is_final)
        self.data_seed = int(self.fraction(LEVELS**2) * LEVELS**2)

    def _try(self, draw: st.DrawFn) -> tuple[Any, bool]:
        self._draw = draw
        return self._open[-1]()

    def fraction(self, levels: int = LEVELS) -> float:
        if levels > LEVELS:
            return (self._draw(_UP_TO[LEVELS]) - 1 + self.fraction()) / LEVELS
        return (self._draw(_UP_TO[levels]) - 0.5) / levels

    def group(self, make: Callable[[], T | None], tries: int = 1) -> T | None:
        assert tries <= MOST_TRIES
        left = iter(range(tries - 1, -1, -1))

        def one_try() -> tuple[T | None, bool]:
            result = make()
            return result, result is not None or not next(left)

        self._open.append(one_try)
        try:
            result: T | None = self._draw(self._group)[0]
        finally:
            self._open.pop()
        return result


@st.composite
def _in_a_span(draw: st.DrawFn, make: Callable[[st.DrawFn], T]) -> T:
    """Calls `make` so that Hypothesis takes whatever it draws as one unit."""
    return make(draw)


def _is_final(tried: tuple[Any, bool]) -> bool:
    return tried[1]


def strategy_of(generate: Callable[[DecisionSource], T]) -> st.SearchStrategy[T]:
    @st.composite
    def cases(draw: st.DrawFn) -> T:
        return generate(Drawn(draw))

    return cases()
