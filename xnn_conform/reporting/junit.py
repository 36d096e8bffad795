"""JUnit XML: one test suite a subject, and one test case a cell or suite. A comparison is one more suite."""

from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from tabulate import tabulate

from ..findings import Finding
from ..judge import Verdict
from ..results import Cell, ModelRun, Results, Suite
from . import wording
from .baseline import Comparison
from .entries import entries_of
from .models import difference_text
from .nodes import node_table, title_of
from .plain_text import one_line, printable
from .terminal import finding_text


def junit_text(results: Results, comparison: Comparison | None = None) -> str:
    root = Element("testsuites", name="xnn-conform")
    tallied = {finding.id for tally in results.tallies for finding in results.findings_in(tally)}
    # The text of each finding that fails the run.
    texts = {
        finding.id: finding_text(finding, Path(), wording.spread(entry))
        for entry in entries_of(results)
        for finding in entry.findings
        if finding.known is None and finding.is_of(results.fail_on)
    }

    @cache
    def suite(name: str) -> Element:
        return SubElement(root, "testsuite", name=printable(name))

    unexplained = results.unexplained
    for tally in results.tallies:
        case = _add_case(suite(tally.subject), tally.label, tally.seconds)
        if tally in unexplained:
            SubElement(case, "failure", message="Cases failed, but no finding of theirs was kept.")
        else:
            _add_verdict(case, tally, results.findings_in(tally), texts)
        if tally.thin:
            SubElement(case, "system-out").text = f"Thin: only {tally.judged} of {tally.wanted} cases were judged."
    for finding in results.failing_findings:
        if finding.id not in tallied:  # It was replayed, or its batch was interrupted.
            _add_failure(_add_case(suite(finding.subject), finding.id), [finding], texts)
    for model in results.models:
        _add_model(suite(title_of(model)), model)
    for subject, deviations in results.deviations.items():
        lines = (f"Deviation, not a finding: {one}" for one in deviations)
        SubElement(suite(subject), "system-out").text = printable("\n".join(lines))
    for isa in dict.fromkeys(isa for run in results.runs for isa in run.lacking_isas):
        SubElement(_add_case(suite("campaign"), isa), "skipped", message=printable(wording.left_out([isa])))
    for difference in results.beyond_rounding:
        message = printable(difference_text(difference))
        name = difference.output + (difference.file and f" of {difference.file}")
        SubElement(_add_case(suite("expected outputs"), name), "failure", message=message)
    if comparison:
        _add_comparison(suite("baseline"), comparison)
    if results.incomplete:
        message = " ".join(wording.notices(results)) or "Nothing was judged."
        SubElement(_add_case(suite("campaign"), "complete"), "error", message=printable(message))
    for element in (*root, root):
        _add_totals(element)
    del root.attrib["skipped"]  # The schema of Jenkins' xUnit plug-in allows it only on a suite.
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _add_case(suite: Element, name: str, seconds: float = 0.0) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=printable(name), time=f"{seconds:.3f}")


def _add_verdict(case: Element, tally: Cell | Suite, findings: list[Finding], texts: dict[str, str]) -> None:
    if failing := [finding for finding in findings if finding.id in texts]:
        _add_failure(case, failing, texts)
    elif tally.verdict not in (Verdict.PASS, Verdict.SAME, Verdict.REFUSED):
        reason = " ".join(map(wording.why_tolerated, findings)) or tally.reason
        SubElement(case, "skipped", message=printable(f"{tally.verdict}: {reason}"))


def _add_model(suite: Element, model: ModelRun) -> None:
    """Its findings fail the cases of their cells, so the table of its nodes is only text."""
    for clause in model.faults:
        SubElement(_add_case(suite, "outputs"), "failure", message=printable(clause))
    table = node_table(model)
    rows = [list(map(one_line, row)) for row in table.rows]
    SubElement(suite, "system-out").text = tabulate(rows, table.headers, disable_numparse=True)


def _add_comparison(suite: Element, comparison: Comparison) -> None:
    for change in comparison.changes:
        case = _add_case(suite, f"{change.kind}: {change.what} on {change.subject}")
        if not change.kind.is_improvement:
            SubElement(case, "failure" if change.fails_run else "skipped", message=printable(change.detail))
    SubElement(suite, "system-out").text = printable("\n".join(wording.baseline_lines(comparison)))


def _add_failure(case: Element, findings: list[Finding], texts: dict[str, str]) -> None:
    failure = SubElement(case, "failure", message=printable(" ".join(finding.summary for finding in findings)))
    failure.text = "\n\n".join(texts[finding.id] for finding in findings)


def _add_totals(element: Element) -> None:
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(attribute, str(len(list(element.iter(tag)))))
    element.set("time", f"{sum(float(case.attrib['time']) for case in element.iter('testcase')):.3f}")
