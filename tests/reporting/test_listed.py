from pathlib import Path

import pytest

from xnn_conform.findings.fault_list import listed_faults
from xnn_conform.reporting.html import html_text
from xnn_conform.reporting.markdown import issue_text, markdown_text
from xnn_conform.reporting.terminal import summary_text
from xnn_conform.reporting.wording import listed_lines

LISTED = listed_faults()["three_clamps"]

REPORTS = {
    "terminal": lambda results: summary_text(results, Path()),
    "markdown": lambda results: markdown_text(results, None),
    "html": lambda results: html_text(results, None),
    "issue": lambda results: issue_text(results.findings[0], results.runs),
}


@pytest.mark.parametrize("report", REPORTS)
def test_each_report_says_that_a_finding_is_listed_and_it_still_fails(make, report):
    results = make.results(make.finding(listed="three_clamps"))
    text = REPORTS[report](results)
    assert "It is probably three_clamps" in text
    assert LISTED.summary in text
    assert ("src/subgraph.c:3084" in text) == (report in ("html", "issue"))
    assert results.exit_code == 1
    assert "It is probably" not in REPORTS[report](make.results(make.finding()))


def test_an_unlisted_form_is_not_filed_under_a_listed_fault(make):
    results = make.results(make.finding(listed="three_clamps"), make.finding(id="other", error=1e-3))
    assert {one.id: bool(listed_lines(one)) for one in results.findings} == {"abs-wrong": True, "other": False}


def test_a_fault_that_this_version_does_not_list_is_only_named(make):
    lines = listed_lines(make.finding(listed="from_later"), with_cause=True)
    assert lines == ["It is probably from_later on xnn-conform's list of XNNPACK's faults."]
