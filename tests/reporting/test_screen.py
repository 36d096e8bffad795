"""Whatever was found, a command's summary fits a screen, and starts with what matters most."""

import re
from pathlib import Path

import pytest

from xnn_conform.core import CELL_DATATYPES
from xnn_conform.diagnosis.records import Diagnosis
from xnn_conform.findings import FaultClass
from xnn_conform.findings.fault_list import listed_faults
from xnn_conform.judge import Verdict
from xnn_conform.ops import OPS
from xnn_conform.reporting import Comparison
from xnn_conform.reporting.diagnosis import Examined, model_text
from xnn_conform.reporting.entries import entries_of
from xnn_conform.reporting.screen import HEIGHT, WIDTH, fit, height, listing, wrapped
from xnn_conform.reporting.terminal import summary_text
from xnn_conform.results import ModelRun, Remark
from xnn_conform.results.models import NodeRow
from xnn_conform.runtime import FaultKind

ISAS = ("sse2", "sse41", "avx", "avx2", "avx512")
OUT = Path("xnn-conform-out")
LONG = "Many words follow one another here. " * 40


def check_screen(text):
    assert height(text) <= HEIGHT
    may_be_long = ("    xnn-conform replay", "PASS", "FAIL", "INCOMPLETE")
    assert [line for line in text.splitlines() if len(line) > WIDTH and not line.startswith(may_be_long)] == []


def real_build(make, findings_each):
    subjects = [{"backend": "xnnpack", "variant": f"2026 01234567 {isa}"} for isa in ISAS]
    parts = [make.run(identity={"isa": isa}, **subject) for isa, subject in zip(ISAS, subjects, strict=True)]
    for subject in subjects:
        parts += [make.cell(op, str(t), wanted=9, **subject) for op in list(OPS)[:9] for t in CELL_DATATYPES]
        texts = {"title": LONG, "summary": LONG, "stack": ("function",) * 60, "replay_options": "--library " * 12}
        names = (f"{subject['variant'].split()[-1]}-{number}" for number in range(findings_each))
        parts += [make.finding(id=name, listed=name.partition("-")[2], **texts, **subject) for name in names]
    return make.results(*parts)


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize("findings", [0, 2, 20])
def test_a_run_fits_and_keeps_its_verdict_a_finding_and_its_warnings(make, findings, has_baseline):
    results = real_build(make, findings)
    results.runs[0].partial, results.fixed = "it was interrupted", [LONG] * 3 + list(map(str, range(50)))
    comparison = Comparison(results, real_build(make, 0), "old") if has_baseline else None
    check_screen(text := summary_text(results, OUT, comparison))
    assert text.splitlines()[-2].startswith("FAIL" if findings else "INCOMPLETE")
    assert "is partial: it was interrupted" in text and ("xnn-conform replay" in text) == bool(findings)
    assert ("Baseline: old" in text) == has_baseline


@pytest.mark.parametrize("peers", [1, 5])
def test_a_benchmark_fits_and_shows_the_slowest(make, peers):
    timings = [
        make.timing(
            workload=f"family{number % 12}.{'layer' * 9}.{number}",
            cell=("abs", "fp32"),
            threads=threads,
            peer=f"xnnpack {isa}",
            ratio=1 + number,
            variant=isa,
            first_result=0.5,
        )
        for number in range(100)
        for threads in (1, 8)
        for isa in ISAS[:peers]
    ]
    check_screen(text := summary_text(make.results(*timings), OUT))
    assert re.search(r"^family0\.\w+\.0 .* 1x$", text, re.M) and "The median speed-up is 50.5x" in text


def test_a_model_with_many_signatures_fits_and_the_one_with_a_fault_is_told(make, monkeypatch):
    def examined(number):
        texts = {"origin": "path/" * 30, "operator": "depthwise_convolution_2d (qint8, qcint8)", "output": "fp32 1x9x9"}
        verdicts = [Verdict.FAIL if (number, row) == (30, 150) else Verdict.PASS for row in range(200)]
        rows = [NodeRow(number=row, part=1, verdict=one, error=0.0, **texts) for row, one in enumerate(verdicts)]
        counts = dict.fromkeys(("nodes", "judged_nodes", "multiply_adds", "judged_multiply_adds"), 200)
        run = ModelRun(backend="simd", file="m", rows=rows, hosted=[Remark("Erf", 2, "a", LONG)] * 9, **counts)
        run.first_fault = "node 150" * (number == 30)
        return Examined(f"signature {number}", "", Diagnosis(None, [], [], []), run)

    all_examined = list(map(examined, range(40)))
    rows = {id(one.diagnosis): one.run.rows for one in all_examined}  # The terminal takes its rows from the diagnosis.
    monkeypatch.setattr("xnn_conform.reporting.diagnosis.rows_of", lambda diagnosis, **_: rows[id(diagnosis)])
    results = make.results(make.finding())
    results.models = [one.run for one in all_examined]
    screen, whole = (
        model_text(results, all_examined, entries_of(results), None, OUT, in_full=full) for full in (False, True)
    )
    check_screen(screen)
    assert screen.startswith("== signature 30") and re.search(r"^ +150 .*FAIL", screen, re.M)
    assert "give --all" in screen and "xnn-conform replay" in screen and screen.splitlines()[-1].startswith("FAIL")
    assert "give --all" not in whole and whole.count("fp32 1x9x9") == 40 * 200


def test_what_is_unlisted_comes_first_and_then_what_a_model_can_reach(make):
    reached = next(fault.id for fault in listed_faults().values() if fault.model_cases)
    first, second, third = [fault.id for fault in listed_faults().values() if not fault.model_cases][:3]
    empty = {"kind": FaultKind.garbage_shape, "conditions": ("empty_tensor",), "hits": 50}
    in_order = {
        "exp": {"fault_class": FaultClass.edge},
        "log": {"listed": reached, "fault_class": FaultClass.edge},
        "tanh": {"listed": first, "kind": FaultKind.heap_corruption},
        "abs": {"listed": second, "kind": FaultKind.wrong_shape, "hits": 9},
        "negate": {"listed": third, **empty},
    }
    forms = (make.finding(op, backend="xnnpack", **fields) for op, fields in in_order.items())
    results = make.results(make.run(backend="xnnpack"), *forms)
    text = summary_text(results, OUT)
    assert re.findall(r"findings/(\w+)-wrong", text) == list(in_order)
    assert text.count("It is NOT on the list") == text.count("A model can reach it") == 1
    assert "Not on the list of XNNPACK's faults: 1. A model can reach 1." in " ".join(text.split())
    results.fail_on = (FaultClass.bug,)  # What fails the run comes before all that.
    assert re.findall(r"findings/(\w+)-wrong", summary_text(results, OUT))[0] == "tanh"


def test_the_list_of_faults_is_not_held_against_another_backend(make):
    assert "list" not in summary_text(make.results(make.finding(), make.finding("exp")), OUT)


def test_a_part_that_is_cut_says_so_and_a_huge_item_does_not_vanish():
    parts = [listing([f"Line {number}." for number in range(99)], rank=1), listing([LONG * 9], rank=0)]
    (lines, huge), is_cut = fit(parts, 30)
    assert (is_cut, height(lines) + height(huge) + 2) == (True, 30)
    assert lines.endswith("Line 6.\n... and 92 more") and huge.endswith(" ...")


def test_wrapping_keeps_sentences_whole():
    sentences = [f"Sentence {number} has {'some words ' * 5}in it." for number in range(4)]
    assert wrapped(" ".join(sentences)).splitlines() == sentences
