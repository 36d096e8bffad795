"""The summary that ends a command."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

from ..findings import Finding
from ..judge import Judgement, Verdict
from ..results import Results
from . import tables, timings, wording
from .baseline import Comparison
from .entries import Entry, entries_of
from .facets import Selection, counts_text
from .plain_text import count, one_line, printable

_CAPTION_WIDTH, _COLUMN_WIDTH = 110, 70
_WORDS = {Verdict.PASS: "PASS", Verdict.REFUSED: "PASS", Verdict.FAIL: "FAIL"}


def summary_text(
    results: Results, folder: Path, comparison: Comparison | None = None, selection: Selection | None = None
) -> str:
    """Gives the summary. Its verdict comes last, where a terminal leaves it in sight."""
    selection = selection or Selection()
    overview = [tables.totals(results), tables.differences(results), *timings.all_tables(results)]
    sections = [_table(table) for table in (*overview, *tables.gaps(results).values()) if table.rows]
    sections += (one_line(f"{title}.") for title in tables.never_called(results) | tables.coverage(results))
    sections = [] if selection.narrows else sections
    sections += _findings(entries_of(results, comparison), folder, selection)
    if comparison:
        sections += changes_text(comparison, with_lists=not selection.narrows)
    verdict = f"{wording.standing(results, comparison)}: {wording.headline(results, comparison)}."
    closing = [*wording.notices(results), f"{verdict} {wording.tested(results)}"]
    sections.append("\n".join([*map(one_line, closing), printable(f"Report: {folder / 'report.html'}")]))
    return "\n\n".join(sections)


def finding_text(finding: Finding, folder: Path, spread: str = "") -> str:
    """Tells of a finding in a few lines. `spread` says on which subjects it shows."""
    lines = [f"{finding.fault_class}: {finding.title} ({finding.subject})", finding.summary, *wording.evidence(finding)]
    lines += [*wording.listed_lines(finding), *(f"Also: {form}" for form in wording.first_forms(finding))]
    closing = [printable(wording.replay_command(finding, folder)), one_line(spread)]
    return "\n    ".join(filter(None, [*map(one_line, lines), *closing]))


def judgement_text(file: str, judgement: Judgement) -> str:
    """Gives what `replay` and `check` say of one case file."""
    remarks = [judgement.fault.summary if judgement.fault else judgement.reason]
    if judgement.verdict is Verdict.REFUSED:
        remarks = [f"rightly refused, so no output was judged: {judgement.reason}"]
    if judgement.unconstrained:
        left_open = f"{judgement.unconstrained:,} of {count(judgement.elements, 'element')} left open"
        remarks.append(f"({left_open}: any value passes there)")
    line = f"{_WORDS.get(judgement.verdict, 'SKIP')} {file}  {one_line(' '.join(remarks))}".rstrip()
    deviations = (f"deviation, not a finding: {one} ({count(one.count, 'element')})" for one in judgement.deviations)
    incident = judgement.fault and judgement.fault.incident
    return "\n    ".join([line, *map(one_line, wording.stack_lines(incident.stack if incident else ())), *deviations])


def _findings(entries: list[Entry], folder: Path, selection: Selection) -> Iterator[str]:
    chosen = selection.apply(entries)
    yield from (finding_text(entry.finding, folder, wording.spread(entry)) for entry in chosen)
    if selection.narrows:
        yield f"The filter leaves {len(chosen):,} of {count(len(entries), 'finding')}."
    if chosen[1:]:
        yield counts_text(chosen)


def changes_text(comparison: Comparison, *, with_lists: bool) -> Iterator[str]:
    """Yields the changes since the baseline. Regressions come last, nearest to the verdict."""
    several = len({change.subject for change in comparison.changes}) > 1
    for (topic, kind), changes in reversed(comparison.groups.items()) if with_lists else ():
        lines = [f"{one.what}{f' on {one.subject}' if several else ''}: {one.detail}" for one in changes]
        yield "\n    ".join([wording.group_title(topic, kind, changes), *map(one_line, lines)])
    yield "\n".join(map(one_line, wording.baseline_lines(comparison)))


def _table(table: tables.TextTable) -> str:
    # Only the last column is wrapped, since only it may hold sentences.
    rows = [[*map(one_line, row[:-1]), textwrap.fill(one_line(row[-1]), _COLUMN_WIDTH)] for row in table.rows]
    text = tabulate(rows, table.headers, disable_numparse=True)
    return "\n".join([text, *textwrap.wrap(one_line(table.caption), _CAPTION_WIDTH)])
