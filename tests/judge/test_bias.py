import math

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.golden.encoding import decode_operand
from xnn_conform.golden.formulas import evaluate
from xnn_conform.judge import judge
from xnn_conform.judge.bias import Bias, _log_chance
from xnn_conform.runtime import Outcome, StepOutcome
from xnn_conform.scheduling.tasks import Task


def rounding_by(rounding):
    """Golden, but a lone quantized node takes its exact codes to integers by `rounding`."""

    class Rounding(xc.GoldenRuntime):
        def on_invoke(self):
            super().on_invoke()
            node, *others = self.subgraph.nodes
            y = node.outputs[0]
            if others or not y.scale:
                return
            stored = [value.data if value.is_static else self._buffers[value.name] for value in node.inputs]
            with np.errstate(all="ignore"):
                exact = evaluate(node, [decode_operand(node, slot, array) for slot, array in enumerate(stored)])[0]
                codes = np.nan_to_num(rounding(exact / y.scale)) + y.zero_point
            self._buffers[y.name][...] = np.clip(codes, *y.datatype.code_range)

    return Rounding


def quantizing(*steps):
    g = xc.Subgraph()
    g.output("y", g.convert(g.input("x", "fp32", [1]), output_datatype="qint8", output_scale=1.0))
    return xc.Case(g, [xc.Step({"x": np.float32(x)}) for x in steps])


SPREAD = np.random.default_rng(0).uniform(-120, 120, 400)


@pytest.mark.parametrize(
    ("rounding", "direction"),
    [(np.floor, "down"), (np.ceil, "up"), (np.trunc, "toward zero"), (lambda x: np.rint(x) - 1, "down")],
)
def test_each_way_of_rounding_is_named(rounding, direction):
    fault = xc.check(quantizing(SPREAD), rounding_by(rounding)).fault
    assert (fault.kind, fault.error) == ("biased", 1 / 128)
    assert f"rounded {direction}," in fault.summary
    assert fault.wrong[fault.element.index]
    assert fault.element.got == rounding(SPREAD[fault.element.index]) != fault.element.expected


def test_steps_are_pooled():
    steps = np.split(SPREAD, 10)
    assert xc.check(quantizing(steps[0]), rounding_by(np.floor)).verdict == "pass"
    fault = xc.check(quantizing([0], *steps), rounding_by(np.floor)).fault
    assert (fault.kind, fault.step) == ("biased", 1)


@pytest.mark.parametrize("op", ["fully_connected", "convolution_2d", "add", "sigmoid", "average_pooling_2d"])
def test_generated_cases_show_truncation(op):
    faults = (xc.check(Task((op, "qint8"), 0, 25).case(index), rounding_by(np.floor)).fault for index in range(25))
    assert next(filter(None, faults)).kind == "biased"


@pytest.mark.parametrize("x", [SPREAD, np.full(5000, 3.6), np.arange(-120, 120) + 0.5, np.arange(-120, 120) + 0.6])
def test_legal_rounding_is_never_biased(x):
    rng = np.random.default_rng(1)
    legal = [
        lambda x: np.floor(x + 0.5),  # Ties go up.
        lambda x: np.rint(x - 0.05),  # A small error, always the same.
        lambda x: np.floor(x + rng.random(x.shape)),  # Stochastic.
        lambda x: np.rint(x) + rng.integers(-1, 2, x.shape),
    ]
    assert [xc.check(quantizing(x), rounding_by(rounding)).verdict for rounding in legal] == ["pass"] * len(legal)


def test_one_value_missed_many_times_is_one_miss():
    assert xc.check(quantizing(np.full(5000, 3.9)), rounding_by(np.floor)).verdict == "pass"


def test_a_multiplier_with_eight_bits_of_fraction_is_legal():
    ratio = 128.49 / 256
    g = xc.Subgraph()
    g.output("y", g.convert(g.input("x", "quint8", [256], scale=ratio), output_datatype="quint8", output_scale=1.0))
    case = xc.Case(g, [xc.Step({"x": np.arange(256, dtype=np.uint8)})])
    assert xc.check(case, rounding_by(lambda x: np.ceil(x / ratio * 128 / 256 - 0.501))).verdict == "pass"


@pytest.mark.parametrize(("datatype", "bits", "for_xnnpack"), [("fp16", 13, "fail"), ("bf16", 16, "pass")])
def test_floats_that_are_cut_short(datatype, bits, for_xnnpack):
    g = xc.Subgraph()
    g.output("y", g.convert(g.input("x", "fp32", [400]), output_datatype=datatype))
    x = np.float32(SPREAD)
    cut = (x.view(np.uint32) >> bits << bits).view(np.float32).astype(xc.Datatype(datatype).storage)
    case, outcome = xc.Case(g, [xc.Step({"x": x})]), Outcome(steps=[StepOutcome({"y": cut})])
    assert "rounded toward zero" in judge(case, outcome, xc.PORTABLE).fault.summary
    assert judge(case, outcome, xc.XNNPACK).verdict == for_xnnpack


@pytest.mark.parametrize("trials", [43, 60, 300])
def test_the_chance_is_never_understated(trials):
    for misses in range(trials + 1):
        exact = sum(math.comb(trials, count) for count in range(misses, trials + 1)) / 2**trials
        assert _log_chance(Bias("down", misses, trials, None)) >= math.log(exact) - 1e-9
