"""With coverage counters, a finding names the function that only its failing cases reach."""

import shutil

import pytest
from xnn_conform.triage.suspects import plain_name

from xnn_conform.backends import Backend
from xnn_conform.findings import Suspect
from xnn_conform.isolation.starting import start_worker
from xnn_conform.reporting.html import html_text
from xnn_conform.reporting.markdown import issue_text, markdown_text
from xnn_conform.reporting.terminal import finding_text
from xnn_conform.results import Results, merge
from xnn_conform.triage.tester import Tester
from xnn_conform.triage.triage import investigate

CRASH, HEAP_OVERRUN, OVERRUN = 7001, 7003, 7004


@pytest.fixture(scope="module")
def finding_for(compile_toy):
    if not shutil.which("clang"):
        pytest.skip("gcc cannot make a table of coverage points")
    library = compile_toy("-shared", "-g1", "-fsanitize-coverage=inline-8bit-counters,pc-table", compiler="clang")
    with start_worker(Backend("xnnpack", library=library)) as worker:
        checker = Tester(worker)
        yield lambda case: investigate(checker, case, checker.check(case).fault)


@pytest.mark.parametrize("first", [CRASH, OVERRUN])
def test_a_case_that_ends_its_process_has_a_suspect(first, finding_for, unary):
    assert finding_for(unary("abs", first, 2, 3)).suspect.function == "toy_misbehave"


def test_damage_to_the_heap_has_the_stack_of_the_write(finding_for, unary):
    finding = finding_for(unary("abs", HEAP_OVERRUN, *[1] * 15))
    assert (finding.kind, finding.stack[:1]) == ("heap_corruption", ("toy_misbehave",))


def test_code_that_passing_cases_reach_too_is_no_suspect(finding_for, unary):
    assert finding_for(unary("abs", 5, -2, 31337)).suspect is None


def test_every_report_names_the_suspect_and_the_other_symptoms(finding_for, unary, tmp_path):
    findings = [finding_for(unary("abs", first, 2)) for first in (CRASH, OVERRUN)]
    results = merge([Results(findings=findings)])
    (finding,) = results.findings
    (other,) = (one.title for one in findings if one.title != finding.title)
    assert finding.suspect in (Suspect("toy_misbehave", "toy_library.c"), Suspect("toy_misbehave"))
    pages = markdown_text(results, None), html_text(results, None)
    for text in (finding_text(finding, tmp_path), issue_text(finding, []), *pages):
        assert "Suspect" in text
        assert other.partition(") ")[2] in text


def test_a_mangled_name_is_made_plain():
    assert plain_name("_ZN7xnnpack12_GLOBAL__N_114FallbackToFp32EP12xnn_subgraph") == "xnnpack::FallbackToFp32"
    assert plain_name("_ZL4pack3Row") == "pack"
    assert plain_name("xnn_f32_gemm_4x8") == "xnn_f32_gemm_4x8"
