"""Comparing two builds. `Built` is golden with the quirks that its library file names."""

import re

import pytest

from xnn_conform.core import Datatype
from xnn_conform.graph import example_case, infer_shapes, validate
from xnn_conform.graph.layers import layers_of
from xnn_conform.results import load_results
from xnn_conform.scheduling.layers import layers_to_compare
from xnn_conform.triage.slowdowns import slowdown


@pytest.fixture
def compare(command, faulty_backends, tmp_path):
    def run(new, old, op="abs"):
        (tmp_path / "new").write_text(new)
        (tmp_path / "old").write_text(old)
        options = ("--op", op, "--datatype", "fp32", "--examples", 4, "--seed", 1, "--jobs", 1)
        done = command("run", "--backend", "Built", "--library", "new", "--against", "old", *options)
        return done, load_results(tmp_path / "xnn-conform-out")

    return run


def test_identical_outputs_are_neither_judged_nor_called_right(compare):
    done, results = compare("wrong:abs", "wrong:abs")
    assert done.returncode == 0, done.stdout
    assert results.cells[0].verdict == "same" and "pass" not in results.cells[0].counts
    assert "PASS: No regressions" in done.stdout


@pytest.mark.parametrize(("quirk", "kind"), [("wrong", "wrong_result"), ("lacks", "wrong_status"), ("crash", "crash")])
def test_what_got_worse_is_one_small_finding_that_replays(compare, command, quirk, kind):
    done, results = compare(f"{quirk}:abs", "")
    (finding,) = results.findings
    assert (done.returncode, finding.kind, finding.ops) == (1, kind, ["abs"])
    assert finding.identity.elements <= 3
    replay = ("replay", f"xnn-conform-out/{finding.case}", "--backend", "Built", "--library", "new", "--against")
    assert [command(*replay, reference).returncode for reference in ("old", "new")] == [1, 0]


@pytest.mark.slow
@pytest.mark.parametrize(("new", "old"), [("crash", "wrong"), ("race", "race"), ("crash", "race")])
def test_a_case_that_fails_on_the_reference_too_is_no_regression(compare, new, old):
    _, results = compare(f"{new}:abs", f"{old}:abs")
    # Below three elements, the wrong build is right.
    assert all(old == "wrong" and form.identity.elements < 3 for form in results.forms)


def test_a_build_on_which_nothing_could_be_compared_does_not_pass(compare):
    done, _ = compare("crash:abs", "crash:abs")
    assert done.returncode == 2


def test_a_fix_is_named(compare):
    done, results = compare("", "wrong:abs")
    assert done.returncode == 0 and results.cells[0].changes["fixed"]
    assert re.search(r"Fixed: abs\(.*\) gives 77", done.stdout)


def test_other_bits_within_the_bounds_are_named(compare):
    done, _ = compare("nudged:sigmoid", "", op="sigmoid")
    assert done.returncode == 0
    assert "other bits than the reference's" in done.stdout and "in sigmoid.fp32" in done.stdout


@pytest.mark.slow
def test_a_slowdown_is_a_regression_with_a_small_file(compare, command):
    done, results = compare("slow:abs", "")
    (finding,) = results.findings
    assert (done.returncode, finding.kind) == (1, "slower") and len(finding.case_text) < 1000
    replay = ("replay", f"xnn-conform-out/{finding.case}", "--backend", "Built", "--library", "new")
    assert command(*replay, "--against", "old").returncode == 1
    assert command(*replay).stdout.startswith("SKIP")


def test_a_reference_needs_a_library(command):
    done = command("run", "--against", "old.so")
    assert done.returncode == 2 and "--against needs a library" in done.stderr


class Clock:
    """Stands in for a worker, and gives these times in turn, in milliseconds."""

    def __init__(self, *times):
        self.times, self.calls = times, 0

    def time_invoke(self, case):
        self.calls += 1
        return self.times[(self.calls - 1) % len(self.times)] / 1000


@pytest.mark.parametrize(
    ("ours", "theirs", "is_slower"),
    [
        ([2], [1], True),
        ([2, 5, 2.2], [1, 1.1, 1], True),
        ([1.4], [1], False),
        ([3] * 29 + [1], [1], False),  # One quiet round clears it.
        ([2], [1] + [2] * 29, False),  # Only the reference had a quiet round.
        ([0.002], [0.001], False),
    ],
)
def test_only_a_clear_slowdown_that_repeats_counts(ours, theirs, is_slower):
    assert bool(slowdown(Clock(*ours), Clock(*theirs), example_case("fully_connected", Datatype.fp32))) == is_slower


@pytest.mark.parametrize(("factor", "is_slower"), [(2, False), (2.5, True)])
def test_the_place_of_a_short_loop_may_double_its_time(factor, is_slower):
    assert bool(slowdown(Clock(factor), Clock(1), example_case("abs", Datatype.bf16))) == is_slower


@pytest.mark.parametrize("op", ["convolution_2d", "depthwise_convolution_2d", "fully_connected"])
@pytest.mark.parametrize("datatype", [Datatype.fp32, Datatype.qint8])
def test_the_layers_of_bench_are_timed_and_deep_stacks_are_compared(op, datatype):
    layers = list(layers_to_compare(op, datatype, seed=5, threads=1))
    of_bench = [layer.case(5).steps[0].shapes for layer in layers_of(op, datatype) if layer.shape != "small"]
    assert [layer.steps[0].shapes for layer in layers if layer.shows] == of_bench
    assert {len(layer.subgraph.nodes) for layer in layers if not layer.shows} == {70}
    for layer in layers[len(of_bench) :]:
        validate(layer.subgraph)
        infer_shapes(layer.subgraph, layer.steps[0].shapes)
