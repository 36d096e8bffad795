"""Elementwise operators of one input."""

import math

from ...core import CELL_DATATYPES, Datatype
from ...ops import OPS, function_of
from ..builder import CaseBuilder, Operand, need
from ..data import Domain, Encoding, biting_bounds, bounds_for, extent, fp32
from ..growers import grow, grower
from ..plans import Numbers
from ..shapes import ShapeForm

UNARY = tuple(op.name for op in OPS.values() if op.family == "unary")


def elementwise_domain(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    draw = b.draw
    if datatype is Datatype.int32:
        reach = draw.pick(5, 40, 1000, 2**26) if b.in_graph else draw.pick(5, 40, 1000, 2**16, 2**30)
        return Domain(-reach, reach, wild=0.6)
    if function_of(op).needs_positive:
        return Domain(
            *((0.25, 4) if b.in_graph else draw.pick((0.01, 2), (0.5, 10), (0.1, 1000))), wild=0.3, non_finite=0.1
        )
    reach = draw.pick(1, 2, 4) if b.in_graph else draw.pick(1, 3, 6, 10, 20, 100 if op != "exp" else 8)
    if b.plan.numbers is Numbers.spread:
        reach = 100 if op != "exp" else 10
    if op in ("sine", "cosine", "convert") and not b.in_graph and draw.chance(0.3):
        reach = draw.pick(300, 10**4)
    return Domain(-reach, reach, whole=b.exact and (b.in_graph or op == "convert"), wild=0.3, non_finite=0.15)


def positive(b: CaseBuilder, x: Operand) -> Operand:
    """`x` if it keeps clear of zero, else `x` made to."""
    if (x.sample.size > 8 or x.value.is_external) and x.sample.min(initial=1) >= 0.1:
        return x
    if b.draw.chance(0.3):
        return b.add("clamp", x, min=0.5, max=b.draw.pick(math.inf, 4.0))
    magnitude = b.add(b.draw.pick("abs", "square"), x)
    return b.add("add", magnitude, b.scalar(x.datatype, b.draw.pick(0.5, 1, 2)), output_min=-math.inf)


@grower(UNARY, ShapeForm(), elementwise_domain)
def _unary(b: CaseBuilder, op: str, x: Operand) -> Operand:
    if b.in_graph and function_of(op).needs_positive:
        x = positive(b, x)
    if b.in_graph and function_of(op).is_stepped:
        need(x.value.is_external or not x.datatype.is_float or b.draw.chance(0.5))
    return b.add(op, x)


@grower("clamp", ShapeForm(), elementwise_domain)
def _clamp(b: CaseBuilder, op: str, x: Operand) -> Operand:
    is_open, bounds = b.draw.chance(0.1) and not b.plan.rows, biting_bounds if b.plan.rows else bounds_for
    low, high = (-math.inf, math.inf) if is_open else bounds(b.draw.details(), x.sample)
    return b.add(op, x, to=x.encoding if b.draw.chance(0.4) else None, min=low, max=high)


@grower(("elu", "leaky_relu"), ShapeForm(), elementwise_domain)
def _sloped(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw = b.draw
    slope = draw.uniform(*draw.weighted({(0.01, 1.0): 6, (1, 4): 2, (-0.1, -2): 2, (1, 1): 1, (0, 0): 1}))
    if not b.in_graph and draw.feature("extreme_scales", 0.12):
        slope = 2.0 ** draw.uniform(5, 11) if draw.chance(0.6) else 2.0 ** -draw.uniform(8, 14)
    # A steep slope must not widen the output's scale with it, or their ratio would never be extreme.
    to = b.encoding(x.datatype, *extent(x.sample)) if draw.chance(0.5) else None
    return b.add_many(op, (x,), [to or x.datatype], (), {OPS[op].params[0].name: slope})[0]


def quantize_rows(b: CaseBuilder, x: Operand, nonbatch_dims: int) -> Operand:
    """Converts to qdint8."""
    need(b.draw.allows("dynamic_quantization") and nonbatch_dims <= x.least_rank)
    rows = b.value(Encoding(Datatype.qdint8))
    rows.num_nonbatch_dims = nonbatch_dims
    return b.add("convert", x, to=rows)


@grower("convert", ShapeForm(), elementwise_domain)
def _convert(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw = b.draw
    if b.plan.target:
        return b.add(op, x, to=b.plan.target)
    if x.datatype is not Datatype.qdint8 and draw.feature("dynamic_quantization", 0.03 if b.in_graph else 0.25):
        # qdint8 cannot be an output, and most backends read it only in a layer.
        if draw.chance(0.5) and not b.plan.least_elements:
            return grow(b, "fully_connected", quantize_rows(b, x, 1))
        x = quantize_rows(b, x, draw.between(0, x.least_rank))
    if (
        x.encoding.scale and not b.in_graph and draw.feature("extreme_scales", 0.15)
    ):  # Requantizing is all about the ratio.
        scale = fp32(x.encoding.scale * 2.0 ** draw.uniform(-12, 12))
        return b.add(op, x, to=x.encoding._replace(scale=scale))
    return b.add(op, x, to=draw.pick(*CELL_DATATYPES, x.cell_datatype))
