"""Adding results together: batches into a run, and runs or shards into a report."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TypeVar

from ..core import CELL_DATATYPES
from ..findings import Form, union
from ..judge import Verdict, sum_deviations
from ..ops import OPS
from . import coverage
from .schema import Cell, Results, Suite, Tally

T = TypeVar("T", Cell, Suite)
V = TypeVar("V")

_CELL_ORDER = {cell: place for place, cell in enumerate((op, str(t)) for op in OPS for t in CELL_DATATYPES)}


def merge(parts: Iterable[Results]) -> Results:
    """Gives the sum of `parts`. Their order decides nothing but the order of runs and timings."""
    parts = list(parts)
    deviations = [(subject, found) for subject, found in _by_key(part.deviations for part in parts) if any(found)]
    merged = Results(
        runs=[run for part in parts for run in part.runs],
        cells=_add_up([cell for part in parts for cell in part.cells]),
        suites=_add_up([suite for part in parts for suite in part.suites]),
        forms=union(form for part in parts for form in part.forms),
        timings=[timing for part in parts for timing in part.timings],
        models=[model for part in parts for model in part.models],
        reach=_add_up_counts(part.reach for part in parts),
        fixed=sorted({reason for part in parts for reason in part.fixed}),
        fixes=union(fix for part in parts for fix in part.fixes),
        # The first example of each kind is kept, and which that is must not depend on the order of the parts.
        deviations={subject: sum_deviations(sorted(chain(*found), key=str)) for subject, found in deviations},
        calls={library: _add_up_counts(calls) for library, calls in _by_key(part.calls for part in parts)},
        coverage={library: coverage.union(each) for library, each in _by_key(part.coverage for part in parts)},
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
    shown = (Verdict.PASS, Verdict.SAME, Verdict.REFUSED, Verdict.UNSUPPORTED)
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
        total.changes = dict(Counter(total.changes) + Counter(tally.changes))
        total.timed += tally.timed
        total.worst_error = max(total.worst_error, tally.worst_error)
        total.largest_difference = max(total.largest_difference, tally.largest_difference)
        total.elements += tally.elements
        total.unconstrained += tally.unconstrained
        total.seconds += tally.seconds
        total.reason = min(filter(None, (total.reason, tally.reason)), default="")
    return list(totals.values())


def _by_key(mappings: Iterable[Mapping[str, V]]) -> list[tuple[str, list[V]]]:
    """Gives each key that any of the mappings has, in order, with all its values."""
    values = defaultdict(list)
    for mapping in mappings:
        for key, value in mapping.items():
            values[key].append(value)
    return sorted(values.items())


def _add_up_counts(mappings: Iterable[Mapping[str, int]]) -> dict[str, int]:
    return {key: sum(counts) for key, counts in _by_key(mappings)}
