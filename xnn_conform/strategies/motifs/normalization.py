"""Sums with what comes before and after them, up to whole normalization layers."""

import math

from ...core import Datatype
from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..families.binary import special_constant
from ..families.reduction import REDUCTIONS
from ..growers import grow
from ..shapes import Dim, ShapeForm
from .table import ANY_DATATYPE, FLOAT_DATATYPES, choose_op, either_way, motif, one_of

_SUMS = ("static_sum", "static_mean")
_MOSTLY_FLOATS = ANY_DATATYPE | {Datatype.fp32: 7, Datatype.fp16: 7}


def _rows(b: CaseBuilder) -> ShapeForm:
    return ShapeForm((Dim(fixed=b.draw.chance(0.7), weight=3),), greatest_rank=4, bulk=2)


def _squared(b: CaseBuilder, x: Operand) -> Operand:
    op = choose_op(b, ("square", "square", "multiply"), x.datatype)
    return b.add(op, x) if op == "square" else b.add(op, x, x)


@motif(3, ShapeForm(least_rank=1), _MOSTLY_FLOATS)
def sum_of_squares(b: CaseBuilder, x: Operand) -> Operand:
    squares = _squared(b, x) if b.draw.chance(0.85) else grow(b, "squared_difference", x)
    return one_of(b, (*_SUMS * 5, *REDUCTIONS), squares)


@motif(3, ShapeForm(least_rank=1), _MOSTLY_FLOATS)
def scaled_sum(b: CaseBuilder, x: Operand) -> Operand:
    total = one_of(b, ("static_sum",) * 6 + REDUCTIONS, _squared(b, x) if b.draw.chance(0.25) else x)
    count = max(x.sample.size // max(total.sample.size, 1), 1)
    factor = special_constant(b, x, b.draw.pick(count, 1 / count, 0.5, 3, None))
    return b.add(choose_op(b, ("multiply", "divide"), x.datatype), *either_way(b, total, factor))


@motif(1, ShapeForm(least_rank=2, bulk=2))
def reduced_twice(b: CaseBuilder, x: Operand) -> Operand:
    return one_of(b, REDUCTIONS, one_of(b, REDUCTIONS, x))


def _over_rows(b: CaseBuilder, op: str, x: Operand, axis: int) -> Operand:
    return b.add(op, x, flags=["keep_dims"], reduction_axes=[axis])


def _row_axis(b: CaseBuilder, x: Operand) -> int:
    axis = -1 if b.draw.chance(0.85) else -2
    need(all(x.sizes(axis)))
    return axis


@motif(2.5, _rows, FLOAT_DATATYPES | {Datatype.fp32: 12}, alone=10)
def layer_normalization(b: CaseBuilder, x: Operand) -> Operand:
    """Adds a layer normalization, or without the centring an RMS normalization."""
    draw, axis = b.draw, _row_axis(b, x)
    centred = b.add("subtract", x, _over_rows(b, "static_mean", x, axis)) if draw.chance(0.7) else x
    if draw.chance(0.3):
        variance = _over_rows(b, choose_op(b, ("static_mean_squared", "static_sum_squared"), x.datatype), centred, axis)
    else:
        variance = _over_rows(b, draw.pick("static_mean", *_SUMS), _squared(b, centred), axis)
    epsilon = b.scalar(x.datatype, draw.pick(0.5, 0.1, 1e-3 if x.datatype is Datatype.fp32 else 1))
    variance = b.add("add", variance, epsilon, output_min=-math.inf)
    if draw.chance(0.7):
        y = b.add("multiply", *either_way(b, centred, b.add("reciprocal_square_root", variance)))
    else:
        y = b.add("divide", centred, b.add("square_root", variance))
    for op in draw.pick((), ("multiply",), ("multiply", "add"), ("multiply", "add")):
        y = b.add(op, *either_way(b, y, b.operand(x.datatype, [shape[-1:] for shape in x.shapes], Domain(-2, 2), 0.8)))
    return y


@motif(0.7, _rows, FLOAT_DATATYPES)
def softmax_by_hand(b: CaseBuilder, x: Operand) -> Operand:
    axis = _row_axis(b, x)
    powers = b.add("exp", b.add("subtract", x, _over_rows(b, "static_max", x, axis)))
    return b.add("divide", powers, _over_rows(b, "static_sum", powers, axis))
