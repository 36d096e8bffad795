"""Each rewrite happens where it should, and changes no more than the roundings that it skips."""

import math

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import CELL_DATATYPES, QUANTIZED
from xnn_conform.simd import available_isas


def run_both(g, inputs, isa=None):
    """The outputs with and without rewrites, and the steps of each call with them."""
    fused = xc.SimdRuntime(g, isa=isa, threads=2)
    outputs = fused.run(inputs), xc.SimdRuntime(g, isa=isa, flags=["no_operator_fusion"]).run(inputs)
    return *outputs, [name.partition(".")[0] for name in fused.kernels]


def test_dead_nodes_are_dropped():
    g = xc.Subgraph()
    x = g.input("x", "fp32", (2,))
    g.exp(g.log(x))
    g.output("y", g.abs(x))
    assert run_both(g, {"x": [1, -2]})[2] == ["abs"]


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "int32"])
@pytest.mark.parametrize("bounds", [(-1, 2), (5, 7), (-9, -6), (-2.5, math.inf)])
def test_clamps_fold_into_their_producer(datatype, bounds):
    g = xc.Subgraph()
    x = g.input("x", datatype, (21,))
    total = g.add(x, x, output_min=-4, output_max=3.5)
    g.output("y", g.clamp(g.clamp(total, min=bounds[0], max=bounds[1]), max=6))
    fused, unfused, calls = run_both(g, {"x": list(range(-10, 11))})
    assert len(calls) == calls[0].count("clamp") == 1
    np.testing.assert_array_equal(fused["y"], unfused["y"])


def test_a_clamp_leaves_a_value_with_other_readers_alone():
    g = xc.Subgraph()
    x = g.input("x", "fp32", (2,))
    total = g.add(x, x)
    g.output("y", g.subtract(total, g.clamp(total, max=0)))
    assert xc.SimdRuntime(g).run({"x": [1, -2]})["y"].tolist() == [2, 0]


def random_chain(rng, datatype, shape):
    """Nodes that round alike fused and unfused, over shared and broadcast operands, with some results exposed."""
    quantization = {"scale": 0.25, "zero_point": 9} if datatype in QUANTIZED else {}
    g = xc.Subgraph()
    shapes = [shape] + [tuple(size if rng.random() < 0.5 else 1 for size in shape) for _ in range(2)]
    inputs = {f"x{i}": rng.integers(0, 20, shape).astype(datatype.storage) for i, shape in enumerate(shapes)}
    values = [g.input(name, datatype, (), **quantization) for name in inputs]
    for index in range(rng.integers(2, 12)):
        a, b = values[-1 if index else 0], values[rng.integers(len(values))]
        match rng.integers(4):
            case 0:
                result = getattr(g, rng.choice(["negate", "abs", "floor", "sign"]))(a)
            case 1:
                other = g.convert(a, output_datatype=rng.choice(["fp32", "bf16", "int32"]))
                result = g.convert(other, out=g.internal(datatype, **quantization))
            case _:
                op = getattr(g, rng.choice(["add", "subtract", "maximum", "modulus"]))
                result = op(*((a, b) if rng.random() < 0.5 else (b, a)), output_max=rng.choice([25, math.inf]))
        values.append(g.output(f"y{index}", result) if rng.random() < 0.2 else result)
    g.output("last", g.negate(values[-1]))
    return g, inputs


@pytest.mark.parametrize("datatype", CELL_DATATYPES)
def test_chains_give_what_separate_nodes_give(datatype):
    rng = np.random.default_rng(1)
    for shape in [(), (37,), (3, 4, 5), (300, 3, 7), (5, 4, 1100)] * 4:
        g, inputs = random_chain(rng, datatype, shape)
        fused, unfused, calls = run_both(g, inputs)
        assert len(calls) == 1 or datatype in QUANTIZED
        for name, expected in unfused.items():
            np.testing.assert_array_equal(fused[name], expected)


def layer_norm(datatype, gain, offset, expose_centred=False):
    g = xc.Subgraph()
    x = g.input("x", datatype, ())
    over_rows = {"reduction_axes": [-1], "flags": ["keep_dims"]}
    centred = g.subtract(x, g.static_mean(x, **over_rows))
    variance = g.static_mean(g.square(centred), **over_rows)
    y = g.multiply(centred, g.reciprocal_square_root(g.add(variance, g.constant([0.25], datatype))))
    g.output("y", g.add(g.constant(offset, datatype), g.multiply(y, g.constant(gain, datatype))))
    if expose_centred:
        g.output("centred", centred)
    return g


@pytest.mark.parametrize("isa", available_isas())
@pytest.mark.parametrize("shape", [(8,), (3, 2, 75), (70, 300), (2, 5000)])
@pytest.mark.parametrize(
    ("datatype", "gain_is_row", "expose_centred", "step"),
    [
        ("fp32", True, False, "normalize_affine"),
        ("fp32", False, False, "normalize"),
        ("fp32", True, True, "row_sum_squared"),
        ("fp16", True, False, "row_sum_squared"),
    ],
)
def test_layer_normalization_is_one_call(isa, shape, datatype, gain_is_row, expose_centred, step):
    rng = np.random.default_rng(2)
    x, gain, offset = (rng.integers(-8, 9, size) / 4 for size in (shape, shape[-1] if gain_is_row else 1, shape[-1]))
    runtime = xc.SimdRuntime(layer_norm(datatype, gain, offset, expose_centred), isa=isa, threads=2)
    y = runtime.run({"x": x.tolist()})["y"]
    (call,) = runtime.kernels
    assert step in call.partition(".")[0].split("+")
    expected = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 0.25) * gain + offset
    np.testing.assert_allclose(y, expected, rtol=0, atol=32 * np.finfo(y.dtype).eps)
