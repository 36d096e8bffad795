"""Every way in which an elementwise program walks over its operands, on data for which all results are exact."""

import functools
import math

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import CELL_DATATYPES, QUANTIZED
from xnn_conform.runtime import execute
from xnn_conform.simd import available_isas

NAMED_SHAPES = [
    ((), ()),
    ((40_000,), ()),
    ((3, 20_000), (3, 1)),
    ((9_000, 3), (3,)),
    ((9_000, 3), (9_000, 1)),
    ((3, 700, 5), (3, 1, 5)),
    ((7, 1, 9, 1, 8, 3), (1, 9, 9, 10, 1, 3)),
    ((2, 1, 3, 1, 4, 1), (1, 5, 1, 6, 1, 17)),
    ((50, 37, 1), (50, 1, 2)),
    ((5, 20, 3), (5, 1, 1)),
]


def random_shapes(rng):
    while math.prod(shape := rng.choice([1, 2, 3, 5, 15, 16, 17, 70, 2100], rng.integers(1, 7))) > 30_000:
        pass
    operands = [tuple(int(size) if rng.random() < 0.6 else 1 for size in shape) for _ in "ab"]
    return operands[0], operands[1][rng.integers(0, len(shape)) :]


@pytest.mark.parametrize("isa", available_isas())
@pytest.mark.parametrize("datatype", CELL_DATATYPES)
def test_subtract_broadcasts_as_numpy_does(datatype, isa):
    rng = np.random.default_rng(0)
    quantization = {"scale": 1.0} if datatype in QUANTIZED else {}
    g = xc.Subgraph()
    g.output("y", g.subtract(*(g.input(name, datatype, (), **quantization) for name in "ab"), output_max=100))
    pairs = NAMED_SHAPES + [random_shapes(rng) for _ in range(20)]
    steps = [
        xc.Step(
            {
                "a": rng.integers(60, 120, a).astype(datatype.storage),
                "b": rng.integers(0, 60, b).astype(datatype.storage),
            }
        )
        for pair in pairs
        for a, b in (pair, pair[::-1])
    ]
    outcome = execute(xc.Case(g, steps, threads=2), functools.partial(xc.SimdRuntime, isa=isa))
    assert outcome.incident is None
    for step, result in zip(steps, outcome.steps, strict=True):
        expected = np.minimum(step.inputs["a"].astype(float) - step.inputs["b"].astype(float), 100)
        assert np.array_equal(result.outputs["y"].astype(float), expected), step.shapes
