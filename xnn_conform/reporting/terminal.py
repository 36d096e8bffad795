"""The summary that ends a command."""

from pathlib import Path

from tabulate import tabulate

from ..core.files import FileError
from ..results import Finding, Results
from . import tables, wording
from .baseline import Comparison
from .wording import one_line, printable


def summary_text(results: Results, folder: Path, comparison: Comparison | None = None) -> str:
    """The verdict comes last, where a terminal leaves it in sight."""
    sections = [_table(table) for table in (tables.totals(results), tables.speed(results)) if table.rows]
    sections += [finding_text(finding, folder) for finding in results.new_findings]
    if comparison and comparison.changes:
        sections.append(_table(tables.changes(comparison)))
    verdict = f"{wording.standing(results, comparison)}: {wording.headline(results, comparison)}."
    closing = [*wording.notices(results), verdict]
    sections.append("\n".join([*map(one_line, closing), printable(f"Report: {folder / 'report.html'}")]))
    return "\n\n".join(sections)


def finding_text(finding: Finding, folder: Path) -> str:
    needs = f" (needs {', '.join(finding.needs)})" if finding.needs else ""
    lines = [
        one_line(f"{wording.title(finding)} on {finding.subject}{needs}"),
        one_line(finding.summary),
        printable(wording.replay_command(finding, folder)),
    ]
    return "\n    ".join(lines)


def unsaved_finding_text(finding: Finding, error: FileError) -> str:
    advice = f"    Its case could not be saved ({error}). To replay it, save this as {finding.case}:"
    return "\n".join([finding_text(finding, Path()), printable(advice), printable(finding.case_text)])


def _table(table: tables.Table) -> str:
    return tabulate([map(one_line, row) for row in table.rows], table.headers, disable_numparse=True)
