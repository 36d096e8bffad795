"""An interval must hold the formula's value at every point of its operands' intervals."""

import numpy as np
import pytest

from xnn_conform.core import Datatype, Value, round_floats
from xnn_conform.golden import elementwise as golden
from xnn_conform.judge.elementwise import true_range
from xnn_conform.judge.intervals import Interval
from xnn_conform.judge.precision import FORMATS
from xnn_conform.ops import OPS, make_node

PARAMS = {"elu": {"alpha": -1.5}, "leaky_relu": {"negative_slope": -0.3}}


def random_intervals(rng, count):
    low = rng.choice([0.5, 1, 8], count) * rng.standard_normal(count)
    low = np.where(rng.random(count) < 0.2, np.rint(low), low)
    return Interval(low, low + rng.choice([0, 1e-3, 1, 7], count) * rng.random(count))


@pytest.mark.parametrize("op", [op.name for op in OPS.values() if op.is_elementwise and "fp32" in op.datatypes])
@np.errstate(all="ignore")
def test_the_range_holds_every_inner_point(op):
    rng = np.random.default_rng(0)
    operands = [random_intervals(rng, 2000) for _ in OPS[op].inputs]
    x = Value("x", Datatype.fp32)
    node = make_node(op, [x] * len(operands), [x], PARAMS.get(op))
    y = true_range(node, operands)
    assert y.is_open.mean() < 0.5
    for _ in range(10):
        points = [np.clip(rng.uniform(x.low - 0.1, x.high + 0.1), x.low, x.high) for x in operands]
        got = golden.elementwise(node, *points)
        slack = 1e-12 * (1 + abs(np.nan_to_num(got)))
        inside = (got >= y.low - slack) & (got <= y.high + slack)
        assert (inside | y.is_open | (np.isnan(got) & np.isnan(y.low))).all()


@pytest.mark.parametrize("datatype", FORMATS)
@np.errstate(all="ignore")
def test_neighbours_are_adjacent_floats_around_the_number(datatype):
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal(5000) * 2.0 ** rng.integers(-150, 130, 5000)
    around = FORMATS[datatype].neighbours(Interval.point(numbers))
    low, high, nearest = (round_floats(ends, datatype) for ends in (around.low, around.high, numbers))
    assert (low.astype(float) == around.low).all()
    assert ((nearest == low) | (nearest == high)).all()
    assert ((high == low) | (high == np.nextafter(low, np.array(np.inf, low.dtype)))).all()
