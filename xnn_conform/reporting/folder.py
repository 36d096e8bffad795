"""Writing a folder of reports. Each file is replaced whole, and whatever else is in the folder stays."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..core.files import FileError, write_bytes, write_text
from ..findings import Finding, Form
from ..output_folder import LCOV, LCOV_MARK, MARKDOWN_MARK, RESULTS
from ..results import Results, results_text
from ..stops import stops_put_off
from .baseline import Comparison
from .facets import Selection
from .html import html_text
from .junit import junit_text
from .lcov import lcov_text
from .markdown import issue_text, markdown_text
from .plain_text import printable
from .terminal import finding_text, summary_text, whole_text


@stops_put_off()
def publish(
    results: Results,
    folder: Path,
    show: Callable[[str], None],
    comparison: Comparison | None = None,
    selection: Selection | None = None,
) -> None:
    """Writes the reports and shows a screen of them, or all that a selection leaves.

    If they cannot be written, it shows the findings and raises FileError.
    """
    try:
        write_reports(results, folder, comparison)
    except FileError:
        for finding in results.new_findings:
            show(save_finding(finding, folder) + "\n")
        raise
    show(whole_text(results, folder, comparison, selection) if selection else summary_text(results, folder, comparison))


def save_finding(finding: Finding, folder: Path) -> str:
    """Writes a finding's files, and gives the text that tells of it. That holds the case itself if no file does."""
    try:
        write_forms([finding], folder)
    except FileError as error:
        advice = f"    Its case could not be saved ({error}). To replay it, save this as {finding.case}:"
        return "\n".join([finding_text(finding, Path()), printable(advice), printable(finding.case_text)])
    return finding_text(finding, folder)


@stops_put_off()
def write_reports(results: Results, folder: Path, comparison: Comparison | None = None) -> None:
    write_results(results, folder)  # The evidence goes first: the rest can be made again from it.
    for finding in results.new_findings:
        write_text(folder / "findings" / f"{finding.id}.md", issue_text(finding, results.runs))
    write_text(folder / "report.md", markdown_text(results, comparison) + "\n" + MARKDOWN_MARK)
    write_text(folder / "junit.xml", junit_text(results, comparison))
    write_text(folder / "report.html", html_text(results, comparison))
    if lines := lcov_text(results):
        write_text(folder / LCOV, lines)
    else:  # The pytest plugin writes its folder without a claim, which would have taken an earlier file away.
        with suppress(OSError):
            if (folder / LCOV).read_bytes().startswith(LCOV_MARK.encode()):
                (folder / LCOV).resolve().unlink()


def write_results(results: Results, folder: Path) -> None:
    write_forms([*results.findings, *(form for form in results.forms if form.private_text)], folder)
    write_text(folder / RESULTS, results_text(results))


def write_forms(forms: Iterable[Form], folder: Path) -> None:
    """Writes the files of forms. They are named by ids, which are checked on loading, so none can land elsewhere."""
    for form in forms:
        for path, content in _files(form).items():
            if isinstance(content, bytes):
                write_bytes(folder / path, content)
            else:
                write_text(folder / path, content)


def remove_superseded(written: Iterable[Form], results: Results, folder: Path) -> None:
    """Removes the files of the forms that were written as they came, and that do not stand for a finding."""
    kept = {finding.id for finding in results.findings}
    for form in written:
        for path in () if form.id in kept or form.private_text else _files(form):
            (folder / path).unlink(missing_ok=True)


def _files(form: Form) -> dict[str, str | bytes]:
    texts = {form.case: form.case_text, form.program: form.program_text, form.private_case: form.private_text}
    return {path: content for path, content in [*texts.items(), (form.model, form.tflite)] if path and content}
