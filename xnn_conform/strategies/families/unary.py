"""Elementwise operators of one input."""

import math

from ...core import CELL_DATATYPES, Datatype
from ...ops import OPS
from ..builder import Builder, Tensor, need
from ..data import Domain, Encoding, bounds_for, extent, fp32
from ..growers import grow, grower
from ..shapes import Form

UNARY = tuple(op.name for op in OPS.values() if op.family == "unary")

_POSITIVE = ("log", "square_root", "reciprocal_square_root")
#: Their steps turn an input's slightest error into a whole unit.
_STEPPED = ("sign", "floor", "ceiling", "bankers_rounding")


def elementwise_domain(b: Builder, op: str, datatype: Datatype) -> Domain:
    dice = b.dice
    if datatype is Datatype.int32:
        reach = dice.pick(5, 40, 1000, 2**26) if b.tame else dice.pick(5, 40, 1000, 2**16, 2**30)
        return Domain(-reach, reach, wild=0.6)
    if op in _POSITIVE:
        return Domain(
            *((0.25, 4) if b.tame else dice.pick((0.01, 2), (0.5, 10), (0.1, 1000))), wild=0.3, non_finite=0.1
        )
    reach = dice.pick(1, 2, 4) if b.tame else dice.pick(1, 3, 6, 10, 20, 100 if op != "exp" else 8)
    if op in ("sine", "cosine", "convert") and not b.tame and dice.chance(0.3):
        reach = dice.pick(300, 10**4)
    return Domain(-reach, reach, whole=b.exact and (b.tame or op == "convert"), wild=0.3, non_finite=0.15)


def positive(b: Builder, x: Tensor) -> Tensor:
    """`x` if it keeps clear of zero, else `x` made to."""
    if (x.sample.size > 8 or x.value.is_external) and x.sample.min(initial=1) >= 0.1:
        return x
    if b.dice.chance(0.3):
        return b.add("clamp", x, min=0.5, max=b.dice.pick(math.inf, 4.0))
    magnitude = b.add(b.dice.pick("abs", "square"), x)
    return b.add("add", magnitude, b.scalar(x.datatype, b.dice.pick(0.5, 1, 2)), output_min=-math.inf)


@grower(UNARY, Form(), elementwise_domain)
def _unary(b: Builder, op: str, x: Tensor) -> Tensor:
    if b.tame and op in _POSITIVE:
        x = positive(b, x)
    if b.tame and op in _STEPPED:
        need(x.value.is_external or not x.datatype.is_float or b.dice.chance(0.5))
    return b.add(op, x)


@grower("clamp", Form(), elementwise_domain)
def _clamp(b: Builder, op: str, x: Tensor) -> Tensor:
    low, high = (-math.inf, math.inf) if b.dice.chance(0.1) else bounds_for(b.dice, x.sample)
    return b.add(op, x, to=x.encoding if b.dice.chance(0.4) else None, min=low, max=high)


@grower(("elu", "leaky_relu"), Form(), elementwise_domain)
def _sloped(b: Builder, op: str, x: Tensor) -> Tensor:
    dice = b.dice
    slope = dice.weighted({dice.uniform(0.01, 1): 6, dice.uniform(1, 4): 2, -dice.uniform(0.1, 2): 2, 1.0: 1, 0.0: 1})
    if not b.tame and dice.feature("extreme_scales", 0.12):
        slope = 2.0 ** dice.uniform(5, 11) if dice.chance(0.6) else 2.0 ** -dice.uniform(8, 14)
    # A steep slope must not widen the output's scale with it, or their ratio would never be extreme.
    to = b.encoding(x.datatype, *extent(x.sample)) if dice.chance(0.5) else None
    return b.add_many(op, (x,), [to or x.datatype], (), {OPS[op].params[0].name: slope})[0]


def quantize_rows(b: Builder, x: Tensor, nonbatch_dims: int) -> Tensor:
    """Converts to qdint8."""
    need(b.dice.allows("dynamic_quantization") and nonbatch_dims <= x.least_rank)
    rows = b.value(Encoding(Datatype.qdint8))
    rows.num_nonbatch_dims = nonbatch_dims
    return b.add("convert", x, to=rows)


@grower("convert", Form(), elementwise_domain)
def _convert(b: Builder, op: str, x: Tensor) -> Tensor:
    dice = b.dice
    if x.datatype is not Datatype.qdint8 and dice.feature("dynamic_quantization", 0.03 if b.tame else 0.25):
        # qdint8 cannot be an output, and most backends read it only in a layer.
        if dice.chance(0.5):
            return grow(b, "fully_connected", quantize_rows(b, x, 1))
        x = quantize_rows(b, x, dice.between(0, x.least_rank))
    if x.encoding.scale and not b.tame and dice.feature("extreme_scales", 0.15):  # Requantizing is all about the ratio.
        scale = fp32(x.encoding.scale * 2.0 ** dice.uniform(-12, 12))
        return b.add(op, x, to=x.encoding._replace(scale=scale))
    return b.add(op, x, to=dice.pick(*CELL_DATATYPES, x.cell_datatype))
