"""What XNNPACK or our runtimes happen to do, where neither the header nor the tests ask it of another backend."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.judge import judge
from xnn_conform.runtime import FaultKind, Incident, Outcome, StepOutcome, execute
from xnn_conform.triage.tester import Tester


def verdicts(case, answers, profile=xc.XNNPACK):
    storage = case.subgraph.values["y"].datatype.storage
    return [judge(case, Outcome(steps=[StepOutcome({"y": np.array(y, storage)})]), profile).verdict for y in answers]


def int32_case(op, *operands, **params):
    g = xc.Subgraph()
    inputs = {f"x{slot}": np.int32(x) for slot, x in enumerate(operands)}
    g.output("y", getattr(g, op)(*(g.input(name, "int32", x.shape) for name, x in inputs.items()), **params))
    return xc.Case(g, [xc.Step(inputs)])


def quantized_layer(bias_scale, filter_zero_point=0):
    """2 times 1, plus a bias with the code 20. The accumulator's unit is 0.5."""
    g = xc.Subgraph()
    x = g.input("x", "qint8", [1], scale=1)
    weights = g.constant(np.int8([[2]]), "qint8", scale=0.5, zero_point=filter_zero_point)
    bias = g.constant(np.int32([20]), "qint32", scale=bias_scale)
    g.output("y", g.fully_connected(x, weights, bias, out=g.internal("qint8", scale=1)))
    return xc.Case(g, [xc.Step({"x": np.int8([2])})])


def test_a_bias_may_count_in_the_scale_that_it_declares():
    answers = [[9], [12], [42], [45]]
    assert verdicts(quantized_layer(2), answers) == ["fail", "pass", "pass", "fail"]
    assert verdicts(quantized_layer(0.5), answers) == ["fail", "pass", "fail", "fail"]
    assert verdicts(quantized_layer(2), answers, xc.STRICT) == ["fail", "pass", "fail", "fail"]


@pytest.mark.parametrize("in_bias", [False, True])
def test_fp32_weights_of_a_narrow_layer_need_not_be_rounded(in_bias):
    g = xc.Subgraph()
    between = 1 + 2**-9  # In bf16 it is 1.
    weights, bias = g.constant([[1.0, 0 if in_bias else between]]), g.constant([between if in_bias else 0.0])
    g.output("y", g.fully_connected(g.input("x", "bf16", [2]), weights, bias))
    case = xc.Case(g, [xc.Step({"x": np.array([-1, 1], xc.Datatype.bf16.storage)})])
    answers = [[0], [2**-9], [2**-7]]
    assert verdicts(case, answers) == ["pass", "pass", "fail"]
    assert verdicts(case, answers, xc.STRICT) == ["pass", "fail", "fail"]


@pytest.mark.parametrize(
    ("case", "shape"),
    [
        (int32_case("static_mean", [1, 2], reduction_axes=[0]), ()),
        (int32_case("static_mean_squared", [0, 1, 2], reduction_axes=[0]), ()),
        (int32_case("global_average_pooling_1d", [[1], [2]]), (1,)),
        (int32_case("average_pooling_2d", [[[[1], [2]]]], pooling_height=1, pooling_width=2), (1, 1, 1, 1)),
        (int32_case("static_constant_pad", [], pre_paddings=[1], post_paddings=[0], padding_value=1.25), (1,)),
    ],
)
def test_a_fraction_in_int32_may_become_either_neighbour(case, shape):
    answers = [np.full(shape, y) for y in range(4)]
    assert verdicts(case, answers) == ["fail", "pass", "pass", "fail"]
    assert verdicts(case, answers, xc.STRICT) == ["fail", "pass", "fail", "fail"]


def test_a_whole_mean_in_int32_is_exact():
    assert verdicts(int32_case("static_mean", [1, 3], reduction_axes=[0]), [1, 2, 3]) == ["fail", "pass", "fail"]


@pytest.mark.parametrize(
    ("case", "verdict"),
    [
        (int32_case("squared_difference", [2**16], [0]), "inconclusive"),
        (int32_case("prelu", [-(2**16)], [-(2**16)]), "inconclusive"),
        (int32_case("static_sum_squared", [[2**16]], reduction_axes=[0]), "inconclusive"),
        (int32_case("fully_connected", [2**16], [[2**16]]), "inconclusive"),
        (int32_case("static_mean", [[2**30], [2**30]], reduction_axes=[0]), "inconclusive"),
        (int32_case("static_mean", [[2**30], [2**29]], reduction_axes=[0]), "fail"),
        (int32_case("squared_difference", [2**15], [0]), "fail"),
        (int32_case("multiply", [2**16], [2**16]), "fail"),
    ],
)
def test_int32_must_wrap_only_where_xnnpack_tests_that(case, verdict):
    saturated = [[2**31 - 1]]
    assert verdicts(case, saturated) == [verdict]
    assert verdicts(case, saturated, xc.STRICT) == ["fail"]


def test_only_xnnpack_must_refuse_a_filters_zero_point():
    case = quantized_layer(0.5, filter_zero_point=1)
    seen = [verdicts(case, [[11]], profile)[0] for profile in (xc.XNNPACK, xc.STRICT, xc.PORTABLE, xc.YNNPACK)]
    assert seen == ["fail", "fail", "inconclusive", "inconclusive"]


def test_ynnpack_may_accept_only_what_it_has_a_meaning_for():
    missing_axis, misfit = int32_case("static_sum", [1], reduction_axes=[3]), int32_case("add", [1, 2], [1, 2, 3])
    assert verdicts(missing_axis, [[1]], xc.YNNPACK) == ["inconclusive"]
    assert verdicts(missing_axis, [[1]], xc.PORTABLE) == verdicts(misfit, [[1]], xc.YNNPACK) == ["fail"]


@pytest.mark.parametrize(
    ("profile", "shape", "verdict"),
    [(xc.PORTABLE, (1, 2), "unsupported"), (xc.PORTABLE, (3,), "fail"), (xc.XNNPACK, (1, 2), "fail")],
)
def test_a_backend_may_keep_a_declared_rank_but_not_a_declared_size(profile, shape, verdict):
    class Rigid(xc.GoldenRuntime):
        def on_reshape(self, inputs):
            if inputs["x0"] != self.subgraph.values["x0"].shape:
                raise xc.Refusal("invalid_parameter", "not as declared")
            return super().on_reshape(inputs)

    worker = SimpleNamespace(
        backend=Backend("rigid"), identity={"variant": ""}, profile=profile, run=lambda case, **_: execute(case, Rigid)
    )
    case = replace(int32_case("negate", [1, 2]), steps=[xc.Step({"x0": np.ones(shape, np.int32)})])
    assert Tester(worker).check(case).verdict == verdict


def test_a_backend_that_keeps_ranks_is_not_blamed_for_ones_that_no_step_has():
    died = Outcome(incident=Incident(kind=FaultKind.abort, detail="aborted", call="create"))
    declared = int32_case("negate", [1, 2])
    other = replace(declared, steps=[xc.Step({"x0": np.int32([[1, 2]])})])
    assert judge(other, died, xc.PORTABLE).verdict == "inconclusive"
    assert judge(declared, died, xc.PORTABLE).verdict == judge(other, died, xc.XNNPACK).verdict == "fail"
