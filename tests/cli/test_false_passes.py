"""A backend does not pass by refusing what it should run, and one that is honest about what it lacks does."""

import json
import os
import platform
import shlex

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.onnx_files import write
from xnn_conform.backends import Backend
from xnn_conform.graph.examples import example_case
from xnn_conform.scheduling.tasks import select_cells
from xnn_conform.shrinking.tensors import element_count
from xnn_conform.triage.repetition import Failure
from xnn_conform.triage.starting import start_tester
from xnn_conform.triage.triage import Triage

FEW = ("--datatype", "fp32", "--seed", 1, "--examples", 4, "--jobs", 1)
#: As in the toy library.
IN_RESHAPE, IN_INVOKE, CRASH_WITHOUT_AVX = 6101, 6103, 7101


def chain(shape, *ops, first=1, flags=()):
    graph = xc.Subgraph()
    value = graph.input("x", "fp32", shape)
    for op in ops:
        value = getattr(graph, op)(value)
    graph.output("y", value)
    return xc.Case(graph, [xc.Step({"x": np.full(shape, first, np.float32)})], flags=frozenset(flags))


def form_that_replays(backend, case, tmp_path):
    with start_tester(backend) as tester:
        form = Triage(tester).form_of(Failure(case, tester.check(case).fault))
    (path := tmp_path / "case.json").write_text(form.case_text)
    shrunk = xc.load_case(path)
    with start_tester(backend) as tester:
        assert tester.check(shrunk).fault.kind is form.kind
    return form, shrunk


@pytest.mark.parametrize(
    ("backend", "op"),
    [
        ("RefusesLarge", "abs"),
        ("FailsInvoke", "abs"),
        ("LostConvolution", "convolution_2d"),
        ("SoftmaxByFours", "softmax"),
    ],
)
@pytest.mark.slow
def test_a_plug_in_that_refuses_too_much_has_a_small_finding(command, tmp_path, faulty_backends, backend, op):
    run = command("run", "--backend", backend, "--op", op, *FEW)
    findings = json.loads((tmp_path / "xnn-conform-out/results.json").read_text())["findings"]
    assert run.returncode == 1 and {finding["kind"] for finding in findings} == {"wrong_status"}
    case = xc.load_case(tmp_path / "xnn-conform-out" / findings[0]["case"])
    assert case.ops == [op] and element_count(case) < 200
    advice = next(line for line in run.stdout.splitlines() if "xnn-conform replay" in line)
    assert command(*shlex.split(advice)[1:]).returncode == 1


@pytest.mark.parametrize(
    ("case", "said"),
    [
        (chain([IN_RESHAPE], "abs"), "XNNPACK's own tests run such a node"),
        (chain([IN_INVOKE], "abs"), "after a good reshape and setup"),
        (example_case("add", "fp32"), "XNNPACK's own tests run such a node"),
        (example_case("abs", "fp16"), "it is an ordinary node"),
    ],
)
def test_a_library_must_run_what_xnnpacks_own_tests_run(toy, tmp_path, case, said):
    with start_tester(backend := Backend("xnnpack", toy)) as tester:
        assert said in tester.check(case).fault.summary
    form, shrunk = form_that_replays(backend, case, tmp_path)
    assert (form.kind, shrunk.ops) == ("wrong_status", case.ops)


def test_a_real_build_runs_every_example_that_it_must():
    if not (library := os.environ.get("XNN_CONFORM_TEST_2026")):
        pytest.skip("needs a real build")
    with start_tester(Backend("xnnpack", library)) as tester:
        assert [cell for cell in select_cells() if tester.failing_examples(*cell)] == []


@pytest.mark.parametrize(
    ("backend", "case"),
    [
        ("NoConvolution", example_case("convolution_2d", "fp32")),
        ("Idle", chain([5], "abs")),
        ("Choosy", chain([5], "abs")),
    ],
)
def test_a_plug_in_may_lack_an_operator_or_a_rank(faulty_backends, backend, case):
    with start_tester(Backend(backend)) as tester:
        assert tester.check(case).verdict == "unsupported"


@pytest.mark.slow
def test_what_was_named_and_never_judged_is_no_pass(command, tmp_path, faulty_backends):
    run = command("run", "--backend", "NoConvolution", "--op", "abs", "--op", "convolution_2d", *FEW)
    assert run.returncode == 2 and "no valid case of convolution_2d was judged" in run.stderr
    assert "Tested: NoConvolution" in run.stdout
    assert (tmp_path / "xnn-conform-out/report.md").read_text().startswith("## INCOMPLETE")


@pytest.mark.parametrize("case", [chain([2, 2], "abs", "negate"), chain([2], "abs")], ids=["exposed", "example"])
def test_a_crash_while_a_refusal_is_tested_is_a_finding(faulty_backends, tmp_path, case):
    assert form_that_replays(Backend("RefusesOrCrashes"), case, tmp_path)[0].kind == "crash"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the sets are x86-64's")
def test_a_crash_in_the_second_run_of_a_consistency_check_is_a_finding(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("xnn_conform.isolation.runner.worker.rival_of", lambda isa, processor: "sse2")
    case = chain([3], "abs", first=CRASH_WITHOUT_AVX, flags=["slow_consistent_arithmetic"])
    form, _ = form_that_replays(Backend("xnnpack", toy), case, tmp_path)
    assert form.kind == "crash" and "with the kernels for sse2" in form.summary


@pytest.mark.slow
def test_a_part_that_strays_where_the_bounds_say_nothing_is_no_pass(command, tmp_path, faulty_backends):
    random, layers = np.random.default_rng(0), range(14)
    nodes = " ".join(f"m{n} = MatMul(t{n}, w{n}) t{n + 1} = Tanh(m{n})" for n in layers)
    text = f"(float[2, 64] t0) => (float[2, 64] t14) {{ {nodes} }}"
    path = write(tmp_path, text, **{f"w{n}": random.uniform(-0.3, 0.3, (64, 64)) for n in layers})
    result = command("model", path, "--backend", "DeepLayer")
    assert result.returncode == 2 and result.stdout.splitlines()[-1].startswith("INCOMPLETE")
    assert (tmp_path / "xnn-conform-out/report.md").read_text().startswith("## INCOMPLETE")
    assert "PASS" not in (tmp_path / "xnn-conform-out/report.html").read_text()
