import pytest

from xnn_conform.reporting import Comparison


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
        ("fail", "pass", "fixed", 0),
        ("fail", "fail", None, 0),
        ("unsupported", "pass", "newly supported", 0),
    ],
)
def test_a_change_of_verdict(make, old, new, kind, exit_code):
    before, after = (make.results(make.cell("add"), make.cell(verdict=verdict)) for verdict in (old, new))
    assert changes(after, before) == ([(kind, "abs.fp32")] if kind else [], exit_code)


def test_findings_match_by_cause_across_builds(make):
    before = make.results(make.finding(variant="old"), make.finding("negate", variant="old"))
    after = make.results(make.finding(id="renamed"), make.cell("negate"), make.finding("exp"))
    expected = [("newly failing", "exp-wrong"), ("fixed", "negate-wrong"), ("fixed", "negate.fp32")]
    assert changes(after, before) == (expected, 1)


def test_what_was_not_tested_is_not_called_fixed(make):
    assert changes(make.results(make.cell("add")), make.results(make.cell("add"), make.finding())) == (
        [("not comparable", "abs.fp32")],
        0,
    )


@pytest.mark.parametrize(("seed", "exit_code"), [(1, 1), (2, 0)])
def test_an_old_fault_in_another_cell_is_excused_by_another_seed(make, seed, exit_code):
    before = make.results(make.finding(), make.cell(datatype="fp16"))
    spread = make.cell(datatype="fp16", verdict="fail", findings=["abs-wrong"])
    assert Comparison(make.results(make.run(seed=seed), make.finding(), spread), before).exit_code == exit_code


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
