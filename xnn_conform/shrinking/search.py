"""The greedy search for a smaller case with the same fault."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from ..graph import Case
from ..judge import Fault
from .edits import clone
from .numbers import plainer_arrays, plainer_elements, plainer_quantization
from .structure import Edit, fewer_nodes, fewer_settings, fewer_steps, plainer_readers, plainer_values
from .tensors import smaller_alone, smaller_everywhere

Pass = Callable[[Case, Fault], Iterator[Edit]]

_OUTLINE: Sequence[Pass] = (fewer_steps, fewer_nodes, plainer_readers)
_EVERYTHING: Sequence[Pass] = (
    *_OUTLINE,
    fewer_settings,
    plainer_values,
    smaller_everywhere,
    smaller_alone,
    plainer_quantization,
    plainer_arrays,
    plainer_elements,
)


class Shrinker:
    """Holds the smallest case so far. `fault_of` gives a case's fault if it is the one sought, else None."""

    def __init__(self, case: Case, fault: Fault, fault_of: Callable[[Case], Fault | None]) -> None:
        self.case = clone(case)
        self.fault = fault
        self._fault_of = fault_of

    def outline(self, seconds: float) -> None:
        """Drops steps and nodes: cheap, and usually enough to recognize a fault seen before."""
        self._search(_OUTLINE, time.monotonic() + seconds)

    def finish(self, seconds: float) -> None:
        """Shrinks until nothing helps, or the time is up."""
        self._search(_EVERYTHING, time.monotonic() + seconds)

    def _search(self, passes: Sequence[Pass], deadline: float) -> None:
        idle = 0  # Passes run since the case last changed.
        with np.errstate(all="ignore"):
            while True:
                for candidates in passes:
                    idle = 0 if self._run_pass(candidates, deadline) else idle + 1
                    if idle == len(passes):
                        return

    def _run_pass(self, candidates: Pass, deadline: float) -> bool:
        # After a success the list is made anew, and those before it, which failed just now, are skipped.
        position, improved = 0, False
        edits = candidates(self.case, self.fault)
        while (edit := next(edits, None)) and time.monotonic() < deadline:
            candidate = edit()
            if candidate and candidate.subgraph.nodes and (fault := self._fault_of(candidate)):
                self.case, self.fault, improved = candidate, fault, True
                edits = islice(candidates(candidate, fault), position, None)
            else:
                position += 1
        return improved
