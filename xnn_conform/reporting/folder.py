"""Reading and writing a folder of reports. Each file is replaced whole, and whatever else is in the folder stays."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ..core.files import FileError, json_text, write_text
from ..output_folder import MARKDOWN_MARK, RESULTS
from ..results import Finding, Results, load_results
from ..stops import stops_put_off
from .baseline import Comparison
from .facets import Selection
from .html import html_text
from .junit import junit_text
from .markdown import issue_text, markdown_text
from .terminal import finding_text, summary_text, unsaved_finding_text


def results_file(path: Path) -> Path:
    return path / RESULTS if path.is_dir() else path


def load_saved(path: Path) -> Results:
    results = load_results(results_file(path))
    for finding in results.findings:  # Where they will be written, whatever the file says.
        finding.case = f"findings/{finding.id}.json"
        finding.program = f"findings/{finding.id}.c" if finding.program_text else None
    return results


@stops_put_off()
def publish(
    results: Results,
    folder: Path,
    show: Callable[[str], None],
    comparison: Comparison | None = None,
    selection: Selection | None = None,
) -> None:
    """Writes the reports and shows their summary. Failing that, shows the findings and raises FileError."""
    try:
        write_reports(results, folder, comparison)
    except FileError:
        for finding in results.new_findings:
            show(save_finding(finding, folder) + "\n")
        raise
    show(summary_text(results, folder, comparison, selection))


def save_finding(finding: Finding, folder: Path) -> str:
    """Writes a finding's files, and gives the text that tells of it. That holds the case itself if no file does."""
    try:
        write_findings([finding], folder)
    except FileError as error:
        return unsaved_finding_text(finding, error)
    return finding_text(finding, folder)


@stops_put_off()
def write_reports(results: Results, folder: Path, comparison: Comparison | None = None) -> None:
    write_results(results, folder)  # The evidence goes first: the rest can be made again from it.
    for finding in results.new_findings:
        write_text(folder / "findings" / f"{finding.id}.md", issue_text(finding, results.runs))
    write_text(folder / "report.md", markdown_text(results, comparison) + "\n" + MARKDOWN_MARK)
    write_text(folder / "junit.xml", junit_text(results, comparison))
    write_text(folder / "report.html", html_text(results, comparison))


def write_results(results: Results, folder: Path) -> None:
    write_findings(results.findings, folder)
    write_text(folder / RESULTS, json_text(results))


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
