"""Adding results together: batches into a run, and runs or shards into a report."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

from ..core import CELL_DATATYPES
from ..findings import Form, union
from ..judge import Deviation, Verdict, sum_deviations
from ..ops import OPS
from . import coverage
from .schema import Cell, Results, Suite, Tally

T = TypeVar("T", Cell, Suite)

_CELL_ORDER = {cell: place for place, cell in enumerate((op, str(t)) for op in OPS for t in CELL_DATATYPES)}


def merge(parts: Iterable[Results]) -> Results:
    """Gives the sum of `parts`. Their order decides nothing but the order of runs and timings."""
    parts = list(parts)
    merged = Results(
        runs=[run for part in parts for run in part.runs],
        cells=_add_up([cell for part in parts for cell in part.cells]),
        suites=_add_up([suite for part in parts for suite in part.suites]),
        forms=union(form for part in parts for form in part.forms),
        timings=[timing for part in parts for timing in part.timings],
        models=[model for part in parts for model in part.models],
        reach=dict(sorted(sum((Counter(part.reach) for part in parts), Counter[str]()).items())),
        fixed=sorted({reason for part in parts for reason in part.fixed}),
        deviations=_add_up_deviations(parts),
        calls=_add_up_calls(parts),
        coverage={
            library: coverage.union(part.coverage[library] for part in parts if library in part.coverage)
            for library in sorted({library for part in parts for library in part.coverage})
        },
        replays=sorted((one for part in parts for one in part.replays), key=lambda one: (one.subject, one.case)),
    )
    merged.cells.sort(key=lambda cell: (cell.subject, _CELL_ORDER.get((cell.op, cell.datatype), len(_CELL_ORDER))))
    merged.suites.sort(key=lambda suite: (suite.subject, suite.name))
    for tally in merged.tallies:
        tally.verdict = _verdict(tally, merged.forms_in(tally))
    return merged


def _verdict(tally: Tally, forms: list[Form]) -> Verdict:
    if tally.counts.get(Verdict.FAIL) or forms:
        return Verdict.KNOWN if forms and all(form.known is not None for form in forms) else Verdict.FAIL
    shown = (Verdict.PASS, Verdict.REFUSED, Verdict.UNSUPPORTED)
    return next((verdict for verdict in shown if tally.counts.get(verdict)), tally.verdict)


def _add_up(tallies: list[T]) -> list[T]:
    totals: dict[tuple[str, str], T] = {}
    for tally in tallies:
        total = totals.get((tally.subject, tally.label))
        if total is None:
            totals[tally.subject, tally.label] = copy.copy(tally)
            continue
        total.examples += tally.examples
        total.wanted = max(total.wanted, tally.wanted)
        total.counts = dict(Counter(total.counts) + Counter(tally.counts))
        total.worst_error = max(total.worst_error, tally.worst_error)
        total.largest_difference = max(total.largest_difference, tally.largest_difference)
        total.elements += tally.elements
        total.unconstrained += tally.unconstrained
        total.seconds += tally.seconds
        total.reason = min(filter(None, (total.reason, tally.reason)), default="")
    return list(totals.values())


def _add_up_calls(parts: list[Results]) -> dict[str, dict[str, int]]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        for library, calls in part.calls.items():
            totals[library].update(calls)  # Unlike adding, this keeps the functions that were never called.
    return {library: dict(sorted(calls.items())) for library, calls in sorted(totals.items())}


def _add_up_deviations(parts: list[Results]) -> dict[str, tuple[Deviation, ...]]:
    by_subject: dict[str, list[Deviation]] = defaultdict(list)
    for part in parts:
        for subject, deviations in part.deviations.items():
            by_subject[subject] += deviations
    # The first example of each kind is kept, and which that is must not depend on the order of the parts.
    return {subject: sum_deviations(sorted(found, key=str)) for subject, found in sorted(by_subject.items()) if found}
