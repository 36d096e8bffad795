"""Sweeps of the elementwise kernels over whole ranges, on every ISA that this machine has."""

from functools import partial

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.judge import Verdict, expect
from xnn_conform.ops import binary, unary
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
    ours, anyones = expect(case, BUILT_IN), expect(case, XNNPACK)
    for runtime in [xc.GoldenRuntime, *(partial(xc.SimdRuntime, isa=isa) for isa in available_isas())]:
        outcome = execute(case, runtime)
        judgement = ours.judge(outcome)
        assert judgement.verdict is Verdict.PASS, (runtime, judgement.fault and judgement.fault.summary)
        assert judgement.unconstrained < judgement.elements / 1000
        assert anyones.judge(outcome).fault is None, runtime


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
