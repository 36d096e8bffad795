"""The greedy search for a simpler case with the same fault.

A *pass* lists edits of one kind, the boldest first. The search tries them in turn, and goes on from each candidate that
the oracle accepts. These invariants hold whatever the passes and the oracle do:

- Only a candidate that is simpler than the best so far, by `order.sort_key`, is tried. A key is made of natural
  numbers, so the search ends, and never goes round. A pass need not check that an edit changes anything.
- No candidate is tried twice, however many passes lead to it.
- The best case so far has been accepted, or is the one given, so the search may be stopped at any moment.
- No clock and no chance decide anything: the same answers from the oracle give the same result.

The result is a local minimum. Known failures match by what is left in it, so a change to the passes or to the key
may change what a stored one matches.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice, tee
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..core import Refusal
from ..graph import Case, infer_shapes, validate
from ..judge import Fault
from . import numbers, structure, tensors
from .edits import Pass, clone
from .order import fingerprint, sort_key

T = TypeVar("T")

#: These leave the steps and nodes that the fault needs. Huge sizes go first, as they make every other candidate slow.
OUTLINE: Sequence[Pass] = (
    tensors.smaller_sizes(tensors.HUGE_SIZE),
    structure.fewer_earlier_cases,
    structure.fewer_runtimes,
    structure.less_sharing,
    structure.fewer_steps,
    structure.fewer_nodes,
    structure.plainer_readers,
    structure.in_earlier_cases(structure.fewer_steps),
    structure.in_earlier_cases(structure.fewer_nodes),
)
#: These leave the settings and the kinds of number that it needs, at about the size that it needs.
ESSENTIALS: Sequence[Pass] = (
    structure.fewer_settings,
    structure.plainer_values,
    numbers.ordinary_numbers,
    tensors.smaller_everywhere,
    numbers.plainer_quantization,
    numbers.plainer_arrays,
)
#: These make the case easy to read.
POLISH: Sequence[Pass] = (tensors.smaller_alone, tensors.smaller_sizes(16), numbers.plainer_elements)

#: A candidate may compute this many elements, or else as many as the case that it came from.
_AFFORDABLE = 2**20


class Minimizer(Generic[T]):
    """Holds the simplest thing so far that `shows` something. The parts of a key are compared in turn."""

    def __init__(
        self, first: T, shows: Callable[[T], bool], key: Callable[[T], Iterable[Any]], identify: Callable[[T], Hashable]
    ) -> None:
        self.best, self._shows, self._key, self._identify = first, shows, key, identify
        self._best_key, self._tried = iter(key(first)), set[Hashable]()

    def consider(self, candidate: T) -> bool:
        """Tries a candidate if it is simpler and new. Says whether it has become the best."""
        # Each part of a key is worked out once, and only if the parts before it do not decide.
        (key, new_parts), (self._best_key, old_parts) = tee(self._key(candidate)), tee(self._best_key)
        if not next((new < old for new, old in zip(new_parts, old_parts, strict=True) if new != old), False):
            return False
        if (identity := self._identify(candidate)) in self._tried:
            return False
        self._tried.add(identity)
        if is_better := self._shows(candidate):
            self.best, self._best_key = candidate, key
        return is_better


def shortest_start(items: Sequence[T], shows: Callable[[Sequence[T]], bool]) -> Sequence[T]:
    """Finds, by bisection, the fewest first items that show what all of them show."""
    return items[: 1 + bisect_left(range(len(items) - 1), True, key=lambda last: shows(items[: last + 1]))]


def fewest(items: Sequence[T], shows: Callable[[Sequence[T]], bool], most_singly: int) -> Sequence[T]:
    """Finds the earliest and fewest items that show what all of them show.

    If bisection leaves at most `most_singly`, it also tries without each of those.
    """
    search = Minimizer(items, shows, lambda some: [len(some)], tuple)
    shortest_start(items, search.consider)
    shortest_start(search.best[::-1], lambda end: search.consider(end[::-1]))
    for item in search.best if len(search.best) <= most_singly else ():
        if others := [other for other in search.best if other != item]:
            search.consider(others)
    return search.best


class Oracle(Protocol):
    @property
    def exhausted(self) -> bool:
        """Whether the search has cost all that it may."""

    def accept(self, candidate: Case) -> Fault | None:
        """The candidate's fault, if it is the one sought. The search then goes on from that candidate."""


class Shrinker:
    """Holds the simplest case so far, and its fault."""

    def __init__(self, case: Case, fault: Fault, oracle: Oracle) -> None:
        self.fault, self._oracle = fault, oracle
        self._search = Minimizer(clone(case), self._fails, sort_key, fingerprint)

    @property
    def case(self) -> Case:
        return self._search.best

    def run_once(self, passes: Sequence[Pass]) -> None:
        for candidates in passes:
            self._run_pass(candidates)

    def run(self, passes: Sequence[Pass]) -> None:
        """Shrinks until none of the passes helps."""
        for _ in self.improvements(passes):
            pass

    def improvements(self, passes: Sequence[Pass]) -> Iterator[Case]:
        """As `run`, but gives the case after each pass that changed it, so that the caller can stop early."""
        idle = 0
        for candidates in cycle(passes):
            if self._run_pass(candidates):
                idle = 0
                yield self.case
            elif (idle := idle + 1) == len(passes):
                return

    @np.errstate(all="ignore")
    def _run_pass(self, candidates: Pass) -> bool:
        # After a success the list is made anew, and those before it, which failed just now, are skipped.
        position, start = 0, self.case
        edits = candidates(self.case, self.fault)
        while not self._oracle.exhausted and (edit := next(edits, None)):
            candidate = edit()
            if candidate and candidate.subgraph.nodes and self._search.consider(candidate):
                edits = islice(candidates(self.case, self.fault), position, None)
            else:
                position += 1
        return self.case is not start

    def _fails(self, candidate: Case) -> bool:
        # With a huge padding, say, a smaller stride gives a huge output, which golden would take minutes to compute.
        is_risky = any(size > tensors.HUGE_SIZE for size in tensors.sizes_of(self.case))
        if is_risky and _computed_elements(candidate) > max(_AFFORDABLE, _computed_elements(self.case)):
            return False
        fault = self._oracle.accept(candidate)
        self.fault = fault or self.fault
        return fault is not None


def _computed_elements(case: Case) -> int:
    total = 0
    for step in case.steps:
        with suppress(Refusal):
            validate(case.subgraph)
            total += sum(map(math.prod, infer_shapes(case.subgraph, step.shapes).values()))
    return total
