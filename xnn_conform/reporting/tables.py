"""The tables that the terminal and the markdown report both show, as rows of plain text."""

from dataclasses import dataclass

from ..results import Results, Timing
from . import charts
from .baseline import Comparison
from .wording import SYMBOLS, duration, percent, significant, subjects, verdict_counts, verdicts_of


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[str]]


def totals(results: Results) -> Table:
    """A row for each datatype and each suite of each subject."""
    rows = []
    for subject in subjects(results):
        cells = [cell for cell in results.cells if cell.subject == subject]
        for datatype in dict.fromkeys(cell.datatype for cell in cells):
            chosen = [cell for cell in cells if cell.datatype == datatype]
            cases, worst = sum(cell.examples for cell in chosen), max(cell.worst_error for cell in chosen)
            verdicts = f"cells: {verdict_counts(verdicts_of(chosen))}"
            rows.append([subject, datatype, f"{cases:,}", percent(worst), verdicts])
        for suite in results.suites:
            if suite.subject == subject:
                verdicts = f"cases: {verdict_counts(suite.counts)}"
                rows.append([subject, suite.name, f"{suite.examples:,}", percent(suite.worst_error), verdicts])
    return Table(["backend", "tested", "cases", "worst error / allowance", "verdicts"], rows)


def matrix(results: Results, subject: str) -> Table:
    """Each cell's verdict, and the largest difference from golden where there was any."""
    cells = {(cell.op, cell.datatype): cell for cell in results.cells if cell.subject == subject}
    datatypes = list(dict.fromkeys(datatype for _, datatype in cells))

    def entry(op: str, datatype: str) -> str:
        if not (cell := cells.get((op, datatype))):
            return ""
        difference = f" {cell.largest_difference:.2g}" if cell.largest_difference else ""
        return f"{SYMBOLS[cell.verdict]}{difference}"

    ops = dict.fromkeys(op for op, _ in cells)
    return Table(["operator", *datatypes], [[op, *(entry(op, datatype) for datatype in datatypes)] for op in ops])


def changes(comparison: Comparison | None) -> Table:
    rows = [[one.kind, one.subject, one.what, one.detail] for one in comparison.changes] if comparison else []
    return Table(["since the baseline", "backend", "what", "detail"], rows)


def speed(results: Results) -> Table:
    rows = [
        [
            timing.workload,
            timing.subject,
            str(timing.threads),
            duration(timing.invoke),
            percent(timing.spread),
            duration(timing.create),
            duration(timing.reshape),
            rate(timing),
            "" if timing.peak_share is None else percent(timing.peak_share),
            f"{significant(timing.ratio)}x {timing.peer}" if timing.ratio else "",
        ]
        for timing in results.timings
    ]
    headers = ["workload", "backend", "threads", "invoke", "spread", "create", "reshape", "rate", "of peak", "speed-up"]
    return Table(headers, rows)


def reach(results: Results) -> Table:
    rows = [
        [group, "; ".join(f"{name} ({cases:,})" for name, cases in counts.items())]
        for group, counts in charts.traits_by_group(results.reach).items()
    ]
    if pairs := charts.pairs_by_family(results.reach).total():
        rows.append(["operator pairs", f"{pairs:,} different"])
    return Table(["trait", "reached (cases)"], rows)


def rate(timing: Timing) -> str:
    work, unit = (timing.flops, "GFLOP/s") if timing.flops else (timing.bytes, "GB/s")
    return f"{significant(work / timing.invoke / 1e9)} {unit}" if work and timing.invoke else ""
