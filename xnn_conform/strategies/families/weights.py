"""Filters and biases, in every row of the weights table."""

import math
from typing import NamedTuple

import numpy as np

from ...core import Datatype, Role, Shape, round_floats
from ...ops.weights import SCHEMES
from ..builder import Builder, Tensor, need
from ..data import Domain, Encoding, extent, fill, fp32
from ..growers import summable
from ..shapes import History
from .unary import quantize_rows

T = Datatype


class Row(NamedTuple):
    """The datatypes of one layer."""

    input: Datatype
    filter: Datatype
    bias: Datatype
    output: Datatype


_ROWS = [
    Row(scheme.input, weights, bias, output)
    for scheme in SCHEMES
    for weights in scheme.filters
    for bias in scheme.biases
    for output in scheme.outputs
]


def layer_domain(b: Builder, op: str, datatype: Datatype) -> Domain:
    domain = summable(b, op, datatype)
    if datatype.is_float and not b.tame and not domain.whole and b.dice.feature("extreme_values", 0.22):
        factor = b.dice.pick(2**-12, 2**-10, 32)
        return domain._replace(low=domain.low * factor, high=domain.high * factor)
    return domain


def choose_row(b: Builder, x: Tensor, depth: int | None, *, nibbles: bool = False) -> Row:
    """A row for an input of `depth` channels, which is None if that changes."""
    dice = b.dice

    def weight(row: Row) -> float:
        if row.input is not x.datatype and not (row.input is T.qdint8 and x.datatype is row.output):
            return 0
        if row.filter is x.datatype or (row.input is T.qint8 and row.filter is T.qcint8 and depth):
            return 3 if row.bias is row.output or not x.datatype.is_float else 1
        if not depth or (row.filter.is_4bit and not nibbles) or (row.filter is T.qbint4 and depth % 32):
            return 0
        if not dice.allows("dynamic_quantization" if row.input is T.qdint8 else "mixed_weights"):
            return 0
        if row.filter.is_4bit:
            return 8 if row.filter is T.qbint4 else 0.4 if depth % 2 else 2
        return 2 if row.filter is T.qcint8 or row.filter is T.fp32 else 0.7

    weights = {row: weight(row) for row in _ROWS}
    need(any(weights.values()))
    return dice.weighted(weights)


def layer_input(b: Builder, x: Tensor, datatype: Datatype, nonbatch_dims: int) -> Tensor:
    if x.datatype is T.qdint8:
        need(x.value.num_nonbatch_dims == nonbatch_dims)
    return x if x.datatype is datatype else quantize_rows(b, x, nonbatch_dims)


def filter_domain(b: Builder, datatype: Datatype, depth: int, sparsity: float = 0.0) -> Domain:
    """Weights that keep a sum of `depth` products about as large as the input, or else exact."""
    if datatype is T.int32:
        return summable(b, "", datatype)._replace(sparsity=sparsity)
    if b.exact:
        # bf16 counts exactly only up to 256.
        terms = 12 if b.tame else 80 if datatype is T.bf16 else 500
        return Domain(-1, 1, whole=True, sparsity=max(sparsity, 1 - terms / depth, 0))
    reach = 2 / math.sqrt(depth)
    return Domain(-reach, reach, sparsity=sparsity)


def filter_encoding(b: Builder, datatype: Datatype, domain: Domain) -> Encoding:
    encoding = b.encoding(datatype, domain.low, domain.high)
    return encoding._replace(zero_point=0) if datatype is T.qint8 else encoding


def static_filter(
    b: Builder, datatype: Datatype, shape: Shape, *, channel_dim: int, depth: int, channels: int, sparsity: float = 0.0
) -> Tensor:
    dice, domain = b.dice, filter_domain(b, datatype, depth, sparsity)
    if not datatype.has_many_scales:
        return b.static(filter_encoding(b, datatype, domain), shape, domain)

    least, greatest = (-8, 7) if datatype.is_4bit else (dice.pick(-127, -127, -128), 127)
    codes = fill(dice, Encoding(T.int32), shape, Domain(least, greatest, sparsity=domain.sparsity))
    value = b.value(Encoding(datatype), Role.static, shape)
    value.channel_dim = channel_dim
    if datatype.is_4bit:
        value.zero_point = dice.pick(8, 8, 0)
        codes = (codes + value.zero_point) % 16
    if datatype is T.qbint4:
        value.block_size = 32 * dice.divisor(depth // 32)
        channels *= depth // value.block_size
    exponents = dice.arrays.uniform(-1.5, 1, channels) + math.log2(domain.high / (greatest + 1))
    scales = np.exp2(np.rint(exponents) if b.exact else exponents)
    value.scales = round_floats(scales, T.bf16 if datatype is T.qbint4 else T.fp32).astype(np.float32)
    return b.constant(value, codes.astype(datatype.storage))


def biases(
    b: Builder, datatype: Datatype, x: Tensor, weights: Tensor, shapes: History, *, static: bool
) -> list[Tensor]:
    """A bias about as large as the layer's sums, or none."""
    if b.dice.chance(0.25):
        return []
    reach = min(max(map(abs, extent(x.sample))), 1000) or 1.0
    domain = Domain(-3, 3, whole=True) if b.exact else Domain(-reach, reach)
    if not datatype.has_scale:
        return [b.operand(datatype, shapes, domain, static=static)]

    assert x.value.scale is not None
    units = np.asarray(weights.value.scale or weights.value.scales, np.float64) * x.value.scale
    # A bias counts in the accumulator's unit, whatever scale it declares.
    declared = units * (3 if b.dice.chance(0.15) else 1)
    steps = min(reach / float(units.mean()), 2.0**24)
    if datatype is T.qint32:
        scale = fp32(declared.item())
        return [b.operand(Encoding(datatype, scale), shapes, Domain(-steps * scale, steps * scale), static=static)]
    value = b.value(Encoding(datatype), Role.static, shapes[0])
    value.scales = declared.astype(np.float32)
    return [b.constant(value, fill(b.dice, Encoding(T.int32), shapes[0], Domain(-steps, steps)))]


def output_channels(b: Builder, outputs_each: int, depth: int) -> int:
    """A count that keeps the output, the filter and the work in proportion to the case."""
    most = min((6 * b.size + 300) / outputs_each, (16 * b.size + 3000) / depth, 12 + 5 * b.size**0.5)
    return b.dice.size(min(most, 24) if b.tame else most)
