"""The backend `litert`: what counts as tested, whose fault a failure is, and what a finding leaves behind."""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from tests.litert.builds import has_the_known_faults
from xnn_conform import litert
from xnn_conform.backends import Backend
from xnn_conform.judge import judge
from xnn_conform.litert.runtime import LitertRuntime
from xnn_conform.runtime import recorded_outcome
from xnn_conform.triage.starting import start_tester


def case_of(define, *shapes, datatype="fp32", **settings):
    g = xc.Subgraph()
    g.output("y", define(g, g.input("x", datatype, shapes[0])))
    arrays = (np.linspace(1, 2, np.prod(shape)).astype(g.inputs[0].datatype.storage).reshape(shape) for shape in shapes)
    return xc.Case(g, [xc.Step({"x": array}) for array in arrays], **settings)


def layer(g, x):
    return g.fully_connected(g.tanh(x), g.constant(np.arange(12, dtype=np.float32).reshape(4, 3)))


def accumulator(g, x):
    state = g.persistent("total", "fp32", x.shape)
    return g.negate(g.add(state, x, out=state))


@pytest.mark.parametrize("settings", [{}, {"threads": 3}, {"weights_cache": "soft"}, {"weights_cache": "hard"}])
def test_a_delegated_model_passes_through_resizes(settings):
    settings = {key: xc.graph.CacheKind(given) if key == "weights_cache" else given for key, given in settings.items()}
    assert xc.check(case_of(layer, (2, 3), (5, 3), (1, 3), **settings), LitertRuntime).verdict is xc.Verdict.PASS


def test_a_variable_keeps_its_contents_between_invokes():
    case = case_of(accumulator, (3,), (3,), (3,))
    assert xc.check(case, LitertRuntime).verdict is xc.Verdict.PASS


@pytest.mark.parametrize(
    "case",
    [
        case_of(lambda g, x: g.sign(x), (4,)),
        case_of(lambda g, x: g.tanh(g.sign(x)), (4,)),
        case_of(lambda g, x: g.sign(g.tanh(x)), (4,)),
        case_of(lambda g, x: g.add(x, x), (4,), datatype="int32"),
    ],
)
def test_a_node_that_falls_back_is_never_a_pass(case):
    judgement = xc.check(case, LitertRuntime)
    assert judgement.verdict is xc.Verdict.UNSUPPORTED
    assert "leaves a node to LiteRT's own kernels" in judgement.reason


def test_a_new_rank_is_not_held_against_litert():
    assert xc.check(case_of(layer, (2, 3), (2, 2, 3)), LitertRuntime).verdict is not xc.Verdict.FAIL


def test_a_constant_may_be_dequantized_by_terms_but_with_no_larger_error():
    g = xc.Subgraph()
    codes = g.constant(np.arange(-128, 128, dtype=np.int8), "qint8", scale=0.0382989, zero_point=-101)
    g.output("y", g.negate(g.convert(codes, output_datatype="fp32")))
    assert xc.check(xc.Case(g, [xc.Step({})]), LitertRuntime).verdict is xc.Verdict.PASS

    def verdict(profile, epsilons):
        y = xc.GoldenRuntime(g).run({})["y"] + np.float32(epsilons * 2**-23 * 101 * 0.0382989) * (codes.data == -100)
        case = xc.Case(g, [xc.Step({}, outputs={"y": y})])
        return judge(case, recorded_outcome(case), profile).verdict

    assert verdict(LitertRuntime.conformance, 0.9) is xc.Verdict.PASS
    assert verdict(LitertRuntime.conformance, 1.2) is verdict(xc.XNNPACK, 0.9) is xc.Verdict.FAIL


@has_the_known_faults
def test_scales_on_which_the_own_kernels_abort_are_not_allowed():
    case = xc.load_case(Path(__file__).with_name("far_apart_scales.json"))
    with closing(start_tester(Backend("litert"))) as tester:
        assert tester.check(case).verdict is xc.Verdict.UNSUPPORTED


def test_without_litert_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(litert, "find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match="pip install ai-edge-litert"):
        xc.to_tflite(case_of(layer, (2, 3)).subgraph)


def square_of_a_needless_transpose(g, x):
    transposed = g.static_transpose(x, perm=(0, 1, 2))
    return g.batch_matrix_multiply(transposed, transposed)


def empty_slice(g, x):
    return g.static_slice_v3(x, begins=(0,), ends=(-3,))


@has_the_known_faults
@pytest.mark.parametrize(
    ("case", "blame"),
    [
        (case_of(square_of_a_needless_transpose, (1, 2, 2)), "xnnpack"),
        (case_of(empty_slice, (3,), entry_points=frozenset(["tflite_slice_by_numbers"])), "delegate"),
    ],
)
def test_a_finding_says_whose_fault_it_is_and_its_script_shows_it(case, blame, command, tmp_path):
    (tmp_path / "corpus").mkdir()
    xc.save_case(case, tmp_path / "corpus/case.json")
    cell = [*(f"--op={op}" for op in case.ops), "--datatype", "fp32", "--examples", 1]
    run = command("run", "--backend", "litert", "--corpus", "corpus", *cell, "--jobs", 1, "--seed", 0)
    assert run.returncode == 1, run.stdout + run.stderr
    out = tmp_path / "xnn-conform-out"
    (finding,) = json.loads((out / "results.json").read_text())["findings"]
    assert finding["blame"] == blame

    script = out / finding["program"]
    assert "xnn_conform" not in script.read_text()
    assert script.read_text() in script.with_suffix(".md").read_text()
    assert xc.import_model(script.with_suffix(".tflite")).subgraph.outputs
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    without, with_xnnpack = printed.removeprefix("Without XNNPACK:").split("With XNNPACK:")
    shrunk = xc.load_case(out / finding["case"])
    (right,) = xc.GoldenRuntime(shrunk.subgraph).run(shrunk.steps[0].inputs).values()
    assert f"{right.shape} {right.tolist()}" in without
    assert f"{right.shape} {right.tolist()}" not in with_xnnpack
