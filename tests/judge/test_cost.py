import tracemalloc

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.golden import runtime, windows
from xnn_conform.judge import Expectation, judge, judge_against
from xnn_conform.runtime import execute
from xnn_conform.scheduling.tasks import Task

POOL = {"pooling_height": 64, "pooling_width": 64}
KERNEL = {"kernel_height": 24, "kernel_width": 24}


def ones(g, *shape):
    return g.constant(np.ones(shape, np.float32))


@pytest.mark.parametrize(
    ("shape", "build"),
    [
        ((1, 256, 256, 16), lambda g, x: g.max_pooling_2d(x, **POOL)),
        ((1, 128, 128, 8), lambda g, x: g.average_pooling_2d(x, **POOL)),
        ((64, 1, 1, 32), lambda g, x: g.argmax_pooling_2d(x, flags=["tensorflow_same_padding"], **POOL)[0]),
        ((1, 96, 96, 8), lambda g, x: g.depthwise_convolution_2d(x, ones(g, 1, 24, 24, 8), input_channels=8, **KERNEL)),
        (
            (1, 96, 96, 8),
            lambda g, x: g.convolution_2d(
                x, ones(g, 1, 24, 24, 8), group_input_channels=8, group_output_channels=1, **KERNEL
            ),
        ),
        ((1, 8000, 1, 1), lambda g, x: g.static_resize_bilinear_2d(x, new_height=1, new_width=8000)),
    ],
    ids=["max", "average", "argmax", "depthwise", "convolution", "resize"],
)
def test_windows_are_never_all_in_memory(shape, build):
    g = xc.Subgraph()
    g.output("y", build(g, g.input("x", "fp32", shape)))
    case = xc.Case(g, [xc.Step({"x": np.random.default_rng(0).random(shape, np.float32)})])
    tracemalloc.start()
    try:
        assert xc.check(case, xc.GoldenRuntime, profile=xc.XNNPACK).verdict == "pass"
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("op", ["convolution_2d", "depthwise_convolution_2d", "argmax_pooling_2d"])
def test_the_size_of_a_batch_of_windows_changes_nothing(op, monkeypatch):
    case = Task((op, "int32"), 0, 1).case(0)
    whole = execute(case, xc.GoldenRuntime)
    monkeypatch.setattr(windows, "_BATCH_ELEMENTS", 100)
    assert judge(case, whole, xc.STRICT).verdict == "pass"


def test_golden_is_evaluated_once_however_often_a_case_is_judged(monkeypatch):
    g = xc.Subgraph()
    g.output("y", g.exp(g.input("x", "fp32", [1])))
    case = xc.Case(g, [xc.Step({"x": np.float32([1])})])
    outcome, calls, run_node = execute(case, xc.GoldenRuntime), [], runtime.run_node
    monkeypatch.setattr(runtime, "run_node", lambda *arguments: calls.append(1) or run_node(*arguments))
    expectation = Expectation(case, xc.XNNPACK)
    assert [judge_against(expectation, one).verdict for one in (outcome, expectation.golden, outcome)] == ["pass"] * 3
    assert len(calls) == 1
