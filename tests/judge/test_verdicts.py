import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core.datatypes import as_array
from xnn_conform.judge import Expectation, Verdict, judge
from xnn_conform.runtime import BUILT_IN, XNNPACK, FaultKind, Incident, Outcome, StepOutcome, execute


def case_of(build, datatype, *steps, flags=(), **quantization):
    g = xc.Subgraph()
    g.output("y", build(g, g.input("x", datatype, np.shape(steps[0]), **quantization)))
    return xc.Case(g, [xc.Step({"x": as_array(x, xc.Datatype(datatype))}) for x in steps], frozenset(flags))


def verdicts(case, *answers):
    """By our own profile, then by XNNPACK's. An answer is the elements of `y`, or a status."""
    datatype = case.subgraph.values["y"].datatype
    steps = [
        StepOutcome(status=xc.Status(y)) if isinstance(y, str) else StepOutcome({"y": as_array(y, datatype)})
        for y in answers
    ]
    return tuple(str(judge(case, Outcome(steps=steps), profile).verdict) for profile in (BUILT_IN, XNNPACK))


def test_only_xnnpack_may_round_to_the_further_neighbour():
    case = case_of(lambda g, x: g.convert(x, output_datatype="bf16"), "fp32", [1 + 3 * 2**-9])
    assert verdicts(case, [1 + 2**-7]) == ("pass", "pass")
    assert verdicts(case, [1]) == ("fail", "pass")
    assert verdicts(case, [1 + 2**-6]) == ("fail", "fail")


def test_only_xnnpack_may_miss_a_code_and_only_by_one():
    case = case_of(lambda g, x: g.negate(x, output_scale=4.0), "qint8", [-43], scale=1.0)
    assert [verdicts(case, [code]) for code in (11, 10, 9)] == [("pass", "pass"), ("fail", "pass"), ("fail", "fail")]


@pytest.mark.parametrize(
    ("op", "x", "wrong", "expected"),
    [("negate", 0.0, 0.0, ("fail", "pass")), ("abs", -0.0, -0.0, ("fail", "fail")), ("copy", -0.0, 0.0, ("fail",) * 2)],
)
def test_the_sign_of_zero(op, x, wrong, expected):
    case = case_of(lambda g, x: getattr(g, op)(x), "fp32", [x])
    assert verdicts(case, [wrong]) == expected
    assert verdicts(case, [-wrong]) == ("pass", "pass")


def test_xnnpack_may_flush_subnormals_but_not_in_a_copy():
    assert verdicts(case_of(lambda g, x: g.add(x, x), "fp32", [1e-40]), [0]) == ("fail", "pass")
    assert verdicts(case_of(lambda g, x: g.copy(x), "fp32", [1e-40]), [0]) == ("fail", "fail")


def test_a_subnormal_that_compares_as_zero_may_pass_through_prelu():
    case = case_of(lambda g, x: g.prelu(x, g.constant([0.0])), "fp32", [-1e-40, -1])
    assert verdicts(case, [-1e-40, 0]) == ("fail", "pass")
    assert verdicts(case, [-1e-37, 0]) == ("fail", "fail")
    assert verdicts(case_of(lambda g, x: g.clamp(x, min=0), "fp32", [-1e-40]), [-1e-40]) == ("fail", "pass")


def test_an_intermediate_may_be_rounded_or_not():
    def add_and_take_away(g, x):
        big = g.constant(as_array([4096], xc.Datatype.bf16))
        return g.subtract(g.add(big, x), big)

    case = case_of(add_and_take_away, "bf16", [1, 64])
    assert verdicts(case, [0, 64]) == verdicts(case, [1, 64]) == ("pass", "pass")
    assert verdicts(case, [2, 64]) == ("fail", "pass")  # Rounding up would give 32.
    assert verdicts(case, [-1, 64]) == ("fail", "fail")


def test_one_dropped_term_shows_in_a_long_half_precision_sum():
    ones = np.ones((1, 1000), np.float16)
    case = case_of(lambda g, x: g.fully_connected(x, g.constant(ones)), "fp16", ones)
    assert verdicts(case, [[1000]]) == ("pass", "pass")
    assert verdicts(case, [[999]]) == ("fail", "fail")


def test_only_xnnpack_may_take_a_sum_in_the_worst_order():
    x = np.full(4096, 0.7, np.float32)
    case = case_of(lambda g, x: g.static_sum(x, reduction_axes=[0]), "fp32", x)
    assert verdicts(case, np.cumsum(x)[-1]) == ("fail", "pass")  # Our own runtimes promise to sum in blocks.
    assert verdicts(case, x.sum()) == ("pass", "pass")


def test_an_infinity_frees_only_the_outputs_that_depend_on_it():
    weights = np.ones((1, 2), np.float32)
    case = case_of(lambda g, x: g.fully_connected(x, g.constant(weights)), "fp32", [[np.inf, 1], [1, 1], [2, 2]])
    assert verdicts(case, [[np.inf], [2], [4]]) == ("pass", "pass")
    assert verdicts(case, [[np.nan], [2], [4]]) == ("fail", "pass")
    assert verdicts(case, [[np.inf], [np.nan], [4]]) == ("fail", "fail")


def test_bounds_that_say_nothing_are_inconclusive():
    case = case_of(lambda g, x: g.log(x), "fp32", [-1, -2, 1])
    assert verdicts(case, [np.nan, np.nan, 0]) == ("pass", "inconclusive")
    assert verdicts(case, [0, 0, 1]) == ("fail", "fail")


def test_statuses():
    pair = np.ones(2, np.float32)
    case = case_of(lambda g, x: g.add(x, g.constant(pair)), "fp32", [1, 2], [1, 2, 3])
    assert verdicts(case, [2, 3], "invalid_parameter") == ("pass", "pass")
    assert verdicts(case, [2, 3], "out_of_memory") == ("fail", "pass")
    assert verdicts(case, [2, 3], [2, 3, 4]) == ("fail", "fail")
    assert verdicts(case, "unsupported_parameter", "invalid_parameter") == ("fail", "unsupported")
    assert verdicts(case, "invalid_state", "invalid_parameter") == ("fail", "fail")


def test_xnnpack_may_accept_what_is_lenient():
    case = case_of(lambda g, x: g.clamp(x, min=2, max=1), "fp32", [0])
    assert verdicts(case, [1]) == ("fail", "inconclusive")


def test_a_fault_names_its_worst_wrong_element():
    case = case_of(lambda g, x: g.square(x), "int32", [[1, 2], [3, 4]])
    outputs = {"y": np.array([[1, 4], [8, 0]], np.int32)}
    judgement = judge(case, Outcome(steps=[StepOutcome(outputs)]), XNNPACK)
    fault = judgement.fault
    assert (judgement.verdict, fault.kind, fault.wrong.sum()) == (Verdict.FAIL, FaultKind.wrong_result, 2)
    assert (fault.element.index, fault.element.got, fault.element.expected) == ((1, 1), 0, 16)
    assert fault.error == 16 / 128
    flattened = Outcome(steps=[StepOutcome({"y": np.array([1, 4, 9, 16], np.int32)})])
    assert judge(case, flattened, XNNPACK).fault.kind is FaultKind.wrong_shape


def test_a_mask_of_the_lowest_float_leaves_attention_conclusive():
    def attend(g, x):
        mask = np.array([[0, np.finfo(np.float32).min]] * 2, np.float32)
        return g.scaled_dot_product_attention(x, x, x, g.constant([1.0]), g.constant(mask))

    case = case_of(attend, "fp32", [[[1], [2]]])
    assert verdicts(case, [[[1], [1]]]) == ("pass", "pass")
    assert verdicts(case, [[[1], [1.001]]]) == ("fail", "fail")


def quantized_and_spread(g, x):
    codes = g.convert(x, out=g.internal(datatype="qdint8", num_nonbatch_dims=3))
    weights = g.constant(np.ones((1, 1, 1, 1), np.int8), "qcint8", scale=[1.0])
    sizes = {"kernel_height": 1, "kernel_width": 1, "group_input_channels": 1, "group_output_channels": 1}
    return g.deconvolution_2d(codes, weights, upsampling_width=2, output_datatype="fp32", **sizes)


def images(*rows):
    return np.reshape(rows, (len(rows), 1, -1, 1))


def test_xnnpack_may_quantize_an_image_on_finer_grids():
    case = case_of(quantized_and_spread, "fp32", images([100, 255]))
    assert verdicts(case, images([100.4, 0, 255])) == ("fail", "pass")
    assert verdicts(case, images([100.6, 0, 255])) == ("fail", "fail")


def test_an_infinity_leaves_its_whole_image_without_a_scale():
    case = case_of(quantized_and_spread, "fp32", images([1, np.inf], [1, 1]))
    assert verdicts(case, images([0, -np.inf, 0], [1, 0, 1])) == ("fail", "pass")
    assert verdicts(case, images([0, 0, 0], [1, -np.inf, 1])) == ("fail", "fail")


def test_a_crash_on_an_invalid_step_names_the_rule():
    case = case_of(lambda g, x: g.add(x, g.constant([1.0, 2.0])), "fp32", [1, 2], [1, 2, 3])

    def summary(step):
        crash = Incident(FaultKind.crash, "died of SIGSEGV", "invoke", step)
        return judge(case, Outcome(incident=crash), XNNPACK).fault.summary

    assert summary(0) == "The backend died of SIGSEGV (in invoke, at step 0)."
    assert summary(1).startswith("The backend died of SIGSEGV (in invoke, at step 1) instead of refusing: node 0 (add)")


def test_xnnpack_may_round_a_scale_to_fp16():
    # 42 times the scale is 1500.92 units in the last place, and 1501.5 with the scale in fp16.
    case = case_of(lambda g, x: g.convert(x, output_datatype="fp16"), "qint8", [42], scale=0.03489861)
    answers = [verdicts(case, [units / 1024]) for units in (1501, 1502, 1503, 1499)]
    assert answers == [("pass", "pass"), ("fail", "pass"), ("fail", "fail"), ("fail", "fail")]


def fault_of(case, *answers):
    steps = [StepOutcome({"y": np.float32(y)}) for y in answers]
    return judge(case, Outcome(steps=steps), XNNPACK).fault


@pytest.mark.parametrize("x", [-30, -3, 0, 8])
def test_the_size_of_an_error_depends_little_on_the_operand(x):
    case = case_of(lambda g, x: g.sigmoid(x), "fp32", [x])
    assert 2.9e-5 < fault_of(case, [1 / (1 + np.exp(-x)) + 3e-5]).error < 3.1e-5
    assert fault_of(case, [-7]).error == 0.25
    assert fault_of(case, [np.nan]).error == np.inf


def test_a_slight_error_does_not_hide_a_graver_fault_in_a_later_step():
    case = case_of(lambda g, x: g.negate(x), "fp32", [-1], [-1], [-1])
    assert fault_of(case, [1.001], [1.005], [1]).step == 0
    assert fault_of(case, [1.001], [1.1], [7]).step == 1
    assert fault_of(case, [np.nan], [1], [1, 1]).kind is FaultKind.wrong_shape


def test_a_fault_and_a_right_refusal_name_the_rule():
    case = case_of(lambda g, x: g.add(g.negate(x), g.constant([1.0, 2.0])), "fp32", [1, 2, 3])
    fault = fault_of(case, [0, 0, 0])
    assert (fault.kind, fault.rule, fault.node) == (FaultKind.accepts_invalid, "broadcast", 1)
    refused = xc.check(case, xc.GoldenRuntime)
    assert (refused.verdict, refused.past_limit) == ("refused", False)
    assert "does not broadcast" in refused.reason


def test_a_case_past_a_limit_is_neither_refused_nor_the_backends_fault():
    case = case_of(lambda g, x: g.static_broadcast(x, new_shape=[2**20, 2**20]), "fp32", [1])
    starved = Outcome(incident=Incident(FaultKind.runaway_memory, "ran out of memory", "reshape", 0))
    for judgement in (xc.check(case, xc.GoldenRuntime), judge(case, starved, XNNPACK)):
        assert (judgement.verdict, judgement.past_limit) == ("inconclusive", True)
        assert "past the limit" in judgement.reason


def test_a_case_without_outputs_does_not_pass_for_having_goldens_bits():
    graph = xc.Subgraph()
    total = graph.abs(graph.input("x", "fp32", [2]))
    case = xc.Case(graph, [xc.Step({"x": np.float32([1, -2])})])
    assert not Expectation(case, xc.XNNPACK).is_golden(execute(case, xc.GoldenRuntime))
    graph.output("y", total)
    assert Expectation(case, xc.XNNPACK).is_golden(execute(case, xc.GoldenRuntime))
