"""Adding results together: batches into a run, and runs or shards into a report."""

import copy
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar, get_args

from ..core import CELL_DATATYPES
from ..judge import Verdict
from ..ops import OPS
from ..triage.causes import Effect
from ..triage.findings import Finding
from .schema import Cell, Results, Suite, Tally

T = TypeVar("T", Cell, Suite)

_CELL_ORDER = {cell: place for place, cell in enumerate((op, str(t)) for op in OPS for t in CELL_DATATYPES)}


def merge(parts: Iterable[Results]) -> Results:
    """The sum of `parts`, with one finding a cause. Their order decides nothing but the order of runs and timings."""
    parts = list(parts)
    findings, renamed = _group([finding for part in parts for finding in part.findings])
    merged = Results(
        runs=[run for part in parts for run in part.runs],
        cells=_add_up([cell for part in parts for cell in part.cells]),
        suites=_add_up([suite for part in parts for suite in part.suites]),
        findings=findings,
        timings=[timing for part in parts for timing in part.timings],
        reach=dict(sorted(sum((Counter(part.reach) for part in parts), Counter[str]()).items())),
        fixed=sorted({reason for part in parts for reason in part.fixed}),
    )
    merged.cells.sort(key=lambda cell: (cell.subject, _CELL_ORDER.get((cell.op, cell.datatype), len(_CELL_ORDER))))
    merged.suites.sort(key=lambda suite: (suite.subject, suite.name))
    new = {finding.id for finding in merged.new_findings}
    for tally in merged.tallies:
        tally.findings = sorted({renamed.get(name, name) for name in tally.findings})
        tally.verdict = _verdict(tally, new)
    return merged


def _verdict(tally: Tally, new_findings: set[str]) -> Verdict:
    if tally.counts.get(Verdict.FAIL):
        return Verdict.KNOWN if tally.findings and new_findings.isdisjoint(tally.findings) else Verdict.FAIL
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
        total.counts = dict(Counter(total.counts) + Counter(tally.counts))
        total.worst_error = max(total.worst_error, tally.worst_error)
        total.largest_difference = max(total.largest_difference, tally.largest_difference)
        total.elements += tally.elements
        total.unconstrained += tally.unconstrained
        total.seconds += tally.seconds
        total.reason = min(filter(None, (total.reason, tally.reason)), default="")
        total.findings = total.findings + tally.findings
    return list(totals.values())


def _group(findings: list[Finding]) -> tuple[list[Finding], dict[str, str]]:
    """Folds each finding into the most general one that covers it. Also gives the new id of each."""
    kept: list[Finding] = []
    renamed = {}
    for finding in sorted(findings, key=lambda f: (f.cause.specificity, not f.repeats, len(f.case_text), f.case_text)):
        for general in kept:
            same_standing = general.subject == finding.subject and (general.known is None) == (finding.known is None)
            if same_standing and general.cause.covers(finding.cause):
                general.hits += finding.hits
                renamed[finding.id] = general.id
                break
        else:
            kept.append(copy.copy(finding))
    return sorted(kept, key=_place), renamed


def _place(finding: Finding) -> tuple[bool, str, int, int, str]:
    gravity = get_args(Effect).index(finding.cause.effect)
    return finding.known is not None, finding.subject, gravity, -finding.hits, finding.id
