"""Sums of millions of terms, where one running fp32 total stalls."""

import dataclasses

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.runtime import BUILT_IN
from xnn_conform.simd import available_isas


def reduction(op, shape, axes, datatype="fp32", **quantization):
    g = xc.Subgraph()
    x, y = g.input("x", datatype, shape, **quantization), g.internal(datatype, **quantization)
    g.output("y", getattr(g, op)(x, out=y, reduction_axes=axes))
    return g


def results(g, x):
    return [xc.SimdRuntime(g, isa=isa).run({"x": x})["y"] for isa in available_isas()]


@pytest.mark.parametrize(
    ("shape", "axes"), [((2160, 3840), [0, 1]), ((8192, 8192), [0, 1]), ((1, 2160, 3840, 3), [1, 2])]
)
def test_the_mean_of_a_flat_image_is_its_code(shape, axes):
    g = reduction("static_mean", shape, axes, "quint8", scale=1 / 255, zero_point=0)
    for y in results(g, np.full(shape, 201, np.uint8)):
        assert (y == 201).all()


@pytest.mark.parametrize(
    ("shape", "axes"), [((2160, 3840), [0, 1]), ((1 << 22, 2), [0]), ((1 << 20, 2, 3), [0, 2]), ((2, 1 << 22), [1])]
)
def test_the_mean_of_tenths_is_a_tenth(shape, axes):
    for y in results(reduction("static_mean", shape, axes), np.full(shape, 0.1, np.float32)):
        np.testing.assert_allclose(y, 0.1, rtol=2e-6)


def test_codes_that_cancel_leave_their_exact_difference(conform):
    x = np.repeat(np.array([127, -127], np.int8), 300_001)
    x[0] = 120
    g = reduction("static_sum", x.shape, [0], "qint8", scale=0.1, zero_point=0)
    assert results(g, x) == [-7] * len(available_isas())
    conform(g, {"x": x})


@pytest.mark.parametrize("op", ["static_sum", "static_mean_squared"])
@pytest.mark.parametrize(("shape", "axes"), [((3, 70_001), [1]), ((5000, 37), [0]), ((300, 5, 9), [0, 2])])
def test_reductions_keep_the_bound_of_blocks(conform, op, shape, axes):
    conform(reduction(op, shape, axes), {"x": np.full(shape, 0.1, np.float32)})


@pytest.mark.parametrize(("datatype", "element"), [("fp32", np.float32(0.1)), ("quint8", np.uint8(201))])
def test_so_does_a_large_window(conform, datatype, element):
    g, quantization = xc.Subgraph(), {"scale": 0.5, "zero_point": 0} if datatype == "quint8" else {}
    x, y = g.input("x", datatype, [1, 401, 601, 1], **quantization), g.internal(datatype, **quantization)
    g.average_pooling_2d(x, out=y, pooling_height=400, pooling_width=600, stride_height=400, stride_width=600)
    g.output("y", y)
    conform(g, {"x": np.full(x.shape, element)})


def test_so_do_softmax_and_a_fused_row_sum(conform):
    g = xc.Subgraph()
    logits, rows = g.input("logits", "fp32", [1, 200_000]), g.input("rows", "fp32", [2, 16_000])
    g.output("weights", g.softmax(logits))
    g.output("means", g.static_mean(g.abs(rows), reduction_axes=[1], flags=["keep_dims"]))
    peaked = np.zeros(logits.shape, np.float32)
    peaked[0, 0] = 2.3
    conform(g, {"logits": peaked, "rows": np.full(rows.shape, 0.1, np.float32)})


@pytest.mark.parametrize(
    ("datatype", "element", "wrong"), [("fp32", np.float32(0.1), 0.09999), ("quint8", np.uint8(201), 200)]
)
def test_only_a_profile_that_sums_in_blocks_fails_a_stalled_mean(datatype, element, wrong):
    class Stalling(xc.GoldenRuntime):
        def on_invoke(self):
            self._buffers["y"][...] = wrong

    quantization = {"scale": 1 / 255, "zero_point": 0} if datatype == "quint8" else {}
    g = reduction("static_mean", (512, 512), [0, 1], datatype, **quantization)
    case = xc.Case(g, [xc.Step({"x": np.full((512, 512), element)})])
    assert xc.check(case, Stalling, profile=BUILT_IN).verdict == "fail"
    assert xc.check(case, Stalling, profile=dataclasses.replace(BUILT_IN, sums_in_blocks=False)).verdict == "pass"


def test_codes_that_cancel_exactly_are_right_at_any_output_scale():
    g = xc.Subgraph()
    x, y = g.input("x", "qint8", [3], scale=0.05500777), g.internal("qint8", scale=2.0**-37)
    g.output("y", g.static_mean(x, out=y, reduction_axes=[0]))
    for codes in ([59, -73, 14], [-53, 48, 5], [66, -83, 17]):
        inputs = {"x": np.array(codes, np.int8)}
        assert xc.SimdRuntime(g).run(inputs)["y"] == 0
        assert xc.check(xc.Case(g, [xc.Step(inputs)]), xc.SimdRuntime).fault is None


@pytest.mark.parametrize("channels", [2, 64, 200])
def test_columns_of_the_greatest_code_cancel_their_negatives(channels):
    x = np.repeat(np.array([127, -127], np.int8), 280_000 // channels * channels).reshape(-1, channels)
    x[0] = 120
    g = reduction("static_sum", x.shape, [0], "qint8", scale=0.1, zero_point=0)
    for y in results(g, x):
        assert (y == -7).all()
