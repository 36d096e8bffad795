"""The markdown report: the verdict and findings first, the rest folded, and short enough for a comment."""

import re
from collections.abc import Iterator, Sequence

from ..findings import Finding
from ..results import Results, Run
from ..results.storing import LONGEST_COPIED
from . import tables, timings, wording
from .baseline import Comparison
from .entries import Entry, entries_of
from .facets import counts_text
from .nodes import node_table, title_of
from .plain_text import count, one_line, printable
from .speed import speed_tables
from .untested import untested

#: GitHub refuses a comment of more than 65,536 characters.
MOST_BYTES = 60_000
_MOST_IN_FULL = 10
_MOST_ROWS = 120


def markdown_text(results: Results, comparison: Comparison | None) -> str:
    """Gives the report. Blocks come in order of importance, and one that no longer fits is left out."""
    kept, room, left_out = [], MOST_BYTES, False
    for block in _blocks(results, comparison):
        size = len(block.encode()) + 2
        if size <= room:
            kept.append(block)
            room -= size
        else:
            left_out = True
    if left_out:
        kept.append("Some parts were left out to keep this short. `report.html` has them all.")
    return "\n\n".join(kept) + "\n"


def _blocks(results: Results, comparison: Comparison | None) -> Iterator[str]:
    yield f"## {wording.standing(results, comparison)}: {wording.headline(results, comparison)}"
    yield from (f"> **Note:** {_text(notice)}" for notice in wording.notices(results))
    for subject in wording.subjects(results):
        cells = wording.verdict_counts(wording.verdicts_of(cell for cell in results.cells if cell.subject == subject))
        pairs = f" {wording.PAIR.capitalize()}s: {cells}." if cells else ""
        cpus = ", ".join(dict.fromkeys(run.cpu for run in results.runs if run.subject == subject))
        yield f"**{_text(subject)}**" + (f" on {_text(cpus)}." if cpus else "") + pairs
    if results.runs:
        yield _fenced("\n".join(dict.fromkeys(run.command for run in results.runs)))
    if lacking := untested(results):
        yield "\n".join(["Not tested:", "", *(f"- {_text(line)}" for line in lacking)])
    if comparison:
        yield from map(_text, wording.baseline_lines(comparison))
        yield from _changes(comparison, regressions=True)
    entries = entries_of(results, comparison)
    new, known = ([entry for entry in entries if entry.is_known == is_known] for is_known in (False, True))
    if new[1:]:
        yield _text(counts_text(new))
    yield from map(_finding, new[:_MOST_IN_FULL])
    for model in results.models:
        yield from _folded(_text(title_of(model)), node_table(model, _MOST_ROWS), is_open=bool(model.first_fault))
    if comparison:
        yield from _changes(comparison, regressions=False)
    yield from _folded("Side by side", tables.differences(results), is_open=True)
    for title, table in tables.gaps(results).items():
        yield from _folded(title, table)
    yield from _folded(count(len(new[_MOST_IN_FULL:]), "more finding"), _findings_table(new[_MOST_IN_FULL:]))
    yield from _folded(count(len(known), "known failure"), _findings_table(known))
    yield from _folded("Totals", tables.totals(results))
    for subject in wording.subjects(results):
        yield from _folded("Operators by datatype", tables.matrix(results, subject))
    for group in speed_tables(results.timings):
        yield from _folded("Speed-ups by datatype", timings.speed_matrix(group))
    for table in reversed(timings.all_tables(results)):
        yield from _folded(f"Speed: {table.headers[0]}", table)
    yield from _folded("What the generator reached", tables.reach(results))
    for title, table in tables.never_called(results).items():
        yield from _folded(_text(title), table)
    for title, table in tables.coverage(results).items():  # The functions' names would not fit.
        yield from _folded(_text(title), tables.TextTable(table.headers[:-1], [row[:-1] for row in table.rows]))


def _changes(comparison: Comparison, *, regressions: bool) -> Iterator[str]:
    for (topic, kind), changes in comparison.groups.items():
        if kind.is_regression == regressions:
            rows = [
                [f"{one.title} ({one.what})" if one.title else one.what, one.subject, one.detail] for one in changes
            ]
            table = tables.TextTable(["what", "backend", "detail"], rows)
            yield from _folded(wording.group_title(topic, kind, changes), table, is_open=regressions)


def _finding(entry: Entry) -> str:
    finding = entry.finding
    heading = f"### {finding.fault_class}: {_text(finding.title)} ({_text(finding.subject)})"
    remarks = _text(" ".join([*wording.evidence(finding), wording.spread(entry)]))
    listed = _text(" ".join(wording.listed_lines(finding)) or wording.tags_text(entry))
    command = _fenced(wording.replay_command(finding))
    return "\n\n".join(filter(None, [heading, _text(finding.summary), remarks, listed, *_forms(finding), command]))


def _forms(finding: Finding) -> list[str]:
    forms = "\n".join(f"- {_text(form)}" for form in wording.first_forms(finding))
    return ["It also shows in these ways:", forms] if forms else []


def issue_text(finding: Finding, runs: Sequence[Run]) -> str:
    """Gives a report of one finding, for a reader who does not have xnn-conform."""
    run = next((run for run in runs if run.subject == finding.subject), None)
    blocks = [f"# {_text(finding.title)}", _text(" ".join([finding.summary, *wording.evidence(finding)]))]
    blocks += map(_text, wording.listed_lines(finding, with_cause=True))
    blocks += _forms(finding)
    if run:
        build = [run.identity.get("file", run.subject)]
        build += [f"{key} {run.identity[key]}" for key in ("sha256", "isa") if key in run.identity]
        blocks.append(_text(f"Seen with {', '.join(build)}, on {run.cpu}."))
    if (program := finding.program_text) and len(program) <= LONGEST_COPIED:
        if finding.tflite:
            what = "This script holds the model. It needs only NumPy and LiteRT, and runs it without and with XNNPACK."
            blocks += [what, _fenced(program, "python")]
        else:
            blocks += ["This program shows it. It exits with 0 if the library is right.", _fenced(program, "c")]
    elif len(finding.case_text) > LONGEST_COPIED:
        blocks.append(f"`xnn-conform replay` shows it with {_text(finding.case)}, which is too long to paste.")
    elif finding.identity.private:
        blocks += ["This case file has its graph, with stand-ins for the numbers.", _fenced(finding.case_text, "json")]
    else:
        blocks += ["`xnn-conform replay` shows it with this case file.", _fenced(finding.case_text, "json")]
    return "\n\n".join(blocks) + "\n"


def _findings_table(entries: list[Entry]) -> tables.TextTable:
    rows = []
    for entry in entries:
        finding = entry.finding
        what = " ".join([finding.known or finding.summary, *wording.circumstances(finding), wording.tags_text(entry)])
        shows_on = wording.short_names(entry.results, entry.shows_on)
        rows.append([finding.fault_class, finding.title, shows_on, what, finding.case])
    return tables.TextTable(["class", "finding", "backend", "what", "case"], rows)


def _folded(summary: str, table: tables.TextTable, *, is_open: bool = False) -> Iterator[str]:
    if table.rows:
        start = f"<details{' open' if is_open else ''}><summary>{summary}</summary>"
        parts = [start, _text(table.caption), _table(table), "</details>"]
        yield "\n\n".join(filter(None, parts))


def _table(table: tables.TextTable) -> str:
    """Writes a table without padding, since every character counts towards the limit."""
    left_out = len(table.rows[_MOST_ROWS:])
    rows = [*table.rows[:_MOST_ROWS], *([[f"and {left_out:,} more"]] if left_out else [])]
    lines = [f"| {' | '.join(map(_text, row))} |" for row in (table.headers, *rows)]
    lines.insert(1, "|" + " --- |" * len(table.headers))
    return "\n".join(lines)


def _text(text: str) -> str:
    """Escapes text so that no markup, link, mention or block can start in it."""
    markup = r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]"
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", re.sub(markup, r"\\\g<0>", one_line(text)))


def _fenced(code: str, language: str = "sh") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{printable(code.rstrip())}\n{fence}"
