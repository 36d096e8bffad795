"""Weights of few bits, and the ways of handing over constants, against numbers worked out on paper."""

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import Refusal, Rule
from xnn_conform.graph import Case, Step, case_text, load_case, save_case, validate
from xnn_conform.judge import judge
from xnn_conform.runtime import PORTABLE, XNNPACK, Outcome, StepOutcome
from xnn_conform.xnnpack.api import LOOKED_UP
from xnn_conform.xnnpack.calls import Dialect
from xnn_conform.xnnpack.definition import define

NEWEST = Dialect(frozenset(LOOKED_UP), {"convert": 5}, packs_to_fp16=True)


def dynamic_layer(x, codes, datatype, **quantization):
    """Rows that span 0 to 255 are quantized exactly."""
    g = xc.Subgraph()
    rows = g.convert(g.input("x", "fp32", [1, len(x)]), out=g.internal("qdint8"))
    g.output("y", g.fully_connected(rows, g.constant(codes, datatype, name="w", **quantization)))
    return Case(g, [Step({"x": np.array([x], np.float32)})])


def crumbs():
    return dynamic_layer([0, 255, 10, 1], [[0, 1, 2, 3]], "qcint2", scale=[2], zero_point=[-0.5])


def blocks():
    return dynamic_layer(
        [255] + [0] * 31, [[9] * 32], "qbint4", scale=[1 + 2**-10], zero_point=8, block_size=32, scale_datatype="fp16"
    )


def packed_constant():
    g = xc.Subgraph()
    g.output("y", g.add(g.input("x", "fp16", [1]), g.constant([1 + 2**-12], name="w", pack_to_fp16=True)))
    return Case(g, [Step({"x": np.array([-1], np.float16)})])


def narrow_layer():
    g = xc.Subgraph()
    x = g.input("x", "qint8", [1, 2], scale=1)
    g.output("y", g.fully_connected(x, g.constant([[15, 3]], "qint4", name="w", scale=2)))
    return Case(g, [Step({"x": np.array([[5, 7]], np.int8)})])


ANSWERS = {
    crumbs: 2 * (1.5 * 255 - 1.5 * 10 - 0.5),
    blocks: 255 * (1 + 2**-10),
    packed_constant: 0,
    narrow_layer: 2 * (-5 + 21),
}


def call_for_weights(case, dialect=NEWEST):
    return next(call for call in define(case.subgraph, dialect).calls if call.subject == "'w'")


@pytest.mark.parametrize("runtime", [xc.GoldenRuntime, xc.SimdRuntime])
@pytest.mark.parametrize("make", ANSWERS)
def test_results_before_and_after_a_file_of_version_2(make, runtime, tmp_path):
    save_case(make(), tmp_path / "case.json")
    for case in (make(), load_case(tmp_path / "case.json")):
        assert '"version": 2' in case_text(case)
        assert runtime(case.subgraph).run(case.steps[0].inputs)["y"].item() == ANSWERS[make]


def test_two_bit_codes_fill_a_byte_from_its_lowest_bits():
    call = call_for_weights(crumbs())
    assert call.function == "xnn_define_channelwise_quantized_tensor_value_v3"
    assert call.arguments["data"].elements.tolist() == [0b11_10_01_00]
    assert call.arguments["channelwise_zero_point"].elements.tolist() == [-0.5]


def test_a_packed_constant_is_handed_over_as_fp32():
    arguments = call_for_weights(packed_constant()).arguments
    assert (arguments["datatype"].text, arguments["flags"].text) == ("xnn_datatype_fp32", "XNN_VALUE_FLAG_PACK_TO_FP16")
    assert arguments["data"].elements.dtype == np.float32


@pytest.mark.parametrize("make", ANSWERS)
def test_an_older_library_is_not_asked(make):
    older = Dialect(
        frozenset(name for name in LOOKED_UP if not name.endswith(("_v3", "value_v2", "qc8w"))), NEWEST.codes
    )
    with pytest.raises(Refusal, match=r"unsupported_parameter.*'w'"):
        define(make().subgraph, older)


@pytest.mark.parametrize(
    ("profile", "y", "verdict"), [(XNNPACK, 255, "pass"), (XNNPACK, 254.9, "fail"), (PORTABLE, 255, "fail")]
)
def test_only_xnnpack_may_narrow_block_scales_to_bf16(profile, y, verdict):
    outcome = Outcome(steps=[StepOutcome({"y": np.array([[y]], np.float32)})])
    assert judge(blocks(), outcome, profile).verdict == verdict


@pytest.mark.parametrize(
    ("make", "field", "given", "rule"),
    [
        (crumbs, "zero_points", np.zeros(2, np.float32), Rule.channel_zero_points),
        (crumbs, "zero_points", np.full(1, np.nan, np.float32), Rule.channel_zero_points),
        (blocks, "zero_points", np.zeros(1, np.float32), Rule.channel_zero_points),
        (crumbs, "zero_point", 2, Rule.symmetric_zero_point),
        (crumbs, "pack_to_fp16", True, Rule.packed_to_fp16),
    ],
)
def test_what_we_do_not_know_may_be_accepted(make, field, given, rule):
    subgraph = make().subgraph
    setattr(subgraph.values["w"], field, given)
    with pytest.raises(Refusal) as refused:
        validate(subgraph)
    assert (refused.value.rule, refused.value.lenient) == (rule, True)


@pytest.mark.parametrize("runtime", [xc.GoldenRuntime, xc.SimdRuntime])
@pytest.mark.parametrize(
    ("begin", "end", "taken"),
    [
        (1, 0, [1, 2, 3, 4]),
        (-2, 0, [3, 4]),
        (1, -1, [1, 2, 3]),
        (-9, 2, [0, 1]),
        (3, 9, [3, 4]),
        (3, 2, []),
        (7, 0, []),
    ],
)
def test_slices_with_negative_and_open_ends(runtime, begin, end, taken):
    g = xc.Subgraph()
    g.output("y", g.static_slice_v3(g.input("x", "int32", [5]), begins=[begin], ends=[end]))
    assert runtime(g).run({"x": np.arange(5, dtype=np.int32)})["y"].tolist() == taken
