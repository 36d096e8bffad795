"""The greedy search for a smaller case with the same fault."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Protocol

import numpy as np

from ..graph import Case
from ..judge import Fault
from .edits import clone
from .numbers import ordinary_numbers, plainer_arrays, plainer_elements, plainer_quantization
from .passes import Pass
from .sequences import fewer_earlier_cases, in_earlier_cases
from .sharing import fewer_runtimes, less_sharing
from .structure import fewer_nodes, fewer_settings, fewer_steps, plainer_readers, plainer_values
from .tensors import smaller_alone, smaller_everywhere

#: These leave the steps and nodes that the fault needs.
OUTLINE: Sequence[Pass] = (
    fewer_earlier_cases,
    fewer_runtimes,
    less_sharing,
    fewer_steps,
    fewer_nodes,
    plainer_readers,
    in_earlier_cases(fewer_steps),
    in_earlier_cases(fewer_nodes),
)
#: These leave the settings and the kinds of number that it needs, at about the size that it needs.
ESSENTIALS: Sequence[Pass] = (
    fewer_settings,
    plainer_values,
    ordinary_numbers,
    smaller_everywhere,
    plainer_quantization,
    plainer_arrays,
)
#: These make the case easy to read.
POLISH: Sequence[Pass] = (smaller_alone, plainer_elements)


class Oracle(Protocol):
    @property
    def exhausted(self) -> bool:
        """Whether the search has cost all that it may."""

    def accept(self, candidate: Case) -> Fault | None:
        """The candidate's fault, if it is the one sought. The search then goes on from that candidate."""


class Shrinker:
    """Holds the smallest case so far."""

    def __init__(self, case: Case, fault: Fault, oracle: Oracle) -> None:
        self.case = clone(case)
        self.fault = fault
        self._oracle = oracle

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
        position, improved = 0, False
        edits = candidates(self.case, self.fault)
        while not self._oracle.exhausted and (edit := next(edits, None)):
            candidate = edit()
            if candidate and candidate.subgraph.nodes and (fault := self._oracle.accept(candidate)):
                self.case, self.fault, improved = candidate, fault, True
                edits = islice(candidates(candidate, fault), position, None)
            else:
                position += 1
        return improved
