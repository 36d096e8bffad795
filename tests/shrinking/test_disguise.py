import re
from dataclasses import replace

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.graph import CaseRuntime, case_text, example_case, infer_shapes, validate
from xnn_conform.graph.case_reader import parse_case
from xnn_conform.shrinking.disguise import stand_ins, with_neutral_names
from xnn_conform.shrinking.tensors import arrays_of


def private_case(seed):
    """A quantized layer and a float one. Each seed gives other numbers, of the same magnitudes and signs."""
    random, g = np.random.default_rng(seed), xc.Subgraph()

    def between(low, high, *shape):
        signs = random.permutation(np.resize([1, -1], np.prod(shape))).reshape(shape)
        return signs * random.uniform(low, high, shape)

    scale, scales = random.uniform(0.26, 0.3), random.uniform(0.008, 0.015, 8)
    x = g.input("secret_in", "qint8", (4, 64), scale=scale)
    codes = g.constant(between(64, 127, 8, 64).round(), "qcint8", name="secret_filter", scale=scales)
    bias = g.constant(between(4100, 8100, 8).round(), "qcint32", name="secret_bias", scale=scales * scale)
    layer = g.fully_connected(x, codes, bias, output_scale=random.uniform(70, 90))
    g.output("secret_codes", g.copy(layer))
    floats = g.convert(layer, output_datatype="fp32")
    g.output("secret_out", g.fully_connected(floats, g.constant(between(0.51, 0.99, 5, 8), name="secret_weights")))
    inputs = {"secret_in": between(32, 63, 4, 64).astype(np.int8)}
    steps = [xc.Step(inputs, xc.GoldenRuntime(g).run(inputs))]
    case = xc.Case(g, steps, note="secret 0.123", runtimes=(CaseRuntime(frozenset({"secret_out", "secret_codes"})),))
    return replace(case, earlier=(case,))


def refusals(case):
    try:
        validate(case.subgraph)
        for step in case.steps:
            infer_shapes(case.subgraph, step.shapes)
    except xc.Refusal as refusal:
        return refusal.rule


def test_no_name_survives_and_the_case_means_the_same():
    case = private_case(0)
    before = case_text(case)
    neutral = parse_case(case_text(with_neutral_names(case)))
    assert "secret" not in case_text(neutral)
    assert case_text(case) == before
    assert list(neutral.subgraph.values) == ["x0", "c0", "c1", "t0", "y0", "t1", "c2", "y1"]
    assert neutral.runtimes[0].results == {"y0", "y1"}
    computed = xc.GoldenRuntime(neutral.subgraph).run(neutral.steps[0].inputs)
    np.testing.assert_array_equal(computed["y1"], case.steps[0].outputs["secret_out"])
    np.testing.assert_array_equal(computed["y1"], neutral.steps[0].outputs["y1"])


def test_no_real_number_survives():
    case = private_case(0)
    real = set(re.findall(r"\d+\.\d+", case_text(case))) - {"0.0"}
    assert len(real) > 50
    for stand_in in stand_ins(case):
        assert real.isdisjoint(re.findall(r"\d+\.\d+", case_text(stand_in)))
        for (_, _, own), (_, _, made) in zip(arrays_of(case), arrays_of(stand_in), strict=True):
            assert np.mean(own == made) < 0.05


def test_stand_ins_of_other_numbers_are_the_same_so_none_can_be_recovered():
    first, second = ([case_text(one) for one in stand_ins(private_case(seed))] for seed in (0, 1))
    assert first == second
    assert len(set(first)) == 6


def test_scales_that_belong_together_stay_so():
    for stand_in in stand_ins(private_case(0)):
        layer, copy = stand_in.subgraph.nodes[:2]
        x, weights, bias = layer.inputs
        np.testing.assert_allclose(bias.scales, weights.scales * x.scale, rtol=1e-6)
        assert 64 < copy.inputs[0].scale == copy.outputs[0].scale < 128


def test_magnitudes_signs_zeros_and_special_values_stay_in_the_rough():
    g = xc.Subgraph()
    g.output("y", g.abs(g.input("x", "fp16", (64,))))
    x = np.array([0] * 32 + [-0.003] * 29 + [-60000, np.inf, np.nan], np.float16)
    made = [one.steps[0].inputs["x"].astype(float) for one in stand_ins(xc.Case(g, [xc.Step({"x": x})]))]
    assert set(made[0]) == {-(2**-9)}
    assert np.isfinite(made[1]).all() and np.mean(made[1] == 0) == 0.5 and -(2**-7) < made[1].min() < 0 == made[1].max()
    assert made[-1][-2] == np.inf and np.isnan(made[-1][-1])
    assert min(made[-2].min(), made[-1][:-2].min()) <= -32768


@pytest.mark.parametrize("datatype", ["fp32", "int32"])
def test_indices_stay_inside_their_window(datatype):
    case = example_case("unpooling_2d", datatype)
    case.subgraph.nodes[0].params |= {"pooling_height": 1, "pooling_width": 3}
    case.steps[0].inputs["input_index"] %= 3
    for stand_in in stand_ins(case):
        assert set(stand_in.steps[0].inputs["input_index"].flat) == {0, 1, 2}


def test_stand_ins_of_generated_cases_are_as_valid_as_those(generated):
    for case in generated(25):
        for stand_in in stand_ins(with_neutral_names(case)):
            assert refusals(stand_in) == refusals(case)
            stand_in.check_steps()
            assert [(v.datatype, a.shape, a.dtype) for v, _, a in arrays_of(stand_in)] == [
                (v.datatype, a.shape, a.dtype) for v, _, a in arrays_of(case)
            ]
