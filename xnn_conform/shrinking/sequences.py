"""Candidates for a case that fails only after others have run in its process."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..graph import Case
from ..judge import Fault
from .passes import Edit, Pass


def fewer_earlier_cases(case: Case, fault: Fault) -> Iterator[Edit]:
    earlier = case.earlier
    size = len(earlier) // 2
    while size:
        for start in range(0, len(earlier), size):
            yield partial(replace, case, earlier=earlier[:start] + earlier[start + size :])
        size //= 2
    if len(earlier) == 1 and earlier[0].ops != case.ops:
        # If the case that does the damage also suffers from it, no innocent one need be shown.
        yield partial(replace, earlier[0], earlier=earlier, attempts=case.attempts)


def in_earlier_cases(candidates: Pass) -> Pass:
    """The pass that applies `candidates` to each earlier case."""

    def lifted(case: Case, fault: Fault) -> Iterator[Edit]:
        unplaced = replace(fault, step=None, output=None)  # Its step and output are those of the last case.
        for index, earlier in enumerate(case.earlier):
            for edit in candidates(earlier, unplaced):
                yield partial(_with_earlier, case, index, edit)

    return lifted


def _with_earlier(case: Case, index: int, edit: Edit) -> Case | None:
    edited = edit()
    return edited and replace(case, earlier=(*case.earlier[:index], edited, *case.earlier[index + 1 :]))
