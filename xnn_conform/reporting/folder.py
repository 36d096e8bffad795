"""Writing a folder of reports. Each file is replaced whole, and whatever else is in the folder stays."""

from collections.abc import Iterable
from pathlib import Path

from ..core.files import write_text
from ..results import Finding, Results, results_text
from .baseline import Comparison
from .html import html_text
from .junit import junit_text
from .markdown import markdown_text


def write_reports(results: Results, folder: Path, comparison: Comparison | None = None) -> None:
    # The evidence goes first: the rest can be made again from it.
    write_findings(results.findings, folder)
    write_text(folder / "results.json", results_text(results))
    write_text(folder / "report.md", markdown_text(results, comparison))
    write_text(folder / "junit.xml", junit_text(results))
    write_text(folder / "report.html", html_text(results, comparison))


def write_findings(findings: Iterable[Finding], folder: Path) -> None:
    """Files are named by the finding's id, which is checked on loading, so none can land outside the folder."""
    for finding in findings:
        write_text(folder / "findings" / f"{finding.id}.json", finding.case_text)
        if finding.program_text:
            write_text(folder / "findings" / f"{finding.id}.c", finding.program_text)


def remove_superseded(written: Iterable[Finding], results: Results, folder: Path) -> None:
    """Of the findings that this run wrote as they came, removes those that it later put down to another cause."""
    for name in {finding.id for finding in written} - {finding.id for finding in results.findings}:
        for suffix in ("json", "c"):
            (folder / "findings" / f"{name}.{suffix}").unlink(missing_ok=True)
