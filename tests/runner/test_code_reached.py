"""With coverage counters, a form names the microkernels and rewrites that its case ran."""

import shutil

import pytest

from xnn_conform.backends import Backend
from xnn_conform.reporting.html import html_text
from xnn_conform.reporting.markdown import issue_text, markdown_text
from xnn_conform.reporting.terminal import finding_text
from xnn_conform.results import Results, merge
from xnn_conform.triage.code_reached import plain_name
from xnn_conform.triage.starting import start_tester
from xnn_conform.triage.triage import investigate

CRASH, HEAP_OVERRUN = 7001, 7003


@pytest.fixture(scope="module")
def form_of(compile_toy):
    if not shutil.which("clang"):
        pytest.skip("gcc cannot make a table of coverage points")
    library = compile_toy("-shared", "-g1", "-fsanitize-coverage=inline-8bit-counters,pc-table", compiler="clang")
    with start_tester(Backend("xnnpack", library=library)) as tester:
        yield lambda case: investigate(tester, case, tester.check(case).fault)


def test_a_form_names_its_microkernel_and_then_its_rewrite(form_of, unary):
    assert form_of(unary("negate", 1, 2, 3)).ran == ("toy_negate_ukernel", "toy_rewrite")


def test_a_rewrite_that_only_looked_at_the_graph_is_not_named(form_of, unary):
    assert form_of(unary("abs", 5, -2, 31337)).ran == ()


@pytest.mark.parametrize(("first", "kind"), [(CRASH, "crash"), (HEAP_OVERRUN, "heap_corruption")])
def test_a_stray_access_has_its_stack(first, kind, form_of, unary):
    form = form_of(unary("abs", first, *[1] * 15))
    assert (form.kind, form.stack[:1]) == (kind, ("toy_misbehave",))


def test_every_report_names_the_code(form_of, unary, tmp_path):
    results = merge([Results(forms=[form_of(unary("negate", 1, 2, 3))])])
    (finding,) = results.findings
    pages = markdown_text(results, None), html_text(results, None)
    for text in (finding_text(finding, tmp_path), issue_text(finding, []), *pages):
        assert "toy_negate_ukernel" in text and "toy_rewrite" in text


def test_a_mangled_name_is_made_plain():
    assert plain_name("_ZN7xnnpack12_GLOBAL__N_114FallbackToFp32EP12xnn_subgraph") == "xnnpack::FallbackToFp32"
    assert plain_name("_ZL4pack3Row") == "pack"
    assert plain_name("xnn_f32_gemm_4x8") == "xnn_f32_gemm_4x8"
