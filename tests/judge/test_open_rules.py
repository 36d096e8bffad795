"""What is left open to XNNPACK, what is not, and how departures on open elements are listed."""

from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core.rules import SOURCES
from xnn_conform.findings.classes import class_of
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.graph.case import CaseRuntime
from xnn_conform.judge import CAVEAT_SOURCES, Caveat, judge, sum_deviations
from xnn_conform.judge.caveats import caveats_of
from xnn_conform.runtime import FaultKind, Incident, Outcome, StepOutcome, execute
from xnn_conform.scheduling.tasks import INVALID, Task

CASES = Path(__file__).parents[1] / "cases"
inf, nan = np.inf, np.nan


def judged(case, y, profile=xc.XNNPACK):
    answer = np.array(y, case.subgraph.values["y"].datatype.storage)
    return judge(case, Outcome(steps=[StepOutcome({"y": answer})]), profile)


def elementwise(op, *operands, datatype="fp32", **params):
    g = xc.Subgraph()
    inputs = {f"x{slot}": np.array(x, xc.Datatype(datatype).storage) for slot, x in enumerate(operands)}
    g.output("y", getattr(g, op)(*(g.input(name, datatype, x.shape) for name, x in inputs.items()), **params))
    return xc.Case(g, [xc.Step(inputs)])


def layer(codes, zero_point, *bias):
    g = xc.Subgraph()
    weights = g.constant(np.uint8([codes]), "qcint4", scale=[0.5], zero_point=zero_point)
    g.output("y", g.fully_connected(g.input("x", "fp32", [1, len(codes)]), weights, *map(g.constant, bias)))
    return xc.Case(g, [xc.Step({"x": np.ones((1, len(codes)), np.float32)})])


def test_an_odd_number_of_4bit_channels_is_judged():
    assert [judged(layer([9, 10, 11], 8), [[y]]).verdict for y in (3, 3.5)] == ["pass", "fail"]


def test_only_xnnpack_may_read_4bit_codes_as_unsigned():
    assert judged(layer([15, 15], 0), [[15]]).verdict == "inconclusive"
    assert judged(layer([15, 15], 0), [[15]], xc.PORTABLE).verdict == "fail"


def test_only_xnnpack_may_scale_an_fp32_bias():
    case = layer([9, 9], 8, [4.0])
    assert [judged(case, [[y]]).verdict for y in (5, 3, 1)] == ["pass", "pass", "fail"]
    assert judged(case, [[3]], xc.PORTABLE).verdict == "fail"


@pytest.mark.parametrize(
    ("case", "right", "wrong"),
    [
        (elementwise("maximum", [inf], [1]), inf, 1),
        (elementwise("clamp", [-inf], min=0, max=6), 0, nan),
        (elementwise("pow", [0], [-1]), inf, 0),
        (elementwise("pow", [3], [-1], datatype="int32"), 0, 3),
        (elementwise("convert", [3e9], output_datatype="int32"), 2**31 - 128, -(2**31)),
    ],
)
def test_what_upstream_tests_is_not_open(case, right, wrong):
    assert (judged(case, [right]).verdict, judged(case, [wrong]).verdict) == ("pass", "fail")


def test_the_magnitude_of_the_least_integer_may_saturate():
    case = elementwise("copysign", [-(2**31), -(2**31), 5], [1, -1, 1], datatype="int32")
    assert judged(case, [2**31 - 1, -(2**31), 5]).verdict == "pass"
    assert judged(case, [2**31 - 1, 2**31 - 1, 5]).verdict == "fail"


def test_a_departure_on_an_open_element_is_a_deviation_and_no_fault():
    case = elementwise("reciprocal_square_root", [4, 0, 0, -1, 1, 1, 1])
    assert judged(case, [0.5, inf, inf, nan, 1, 1, 1]).deviations == ()
    judgement = judged(case, [0.5, nan, nan, nan, 1, 1, 1])
    (deviation,) = judgement.deviations
    assert (judgement.verdict, judgement.unconstrained, deviation.count) == ("pass", 3, 2)
    assert deviation.key == ("reciprocal_square_root", "fp32", ("zero",), "nan", "positive_infinity")
    assert deviation.example == "reciprocal_square_root(0) gives nan, not inf"

    (other,) = judged(elementwise("exp", nan), 0).deviations
    assert [(one.op, one.count) for one in sum_deviations([deviation, other, deviation])] == [
        ("exp", 1),
        ("reciprocal_square_root", 4),
    ]


def test_either_standard_of_maximum_is_no_deviation():
    case = elementwise("maximum", [nan, nan, nan], [2, 2, 2])
    assert [one.example for one in judged(case, [nan, 2, 0]).deviations] == ["maximum(nan, 2) gives 0, not nan"]


@pytest.mark.parametrize("name", ["fc_qcint8_with_qint32_bias", "bmm_qdint8_converted_qint8_b"])
def test_datatypes_that_upstream_has_added_are_judged(name):
    assert xc.check(xc.load_case(CASES / "verdicts" / f"{name}.json"), xc.GoldenRuntime).verdict == "pass"


def test_datatypes_that_we_do_not_know_may_be_accepted():
    case = xc.load_case(CASES / "verdicts" / "fc_qcint8_with_qint32_bias.json")
    bias = case.subgraph.nodes[0].inputs[2]
    bias.datatype, bias.scale, bias.data = xc.Datatype.fp32, None, bias.data.astype(np.float32)
    accepted = Outcome(steps=[StepOutcome({}) for _ in case.steps])
    assert judge(case, accepted, xc.PORTABLE).verdict == "inconclusive"
    assert judge(case, accepted, xc.STRICT).fault.rule == "datatype_combination"


def test_a_private_function_is_not_held_against_xnnpack():
    crash = Outcome(incident=Incident(FaultKind.crash, "died of SIGSEGV", "reshape", 0))
    case = elementwise("pack_lh", [[1]])
    assert [judge(case, crash, profile).verdict for profile in (xc.XNNPACK, xc.PORTABLE)] == ["inconclusive", "fail"]


def test_every_refusal_has_a_rule_and_only_one_with_a_source_is_enforced():
    enforced = set()
    for index in range(120):
        case = Task(INVALID, 0, 120).case(index)
        outcome = execute(case, xc.GoldenRuntime)
        accepted = Outcome(steps=[StepOutcome({}) for _ in case.steps])
        assert outcome.status or any(step.status for step in outcome.steps)
        assert judge(case, accepted, xc.STRICT).fault.rule in set(xc.Rule)
        if fault := judge(case, accepted, xc.XNNPACK).fault:
            enforced.add(fault.rule)
    assert len(enforced) > 5
    assert enforced <= SOURCES.keys()


@pytest.mark.parametrize(
    ("name", "caveats"),
    [
        ("square_root_large", {"untested_domain", "extreme_number"}),
        ("convert_scale_ratio", {"asserted_scale_ratio"}),
        ("leaky_relu_steep_slope", {"asserted_scale_ratio"}),
        ("static_max_requantize", {"asserted_equal_quantization"}),
        ("force_fp16_convert", {"deprecated_flag"}),
        ("int32_divide_overflow", {"untested_number", "extreme_number"}),
        ("broadcast_dropped", set()),
        ("qcint4_21_channels", set()),
    ],
)
def test_caveats(name, caveats):
    assert caveats_of(xc.load_case(FAULT_CASES / f"{name}.json")) == caveats


@pytest.mark.parametrize(("code", "caveats"), [(-128, {"least_weight_code"}), (-127, set())])
def test_the_least_code_is_a_caveat_in_a_filter_and_not_in_an_input(code, caveats):
    g = xc.Subgraph()
    x, weights = g.input("x", "qint8", [1, 1], scale=1), g.constant(np.int8([[code]]), "qint8", scale=1)
    g.output("y", g.batch_matrix_multiply(x, weights))
    assert caveats_of(xc.Case(g, [xc.Step({"x": np.int8([[-128]])})])) == caveats


@pytest.mark.parametrize(("before", "after", "is_excess"), [(1, 1, False), (2, 0, False), (2, 1, True), (0, 3, True)])
@pytest.mark.parametrize("op", ["average_pooling_2d", "max_pooling_2d", "depthwise_convolution_2d"])
def test_padding_is_a_caveat_once_it_fills_the_window(op, before, after, is_excess):
    g = xc.Subgraph()
    x, padding = g.input("x", "fp32", [1, 1, 4, 1]), {"input_padding_left": before, "input_padding_right": after}
    if "pooling" in op:
        y = getattr(g, op)(x, pooling_height=1, pooling_width=3, **padding)
    else:
        weights = g.constant(np.ones((1, 1, 2, 1), np.float32))
        y = getattr(g, op)(x, weights, kernel_height=1, kernel_width=2, dilation_width=2, input_channels=1, **padding)
    g.output("y", y)
    assert caveats_of(xc.Case(g, [])) == ({"excess_padding"} if is_excess else set())


@pytest.mark.parametrize(
    ("op", "threads", "caveats"),
    [("static_mean", 1, {"inconsistent_sums"}), ("static_mean", 2, set()), ("static_max", 1, set())],
)
def test_only_sums_are_known_to_differ_between_kernels(op, threads, caveats):
    g = xc.Subgraph()
    g.output("y", getattr(g, op)(g.input("x", "fp32", [3]), reduction_axes=[0]))
    assert caveats_of(xc.Case(g, [], flags=frozenset(["slow_consistent_arithmetic"]), threads=threads)) == caveats
    assert caveats_of(xc.Case(g, [], threads=threads)) == set()


@pytest.mark.parametrize(
    ("op", "params", "declared", "expected"),
    [
        ("global_sum_pooling_1d", {}, [5, 7], "bug"),
        ("global_sum_pooling_1d", {}, [1, 2, 3], "edge"),
        ("global_sum_pooling_1d", {}, [3], "hardening"),
        ("static_expand_dims", {"new_axes": [0, 1]}, [1, 1, 1, 1], "bug"),
        ("static_expand_dims", {"new_axes": [0, 1]}, [1, 1, 1, 1, 1], "hardening"),
        ("static_reshape", {"new_shape": [6]}, [5, 7], "bug"),
        ("split_dim", {"axis": 0, "splits": [2, 1]}, [1, 1, 1, 1, 1], "bug"),
        ("split_dim", {"axis": 0, "splits": [2, 1]}, [1, 1, 1, 1, 1, 1], "hardening"),
    ],
)
def test_a_declared_rank_can_change_the_class_but_a_declared_size_cannot(op, params, declared, expected):
    g = xc.Subgraph()
    x = g.input("x", "fp32", [2, 3])
    g.output("y", getattr(g, op)(x, **params))
    x.shape = tuple(declared)
    assert class_of(xc.Case(g, [xc.Step({"x": np.ones((2, 3), np.float32)})]), 0) == expected


@pytest.mark.parametrize(
    ("cache", "made_late", "expected"), [("hard", True, "hardening"), ("hard", False, "bug"), ("soft", True, "bug")]
)
def test_a_runtime_may_not_be_made_after_hard_finalization(cache, made_late, expected):
    g = xc.Subgraph()
    g.output("y", g.fully_connected(g.input("x", "fp32", [1, 1]), g.constant([[1.0]], "fp32")))
    step = xc.Step({"x": np.ones((1, 1), np.float32)}, runtime=1)
    case = xc.Case(g, [step], runtimes=[CaseRuntime(), CaseRuntime(made_late=made_late)], weights_cache=cache)
    assert class_of(case, 0) == expected


def test_the_docs_list_each_enforced_rule_exemption_and_caveat():
    reference = CASES.parents[1] / "docs" / "reference"
    text = "".join((reference / page).read_text() for page in ("semantics.md", "profiles.md"))
    assert [name for name in (*SOURCES, *xc.Exemption, *Caveat) if f"`{name}`" not in text] == []


def test_each_caveat_has_a_source():
    assert CAVEAT_SOURCES.keys() == set(Caveat)
