from xml.etree import ElementTree

import pytest

from xnn_conform.findings import FaultClass
from xnn_conform.judge import Verdict
from xnn_conform.reporting import Comparison, write_reports
from xnn_conform.reporting.terminal import summary_text, whole_text
from xnn_conform.results import Replay, ReplayOutcome, Suite
from xnn_conform.results.baselines import case_digest
from xnn_conform.results.models import Difference, ModelRun


def changes(results, baseline):
    comparison = Comparison(results, baseline)
    return [(change.kind, change.what) for change in comparison.changes], comparison.exit_code


@pytest.mark.parametrize(
    ("old", "new", "kind", "exit_code"),
    [
        ("pass", "pass", None, 0),
        ("pass", "fail", "newly failing", 1),
        ("refused", "fail", "newly failing", 1),
        ("pass", "unsupported", "newly unsupported", 1),
        ("pass", "refused", "newly unsupported", 1),
        ("fail", "unsupported", "newly unsupported", 1),
        ("pass", "inconclusive", "newly inconclusive", 1),
        ("fail", "pass", "not seen", 0),
        ("fail", "fail", "newly failing", 1),  # With no finding, nothing shows that it is the same bug.
        ("unsupported", "pass", "newly supported", 0),
    ],
)
def test_a_change_of_verdict(make, old, new, kind, exit_code):
    before, after = (make.results(make.cell("add"), make.cell(verdict=verdict)) for verdict in (old, new))
    assert changes(after, before) == ([(kind, "abs.fp32")] if kind else [], exit_code)


def test_a_baseline_does_not_hide_outputs_that_rounding_cannot_explain(make):
    results = make.results(make.cell())
    sizes = dict.fromkeys(("largest", "rms", "runs", "largest_by_rounding", "rms_by_rounding", "not_finite"), 1)
    counts = dict.fromkeys(("nodes", "judged_nodes", "multiply_adds", "judged_multiply_adds"), 1)
    difference = Difference(output="y", is_rounding=False, **sizes)
    results.models.append(ModelRun(backend="simd", file="m.onnx", differences=[difference], **counts))
    assert changes(results, make.results(make.cell())) == ([], 1)


def test_findings_match_by_identity_across_builds(make):
    before = make.results(make.finding(variant="old"), make.finding("negate", variant="old"))
    after = make.results(make.finding(id="renamed"), make.cell("negate"), make.finding("exp"))
    expected = [("new", "exp-wrong"), ("still failing", "abs-wrong")]
    expected += [("not seen", "negate-wrong"), ("not seen", "negate.fp32")]
    assert changes(after, before) == (expected, 1)


def test_what_was_not_tested_is_not_called_fixed(make):
    assert changes(make.results(make.cell("add")), make.results(make.cell("add"), make.finding())) == (
        [("not checked", "abs-wrong"), ("not comparable", "abs.fp32")],
        0,
    )


@pytest.mark.parametrize(("seed", "exit_code"), [(1, 1), (2, 0)])
def test_an_old_fault_in_another_cell_is_excused_by_another_seed(make, seed, exit_code):
    before = make.results(make.finding(), make.cell(datatype="fp16"))
    spread = make.cell(datatype="fp16", verdict="fail")
    after = make.results(make.run(seed=seed), make.finding(seen_in=("abs.fp32", "abs.fp16")), spread)
    assert Comparison(after, before).exit_code == exit_code


def test_an_old_form_neither_excuses_nor_aggravates_a_new_one_in_its_finding(make):
    old, new = make.finding(listed="one"), make.finding(id="new", listed="one", fault_class=FaultClass.edge)
    before, after = make.results(old), make.results(old, new)
    assert (len(after.findings), Comparison(after, before).exit_code) == (1, 1)
    after.fail_on = (FaultClass.bug,)
    assert Comparison(after, before).exit_code == 0


@pytest.mark.parametrize(
    ("invoke", "spread", "cpu", "kind"),
    [
        (1.05, 0.0, "A CPU", None),
        (1.3, 0.0, "A CPU", "slower"),
        (1.3, 0.2, "A CPU", None),
        (0.5, 0.0, "A CPU", "faster"),
        (3.0, 0.0, "Another", "not comparable"),
    ],
)
def test_time_must_change_beyond_the_noise(make, invoke, spread, cpu, kind):
    after = make.results(make.run(cpu=cpu), make.timing(invoke, spread=spread))
    expected = [(kind, "unary.abs.fp32")] if kind else []
    assert changes(after, make.results(make.timing(1.0))) == (expected, int(kind == "slower"))


@pytest.mark.parametrize(("golden", "kind"), [(1.0, "slower"), (1.9, "not comparable"), (5.0, "not comparable")])
def test_a_busy_machine_is_no_regression(make, golden, kind):
    def timed(ours, theirs):
        return make.results(make.timing(ours), make.timing(theirs, backend="golden"))

    assert changes(timed(2.0, golden), timed(1.0, 1.0)) == ([(kind, "unary.abs.fp32")], int(kind == "slower"))


def test_a_partial_run_does_not_pass(make):
    assert changes(make.results(make.run(partial="stopped"), make.cell()), make.results(make.cell())) == ([], 2)


def test_an_unrelated_baseline_is_refused(make):
    with pytest.raises(ValueError, match="same backend"):
        Comparison(make.results(make.cell()), make.results(make.cell(backend="golden")))


def test_a_change_gives_no_reason_of_an_unrelated_case(make):
    counts = {Verdict.PASS: 3, Verdict.FAIL: 1, Verdict.INCONCLUSIVE: 1}
    after = make.results(make.finding(), make.cell(counts=counts, reason="too much is open"))
    details = [change.detail for change in Comparison(after, make.results(make.cell())).changes]
    assert details == ["The tail is wrong.", "Was pass, now fail."]


def test_a_rebuilt_library_is_compared_by_instruction_set(make):
    def tested(build, **verdicts):
        runs = [make.run(variant=f"{build} {isa}", identity={"isa": isa}) for isa in verdicts]
        return make.results(*runs, *(make.cell(variant=f"{build} {isa}", verdict=v) for isa, v in verdicts.items()))

    comparison = Comparison(tested("new", sse2="unsupported", avx="pass"), tested("old", sse2="pass", avx="pass"))
    assert [(one.kind, one.subject) for one in comparison.changes] == [("newly unsupported", "simd new sse2")]


def test_every_report_names_the_baseline_and_lists_each_group(make, tmp_path):
    fixed, failing, unchecked = old = [make.finding(op) for op in ("abs", "negate", "tanh")]
    results = make.results(make.cell(), failing, make.finding("exp"))
    results.replays = [
        Replay(backend="simd", variant="avx2", case=case_digest(one.case_text), outcome=outcome)
        for one, outcome in ((fixed, ReplayOutcome.passes), (unchecked, ReplayOutcome.undecided))
    ]
    comparison = Comparison(results, make.results(*old), "last-week")
    write_reports(results, tmp_path, comparison)
    files = [(tmp_path / name).read_text() for name in ("report.md", "report.html", "junit.xml")]
    for text in (whole_text(results, tmp_path, comparison), *files):
        assert "Baseline: last-week (simd avx2 of 2026-01-02)" in text
        assert "1 new, 1 fixed, 1 still failing, 1 not checked" in text
        assert all(one.id in text for one in (*old, results.findings[0]))
        assert all(one.title in text for one in old) or text.startswith("<?xml")
    cases = ElementTree.parse(tmp_path / "junit.xml").iterfind("testsuite[@name='baseline']/testcase")
    assert {case.get("name").removesuffix(" on simd avx2"): [child.tag for child in case] for case in cases} == {
        "new: exp-wrong": ["failure"],
        "fixed: abs-wrong": [],
        "fixed: abs.fp32": [],
        "still failing: negate-wrong": ["skipped"],
        "not checked: tanh-wrong": ["skipped"],
        "not comparable: tanh.fp32": ["skipped"],
    }


def test_a_finding_with_a_new_form_is_new_and_not_also_still_failing(make):
    old, new = make.finding(listed="one"), make.finding(id="new", listed="one", fault_class=FaultClass.edge)
    (change,) = Comparison(make.results(old, new), make.results(old)).changes
    assert change.kind == "new" and "the baseline's abs-wrong, which lacks this form" in change.detail


def test_one_fault_is_one_regression_whatever_cells_and_instruction_sets_show_it(make, tmp_path):
    isas, failing = ("avx", "avx2"), ("abs.fp32", "abs.fp16")
    runs = [make.run(variant=isa) for isa in isas]
    cells = [make.cell(op, t, variant=isa) for isa in isas for op in ("abs", "exp") for t in ("fp32", "fp16")]
    forms = [make.finding(id=isa, variant=isa, seen_in=failing) for isa in isas]
    after = make.results(*runs, *forms, *cells[:3], make.cell("exp", "fp16", "unsupported", variant="avx"), *cells[4:])
    comparison = Comparison(after, make.results(*runs, *cells))
    assert "FAIL: 2 regressions since the baseline" in summary_text(after, tmp_path, comparison)
    assert "Newly unsupported: 1 verdict\n    exp.fp16" in summary_text(after, tmp_path, comparison)
    assert "Newly failing: 4 verdicts, all from the new findings" in whole_text(after, tmp_path, comparison)


def test_graphs_of_other_operators_say_nothing_about_a_finding(make):
    def graphs(verdict):
        return Suite(backend="simd", variant="avx2", name="graphs", counts={verdict: 5})

    before = make.results(make.finding(seen_in=("abs.fp32", "graphs")), graphs(Verdict.FAIL))
    assert ("not checked", "abs-wrong") in changes(make.results(make.cell("add"), graphs(Verdict.PASS)), before)[0]


def test_a_suite_of_invalid_cases_need_not_have_a_valid_step(make):
    before, after = make.results(make.cell()), make.results(make.cell())
    for results, verdict in ((before, Verdict.PASS), (after, Verdict.REFUSED)):
        subject = {"backend": results.cells[0].backend, "variant": results.cells[0].variant}
        results.suites.append(Suite(**subject, name="invalid", verdict=verdict, examples=1, counts={verdict: 1}))
    assert changes(after, before) == ([], 0)
