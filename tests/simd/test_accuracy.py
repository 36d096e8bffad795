"""Sweeps of the elementwise kernels over whole ranges, on every ISA that this machine has."""

from functools import partial

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.judge import Expectation, Verdict, judge_against
from xnn_conform.ops import binary, function_of, unary
from xnn_conform.runtime import BUILT_IN, XNNPACK, execute
from xnn_conform.simd import available_isas

PARAMS = {"elu": {"alpha": 1.25}, "leaky_relu": {"negative_slope": 0.1}, "clamp": {"min": -1.5, "max": 6}}


def every_number(datatype, rng):
    """All 65,536 bit patterns. In fp32 they are the upper halves, with and without random lower ones."""
    patterns = np.arange(2**16, dtype=np.uint16)
    if datatype != "fp32":
        return patterns.view(xc.Datatype(datatype).storage)
    upper = patterns.astype(np.uint32) << 16
    return np.concatenate([upper, upper | rng.permutation(patterns)]).view(np.float32)


def check(op, datatype, *arrays):
    g = xc.Subgraph()
    inputs = {f"x{slot}": x for slot, x in enumerate(arrays)}
    g.output(
        "y", getattr(g, op)(*(g.input(name, datatype, x.shape) for name, x in inputs.items()), **PARAMS.get(op, {}))
    )
    case = xc.Case(g, [xc.Step(inputs)])
    ours, anyones = Expectation(case, BUILT_IN), Expectation(case, XNNPACK)
    for runtime in [xc.GoldenRuntime, *(partial(xc.SimdRuntime, isa=isa) for isa in available_isas())]:
        outcome = execute(case, runtime)
        judgement = judge_against(ours, outcome)
        assert judgement.verdict is Verdict.PASS, (runtime, judgement.fault and judgement.fault.summary)
        assert judgement.unconstrained < judgement.elements / 1000
        assert judge_against(anyones, outcome).fault is None, runtime


@pytest.mark.parametrize("datatype", ["fp16", "bf16", "fp32"])
@pytest.mark.parametrize("op", [op.name for op in unary.OPS if "fp32" in op.datatypes])
def test_unary(op, datatype):
    check(op, datatype, every_number(datatype, np.random.default_rng(0)))


@pytest.mark.parametrize("datatype", ["fp16", "bf16", "fp32"])
@pytest.mark.parametrize("op", [op.name for op in binary.OPS if "fp32" in op.datatypes])
def test_binary(op, datatype):
    rng = np.random.default_rng(0)
    numbers = every_number(datatype, rng)
    corners = np.array([0, -0.0, 1, -1, 2, -3, 0.5, np.inf, -np.inf, np.nan]).astype(numbers.dtype)
    ordinary = (rng.standard_normal((2, 10_000)) * 8).astype(numbers.dtype)
    a = np.concatenate([rng.choice(numbers, 20_000), ordinary[0], np.repeat(corners, corners.size)])
    b = np.concatenate([rng.choice(numbers, 20_000), ordinary[1], np.tile(corners, corners.size)])
    check(op, datatype, a, b)


@pytest.mark.parametrize("isa", available_isas())
@pytest.mark.parametrize("op", ["exp", "sigmoid", "sine", "cosine", "log", "reciprocal_square_root"])
def test_a_result_does_not_depend_on_its_neighbours(isa, op):
    """Vectors of moderate numbers take a shorter way."""
    x = np.random.default_rng(0).uniform(0 if function_of(op).needs_positive else -64, 64, 4096).astype(np.float32)
    g = xc.Subgraph()
    g.output("y", getattr(g, op)(g.input("x", "fp32", x.shape)))
    runtime = xc.SimdRuntime(g, isa=isa)
    moderate = runtime.run({"x": x})["y"].copy()
    x[::16] = np.inf
    np.testing.assert_array_equal(runtime.run({"x": x})["y"][x < np.inf], moderate[x < np.inf])


@pytest.mark.parametrize("side", [2, 3])
def test_a_nan_under_any_tap_reaches_its_maximum(conform, side):
    x = np.random.default_rng(0).standard_normal((side * side, side, 2 * side, 19), np.float32)
    for tap in range(side * side):
        x[tap, tap // side, tap % side, tap] = np.nan
    g = xc.Subgraph()
    window = {"pooling_height": side, "pooling_width": side, "stride_height": side, "stride_width": side}
    g.output("y", g.max_pooling_2d(g.input("x", "fp32", x.shape), **window))
    conform(g, {"x": x})


@pytest.mark.parametrize("shift", [8, 16])
def test_each_fp16_root_in_the_other_turn(shift):
    """Neighbouring vectors take different ways to a root, so the numbers are moved along by a vector."""
    check("square_root", "fp16", np.roll(every_number("fp16", None), shift))


@pytest.mark.parametrize("isa", available_isas())
def test_powers_are_all_but_correctly_rounded(isa):
    """The largest and the smallest results magnify the logarithm's error most. Exact powers must stay exact."""
    rng = np.random.default_rng(0)
    bases = np.exp(rng.uniform(-1, 1, 50_000) * 10 ** rng.uniform(-3, 1.5, 50_000)).astype(np.float32) + 2**-20
    bases = bases[bases != 1]
    a = np.concatenate([bases, np.arange(1, 201).repeat(3)], dtype=np.float32)
    b = np.concatenate([rng.uniform(-87, 87, bases.size) / np.log(bases), [1, 2, 3] * 200], dtype=np.float32)
    g = xc.Subgraph()
    g.output("y", g.pow(g.input("a", "fp32", a.shape), g.input("b", "fp32", b.shape)))
    y, exact = xc.SimdRuntime(g, isa=isa).run({"a": a, "b": b})["y"], np.float_power(a, b)
    np.testing.assert_allclose(y, exact, rtol=0.6 * 2**-23)
    np.testing.assert_array_equal(y[-600:], exact[-600:])
