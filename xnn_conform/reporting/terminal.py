"""The summary that ends a command: what fits a screen, or the whole on request."""

import shlex
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from tabulate import tabulate

from ..core import CELL_DATATYPES
from ..findings import FaultClass, Finding
from ..judge import Judgement, Verdict
from ..output_folder import DEFAULT_FOLDER
from ..results import Results, Tally
from . import tables, timings, wording
from .baseline import BaselineChange, Comparison, Kind, Topic
from .entries import Entry, entries_of
from .facets import Selection, counts_text
from .nodes import node_table, title_of
from .plain_text import count, one_line, percent, printable
from .screen import HEIGHT, INDENT, Part, fit, height, listing, narrow_table, uncut, wrapped
from .speed import SpeedTable, speed_summary, speed_tables, speed_title
from .untested import untested

_COLUMN_WIDTH = 70
_WORDS = {Verdict.PASS: "PASS", Verdict.REFUSED: "PASS", Verdict.FAIL: "FAIL"}
#: Up to this many findings are told in full. If there are more, each gets a few lines.
_FEW_FINDINGS = 2
#: The lines that a screen gives to one statement about a finding.
_LINES_EACH = 3


def summary_text(results: Results, folder: Path, comparison: Comparison | None = None) -> str:
    """Gives what matters most, within a screen. The verdict is next to last, where a terminal leaves it in sight."""
    entries = Selection().apply(entries_of(results, comparison))
    parts = [
        *_counts(results),
        *_speed(results),
        findings_part(entries, folder, rank=1),
        *(changes_parts(comparison) if comparison else ()),
        listing(untested(results), rank=5, first=2, title="Not tested:"),
        listing([*wording.notices(results), *_deviations(results)], rank=0, first=6),
    ]
    rest = printable(f"To print all of it: {_report_command(results, folder, comparison)}")
    closing = "\n".join([rest, _closing(results, folder, comparison)])
    return "\n\n".join([*fit(parts, HEIGHT - height(closing)).paragraphs, closing])


def whole_text(
    results: Results, folder: Path, comparison: Comparison | None = None, selection: Selection | None = None
) -> str:
    """Gives every table and every finding, or only the findings that a selection's filters leave."""
    selection, entries = selection or Selection(), entries_of(results, comparison)
    chosen = selection.apply(entries)
    sections = [] if selection.narrows else list(_overview(results))
    sections += uncut([findings_part(chosen, folder, rank=0, in_full=True)]).paragraphs
    if selection.narrows:
        sections.append(f"The filter leaves {len(chosen):,} of {count(len(entries), 'finding')}.")
    if comparison:
        parts = changes_parts(comparison, in_full=True)
        sections += uncut(parts[-1:] if selection.narrows else parts).paragraphs
    closing = [*map(wrapped, wording.notices(results)), _closing(results, folder, comparison)]
    return "\n\n".join([*sections, "\n".join(closing)])


def finding_text(finding: Finding, folder: Path, spread: str = "", most_lines: int | None = None) -> str:
    """Tells all about a finding. `spread` says on which subjects it shows, and `most_lines` limits each statement."""
    lines = [finding.summary, *wording.evidence(finding), *wording.listed_lines(finding)]
    lines += [*(f"Also: {form}" for form in wording.first_forms(finding)), spread]
    return _finding(f"{finding.title} ({finding.subject})", lines, finding, folder, most_lines)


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


def findings_part(entries: Sequence[Entry], folder: Path, rank: int, *, in_full: bool = False) -> Part:
    """Lists the first findings, and counts them all."""

    def text_of(entry: Entry) -> str:
        finding, spread = entry.finding, wording.spread(entry)
        if in_full or not entries[_FEW_FINDINGS:]:
            remarks = " ".join(filter(None, ["" if finding.listed else wording.tags_text(entry), spread]))
            return finding_text(finding, folder, remarks, None if in_full else _LINES_EACH)
        several = len({one.finding.backend for one in entries}) > 1
        title = finding.title + f" ({finding.subject})" * several
        lines = [" ".join([wording.tags_text(entry), *wording.cautions(finding), spread])]
        return _finding(title, lines, finding, folder, _LINES_EACH)

    def text_with(shown: int) -> str:
        share = f"These are {shown} of {count(len(entries), 'finding')}. " if entries[shown:] else ""
        counts = [wrapped(share + counts_text(entries))] if entries[1:] else []
        return "\n\n".join([*map(text_of, entries[:shown]), *counts])

    return Part(text_with, len(entries), rank, first=5, most=8)


def changes_parts(comparison: Comparison, *, in_full: bool = False) -> list[Part]:
    """Gives the changes since the baseline, with the regressions near the verdict, and last their counts."""
    several = len({change.subject for change in comparison.changes}) > 1

    def line(change: BaselineChange) -> str:
        where = f" on {change.subject}" if several else ""
        if not change.title:
            return f"{change.what}{where}: {change.detail}"
        return f"{change.title} ({change.what}){where}. {change.detail}" if in_full else change.title + where

    parts = []
    for (topic, kind), changes in reversed(comparison.groups.items()):
        title = wording.group_title(topic, kind, changes)
        if not in_full:
            # New findings are told above, and so are the cells that fail by them. The counts cover old findings.
            is_counted = topic is Topic.FINDING and kind in (Kind.NEW, Kind.STILL_FAILING, Kind.NOT_CHECKED)
            changes = [] if is_counted else [change for change in changes if not change.repeats_finding]
        parts.append(listing(list(map(line, changes)), rank=2 if kind.is_regression else 6, first=3, title=title))
    return [*parts, listing(wording.baseline_lines(comparison), rank=0, first=3)]


def _finding(title: str, lines: list[str], finding: Finding, folder: Path, most_lines: int | None) -> str:
    heading = wrapped(f"{finding.fault_class}: {title}", most_lines=most_lines)
    command = INDENT + printable(wording.replay_command(finding, folder))  # On one line, to be copied.
    return "\n".join(filter(None, [heading, *(wrapped(line, INDENT, most_lines) for line in lines), command]))


def _closing(results: Results, folder: Path, comparison: Comparison | None) -> str:
    verdict = f"{wording.standing(results, comparison)}: {wording.headline(results, comparison)}."
    return "\n".join([one_line(f"{verdict} {wording.tested(results)}"), printable(f"Report: {folder / 'report.html'}")])


def _report_command(results: Results, folder: Path, comparison: Comparison | None) -> str:
    """Gives the command that prints the whole, with the options under which it writes the same reports again."""
    path = f"./{folder}" if str(folder).startswith("-") else str(folder)
    words = ["xnn-conform", "report", path, "--all", *["--out", path] * (path != DEFAULT_FOLDER)]
    words += ["--baseline", comparison.name] if comparison else []
    if set(results.fail_on) != set(FaultClass):
        words += [word for name in results.fail_on for word in ("--fail-on", name)]
    return shlex.join(words)


def _counts(results: Results) -> Iterator[Part]:
    """Counts the verdicts of operators by datatype or, if there are several subjects, by subject."""
    subjects = [name for name in wording.subjects(results) if any(one.subject == name for one in results.tallies)]
    names = {subject: f"{wording.short_names(results, [subject])}: " if subjects[1:] else "" for subject in subjects}
    cells: dict[str, list[Tally]] = defaultdict(list)
    places = {str(datatype): place for place, datatype in enumerate(CELL_DATATYPES)}
    for cell in sorted(results.cells, key=lambda cell: (subjects.index(cell.subject), places.get(cell.datatype, 0))):
        label = f"{names[cell.subject]}{wording.PAIR}s" if subjects[1:] else f"operators in {cell.datatype}"
        cells[label].append(cell)
    rows = [_count_row(label, wording.verdicts_of(some), some) for label, some in cells.items()]
    for suite in results.suites:
        rows.append(_count_row(f"{names[suite.subject]}cases in {suite.name}", wording.case_verdicts(suite), [suite]))
    headers = [subjects[0] if len(subjects) == 1 else "tested", *wording.SYMBOLS, "cases judged", "error used"]

    def text_with(shown: int) -> str:
        more = f"... and {count(len(rows) - shown, 'more row')}" if rows[shown:] else ""
        return narrow_table(tables.TextTable(headers, rows[:shown], more), headers[:-3:-1], headers[:1])

    yield Part(text_with, len(rows), rank=3, first=len(cells) if subjects[1:] else len(rows))


def _count_row(label: str, verdicts: Mapping[Verdict, int], tallies: Sequence[Tally]) -> list[str]:
    counts = (f"{verdicts[verdict]:,}" if verdicts.get(verdict) else "" for verdict in wording.SYMBOLS)
    worst = percent(max(tally.worst_error for tally in tallies))
    return [label, *counts, f"{sum(tally.judged for tally in tallies):,}", worst]


def _speed(results: Results) -> Iterator[Part]:
    """Sums up the timings. Tables come only from `bench`, where timings are all that there is."""
    groups = speed_tables(results.timings)
    # A layer that only one backend supports is compared with nothing, which matters only if no other layer is.
    groups = [group for group in groups if group.ratios or not all(ours.cell for ours, _ in group.rows)] or groups
    for group in () if results.tallies else groups:
        yield Part(partial(_slowest, group), len(group.rows), rank=5, first=4)
        if (families := timings.families(group)).rows[1:] and not groups[2:]:
            yield Part(partial(_families, group, families), 1, rank=4 if group is groups[0] else 6)
    summaries = [f"{speed_title(group)}: {speed_summary(group)}" for group in groups if group.ratios]
    yield listing(summaries, rank=7 if results.tallies else 3, first=4)


def _slowest(group: SpeedTable, shown: int) -> str:
    spare = ("reshape", "spread", "first result", "of peak", "create", "rate")
    return narrow_table(timings.slowest_workloads(group, shown), spare, ["workload"])


def _families(group: SpeedTable, table: tables.TextTable, _shown: int) -> str:
    return narrow_table(tables.TextTable(table.headers, table.rows, f"{speed_title(group)}."), wordy=["family"])


def _deviations(results: Results) -> Iterator[str]:
    if ops := {one.op for found in results.deviations.values() for one in found}:
        yield f"Not findings: deviations from IEEE 754 or C's library in {count(len(ops), 'operator')}."


def _overview(results: Results) -> Iterator[str]:
    overview = [tables.totals(results), tables.differences(results), *timings.all_tables(results)]
    yield from (_table(table) for table in (*overview, *tables.gaps(results).values()) if table.rows)
    yield from (f"{one_line(title_of(run))}:\n{_table(node_table(run))}" for run in results.models if run.rows)
    yield from (wrapped(f"{title}.") for title in tables.never_called(results) | tables.coverage(results))
    yield from uncut([listing(untested(results), rank=0, title="Not tested:")]).paragraphs


def _table(table: tables.TextTable) -> str:
    # Only the last column is wrapped, since only it may hold sentences.
    rows = [[*map(one_line, row[:-1]), textwrap.fill(one_line(row[-1]), _COLUMN_WIDTH)] for row in table.rows]
    return "\n".join(filter(None, [tabulate(rows, table.headers, disable_numparse=True), wrapped(table.caption)]))
