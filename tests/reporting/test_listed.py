from pathlib import Path

import pytest

from xnn_conform.findings import Variant
from xnn_conform.findings.fault_list import known_forms, listed_faults
from xnn_conform.reporting.html import html_text
from xnn_conform.reporting.listed import listed_lines
from xnn_conform.reporting.markdown import issue_text, markdown_text
from xnn_conform.reporting.terminal import summary_text

LISTED = listed_faults()["three_clamps"]

REPORTS = {
    "terminal": lambda results: summary_text(results, Path()),
    "markdown": lambda results: markdown_text(results, None),
    "html": lambda results: html_text(results, None),
    "issue": lambda results: issue_text(results.findings[0], results.runs),
}


def with_forms(finding, own, other=None):
    identity = known_forms()[0].identity
    finding.variants = [
        Variant(identity, "", "another", listed=other),
        Variant(identity, "", finding.case_text, listed=own),
    ]
    return finding


@pytest.mark.parametrize("report", REPORTS)
def test_each_report_says_that_a_finding_is_listed_and_it_still_fails(make, report):
    results = make.results(with_forms(make.finding(), "three_clamps"))
    text = REPORTS[report](results)
    assert "It matches three_clamps" in text
    assert LISTED.summary in text
    assert ("src/subgraph.c:3084" in text) == (report in ("html", "issue"))
    assert results.exit_code == 1
    assert "It matches" not in REPORTS[report](make.results(with_forms(make.finding(), None)))


def test_a_match_of_another_form_is_not_claimed_for_the_case_that_is_shown(make):
    (line,) = listed_lines(with_forms(make.finding(), None, "three_clamps"), with_cause=True)
    assert line.startswith("Other forms of it match three_clamps")
    assert line.endswith("but its own case does not.")


def test_a_fault_that_this_version_does_not_list_is_only_named(make):
    lines = listed_lines(with_forms(make.finding(), "from_later"), with_cause=True)
    assert lines == ["It matches from_later on xnn-conform's list of XNNPACK's faults."]
