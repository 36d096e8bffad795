"""Adding results together: batches into a run, and runs or shards into a report."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

from ..core import CELL_DATATYPES
from ..judge import Deviation, Verdict, sum_deviations
from ..ops import OPS
from ..triage.findings import Finding
from ..triage.grouping import combined, groups_of
from .coverage import union
from .schema import Cell, Results, Suite, Tally

T = TypeVar("T", Cell, Suite)

_CELL_ORDER = {cell: place for place, cell in enumerate((op, str(t)) for op in OPS for t in CELL_DATATYPES)}


def merge(parts: Iterable[Results]) -> Results:
    """The sum of `parts`, with one finding a bug. Their order decides nothing but the order of runs and timings."""
    parts = list(parts)
    findings, renamed = _group([finding for part in parts for finding in part.findings])
    merged = Results(
        runs=[run for part in parts for run in part.runs],
        cells=_add_up([cell for part in parts for cell in part.cells]),
        suites=_add_up([suite for part in parts for suite in part.suites]),
        findings=findings,
        timings=[timing for part in parts for timing in part.timings],
        models=[model for part in parts for model in part.models],
        reach=dict(sorted(sum((Counter(part.reach) for part in parts), Counter[str]()).items())),
        fixed=sorted({reason for part in parts for reason in part.fixed}),
        deviations=_add_up_deviations(parts),
        calls=_add_up_calls(parts),
        coverage={
            library: union(part.coverage[library] for part in parts if library in part.coverage)
            for library in sorted({library for part in parts for library in part.coverage})
        },
        replays=sorted((one for part in parts for one in part.replays), key=lambda one: (one.subject, one.case)),
    )
    merged.cells.sort(key=lambda cell: (cell.subject, _CELL_ORDER.get((cell.op, cell.datatype), len(_CELL_ORDER))))
    merged.suites.sort(key=lambda suite: (suite.subject, suite.name))
    new = {finding.id for finding in merged.new_findings}
    of_one_node = _findings_by_cell(merged.findings)
    for tally in merged.tallies:
        names = {renamed.get(name, name) for name in tally.findings}
        tally.findings = sorted(names | of_one_node.get((tally.subject, tally.label), set()))
        tally.verdict = _verdict(tally, new)
    return merged


def _findings_by_cell(findings: list[Finding]) -> dict[tuple[str, str], set[str]]:
    """A graph may shrink to one node. That node's cell then has a failing case, although none of its own failed."""
    by_cell = defaultdict(set)
    for finding in findings:
        for variant in finding.variants:
            if variant.cell:
                others = finding.also_on if variant.case_text == finding.case_text else []
                for subject in (finding.subject, *others):
                    by_cell[subject, ".".join(variant.cell)].add(finding.id)
    return by_cell


def _verdict(tally: Tally, new_findings: set[str]) -> Verdict:
    if tally.counts.get(Verdict.FAIL) or tally.findings:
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
        total.wanted = max(total.wanted, tally.wanted)
        total.counts = dict(Counter(total.counts) + Counter(tally.counts))
        total.worst_error = max(total.worst_error, tally.worst_error)
        total.largest_difference = max(total.largest_difference, tally.largest_difference)
        total.elements += tally.elements
        total.unconstrained += tally.unconstrained
        total.seconds += tally.seconds
        total.reason = min(filter(None, (total.reason, tally.reason)), default="")
        total.findings = total.findings + tally.findings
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


def _group(findings: list[Finding]) -> tuple[list[Finding], dict[str, str]]:
    """One finding for each bug. Also gives the new id of each."""
    peers: dict[tuple[str, bool], list[Finding]] = defaultdict(list)
    for finding in findings:
        peers[finding.subject, finding.known is None].append(finding)
    groups = [group for alike in peers.values() for group in groups_of(alike)]
    grouped = sorted(map(combined, groups), key=_place)
    _tell_titles_apart(grouped)
    return grouped, {finding.id: group[0].id for group in groups for finding in group}


def _tell_titles_apart(findings: list[Finding]) -> None:
    """Findings that would share a title get the end of their ids after it."""
    marks = {finding.id: f" [{finding.id[-8:]}]" for finding in findings}
    for finding in findings:
        finding.title = finding.title.removesuffix(marks[finding.id])
    uses = Counter((finding.subject, finding.title) for finding in findings)
    for finding in findings:
        if uses[finding.subject, finding.title] > 1:
            finding.title += marks[finding.id]


def _place(finding: Finding) -> tuple[bool, str, int, int, str]:
    return finding.known is not None, finding.subject, finding.fault_class.rank, -finding.hits, finding.id
