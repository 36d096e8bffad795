from pathlib import Path

import pytest

from xnn_conform.findings.classes import FaultClass
from xnn_conform.graph import case_text
from xnn_conform.graph.case_reader import parse_case
from xnn_conform.judge import Caveat
from xnn_conform.reporting.caveats import CAVEAT_WORDS, caveat_lines
from xnn_conform.reporting.html import html_text
from xnn_conform.reporting.markdown import issue_text, markdown_text
from xnn_conform.reporting.terminal import summary_text


def with_deprecated_flag(finding):
    case = parse_case(finding.case_text)
    case.flags = frozenset(["force_fp16_inference"])
    finding.case_text = case_text(case)
    return finding


def test_every_caveat_has_words():
    assert CAVEAT_WORDS.keys() == set(Caveat)


@pytest.mark.parametrize("fault_class", FaultClass)
def test_each_report_says_why_a_finding_is_an_edge_case(make, fault_class):
    results = make.results(with_deprecated_flag(make.finding(fault_class=fault_class)))
    texts = summary_text(results, Path()), markdown_text(results, None), html_text(results, None)
    for text in (*texts, issue_text(results.findings[0], results.runs)):
        assert ("a deprecated flag (xnnpack.h:48, 55)" in text) == (fault_class is FaultClass.edge)


def test_a_case_that_cannot_be_read_gets_no_reason(make):
    assert caveat_lines(make.finding(fault_class=FaultClass.edge, case_text="{")) == []
