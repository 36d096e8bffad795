"""Filters and biases, in every row of the weights table."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...core import Datatype, Role, Shape, round_floats
from ...ops import OPS
from ...ops.matmul import BATCH_SCHEMES
from ...ops.weights import SCHEMES
from ..builder import CaseBuilder, Operand, need
from ..data import Domain, Encoding, extent, fill, fp32
from ..growers import summable
from ..plans import Long, Weights
from ..shapes import History
from .unary import quantize_rows

T = Datatype
SchemeT = TypeVar("SchemeT", bound=tuple[Any, ...])
#: These have no turns of their own, since no layer of XNNPACK takes them yet. They share those of their twins.
_CHANNELWISE_TWINS = {T.qint4: T.qcint4, T.qint2: T.qcint2}


class Row(NamedTuple):
    """The datatypes of one layer."""

    input: Datatype
    filter: Datatype
    bias: Datatype
    output: Datatype
    dense_only: bool


_ROWS = [
    Row(scheme.input, weights, bias, output, scheme.dense_only)
    for scheme in SCHEMES
    for weights in scheme.filters
    for bias in scheme.biases
    for output in scheme.outputs
]


#: The rows that can follow a value of each datatype, some through a convert to qdint8. The plainest come first.
_ROWS_AFTER = {
    datatype: sorted(
        (row for row in _ROWS if row.input is datatype or (row.input is T.qdint8 and row.output is datatype)),
        key=lambda row: row.filter is not row.input,
    )
    for datatype in T
}


def _kind(row: tuple[Any, ...]) -> tuple[Datatype, Datatype]:
    return row[0], _CHANNELWISE_TWINS.get(row[1], row[1])


def weight_kinds(op: str, datatype: Datatype) -> list[Weights]:
    """The kinds of weights in a cell, the plainest first. There are none unless the operator is a layer."""
    if not OPS[op].multiplies:
        return []
    if op == "batch_matrix_multiply":
        pairs = [_kind(row) for row in BATCH_SCHEMES if datatype is (row[2] if row[0] is T.qdint8 else row[0])]
    else:
        pairs = [_kind(row) for row in _ROWS_AFTER[datatype] if op == "fully_connected" or not row.dense_only]
    kinds = [Weights(*pair) for pair in dict.fromkeys(pairs)]
    may_be_dynamic = op in ("fully_connected", "batch_matrix_multiply")
    return kinds + [Weights(datatype, datatype, dynamic=True)] * may_be_dynamic


def planned_or_weighted(b: CaseBuilder, weights: Mapping[SchemeT, float]) -> SchemeT:
    """One of these rows of datatypes, which start with the input's and the filter's: of the planned kind, if any is."""
    usable = {row: weight for row, weight in weights.items() if weight}
    need(usable)
    planned = {row: weight for row, weight in usable.items() if b.plan.weights and _kind(row) == b.plan.weights[:2]}
    if planned and b.plan.datatypes is not None:
        planned = {sorted(planned, key=planned.__getitem__, reverse=True)[b.plan.datatypes % len(planned)]: 1}
    return b.alike("datatypes", lambda: b.draw.weighted(planned or usable))


def layer_domain(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    domain = summable(b, op, datatype)
    if datatype.is_float and not b.in_graph and not domain.whole and b.draw.feature("extreme_values", 0.22):
        factor = b.draw.pick(2**-12, 2**-10, 32)
        return domain._replace(low=domain.low * factor, high=domain.high * factor)
    return domain


def choose_row(b: CaseBuilder, x: Operand, depth: int | None, *, dense: bool = False) -> Row:
    """A row for an input of `depth` channels, which is None if that changes."""
    draw = b.draw

    def weight(row: Row) -> float:
        if row.dense_only and not dense:
            return 0
        if row.filter is x.datatype or (row.input is T.qint8 and row.filter is T.qcint8 and depth):
            return 3 if row.bias is row.output or not x.datatype.is_float else 1
        if not depth or (row.filter is T.qbint4 and depth % 32):
            return 0
        if not draw.allows("dynamic_quantization" if row.input is T.qdint8 else "mixed_weights"):
            return 0
        if row.filter is T.qbint4:
            return 8
        if row.filter.is_packed:
            is_spared = row.filter in _CHANNELWISE_TWINS and b.plan.plain_numbers  # Large cases are too few.
            return 0 if is_spared else 0.4 if depth % (8 // row.filter.bits) else 2
        return 2 if row.filter is T.qcint8 or row.filter is T.fp32 else 0.7

    return planned_or_weighted(b, {row: weight(row) for row in _ROWS_AFTER[x.datatype]})


def layer_input(b: CaseBuilder, x: Operand, datatype: Datatype, nonbatch_dims: int) -> Operand:
    if x.datatype is T.qdint8:
        need(x.value.num_nonbatch_dims == nonbatch_dims)
    return x if x.datatype is datatype else quantize_rows(b, x, nonbatch_dims)


def filter_domain(b: CaseBuilder, datatype: Datatype, depth: int, sparsity: float = 0.0) -> Domain:
    """Weights that keep a sum of `depth` products about as large as the input, or else exact."""
    if datatype is T.int32:
        return summable(b, "", datatype)._replace(sparsity=sparsity)
    if b.exact:
        # bf16 counts exactly only up to 256.
        terms = 12 if b.in_graph else 80 if datatype is T.bf16 else 500
        return Domain(-1, 1, whole=True, sparsity=max(sparsity, 1 - terms / depth, 0))
    reach = 2 / math.sqrt(depth)
    return Domain(-reach, reach, sparsity=sparsity)


def filter_encoding(b: CaseBuilder, datatype: Datatype, domain: Domain) -> Encoding:
    encoding = b.encoding(datatype, domain.low, domain.high)
    return encoding._replace(zero_point=0) if datatype is T.qint8 else encoding


def static_filter(
    b: CaseBuilder,
    datatype: Datatype,
    shape: Shape,
    *,
    channel_dim: int,
    depth: int,
    channels: int,
    sparsity: float = 0.0,
    real_zero_points: bool = False,
) -> Operand:
    draw, domain = b.draw, filter_domain(b, datatype, depth, sparsity)
    if not (datatype.has_many_scales or datatype.is_packed):
        return b.static(filter_encoding(b, datatype, domain), shape, domain)

    b.check_size([shape])
    details = draw.details()
    greatest = 2 ** (datatype.bits - 1) - 1
    least = -greatest - 1 if datatype.is_packed else b.alike("least code", lambda: draw.pick(-127, -127, -128))
    codes = fill(details, Encoding(T.int32), shape, Domain(least, greatest, sparsity=domain.sparsity))
    value = b.value(Encoding(datatype), Role.static, shape)
    if datatype.is_packed:
        value.zero_point = draw.pick(8, 8, 0) if datatype.is_4bit else 0
        codes = (codes + value.zero_point) % 2**datatype.bits
    if real_zero_points:
        zero_points = details.arrays.uniform(-1.5, 0.5, channels)
        value.zero_points = (np.rint(2 * zero_points) / 2 if b.exact else zero_points).astype(np.float32)
    if datatype is T.qbint4:
        value.block_size = 32 * draw.divisor(depth // 32)
        value.scale_datatype = draw.pick(T.bf16, T.fp16)
        channels *= depth // value.block_size
    exponents = details.arrays.uniform(-1.5, 1, channels) + math.log2(domain.high / (greatest + 1))
    scales = np.exp2(np.rint(exponents) if b.exact else exponents)
    if datatype is T.qbint4:
        # A scale that bf16 holds too leaves a backend no room in narrowing it.
        scales = round_floats(round_floats(scales, draw.pick(T.bf16, value.scale_datatype)), value.scale_datatype)
    if datatype.has_many_scales:
        value.channel_dim, value.scales = channel_dim, scales.astype(np.float32)
    else:
        value.scale = fp32(scales[0])
    return b.constant(value, codes.astype(datatype.storage))


def biases(
    b: CaseBuilder, datatype: Datatype, x: Operand, weights: Operand, shapes: History, *, static: bool
) -> list[Operand]:
    """A bias about as large as the layer's sums, or none."""
    if not (b.draw.chance(0.75) or b.plan.channels if b.plan.bias is None else b.plan.bias):
        return []
    reach = min(max(map(abs, extent(x.sample))), 1000) or 1.0
    domain = Domain(-3, 3, whole=True) if b.exact else Domain(-reach, reach)
    if not datatype.has_scale:
        return [b.operand(datatype, shapes, domain, static=static)]

    assert x.value.scale is not None
    units = np.asarray(weights.value.scale or weights.value.scales, np.float64) * x.value.scale
    # A bias counts in the accumulator's unit, whatever scale it declares.
    declared = units * (3 if b.draw.chance(0.15) else 1)
    steps = min(reach / float(units.mean()), 2.0**24)
    if datatype is T.qint32:
        scale = fp32(declared.flat[0])
        return [b.operand(Encoding(datatype, scale), shapes, Domain(-steps * scale, steps * scale), static=static)]
    value = b.value(Encoding(datatype), Role.static, shapes[0])
    value.scales = declared.astype(np.float32)
    return [b.constant(value, fill(b.draw.details(), Encoding(T.int32), shapes[0], Domain(-steps, steps)))]


def output_channels(b: CaseBuilder, outputs_each: int, depth: int, groups: int = 1) -> int:
    """A count for each group that keeps the output, the filter and the work in proportion to the case."""
    plan = b.plan
    if plan.least_elements:
        count = math.ceil(plan.least_elements * b.draw.uniform(1, 1.5) / outputs_each)
        need(8 <= count * groups <= 2000)
        return count
    most = min((6 * b.size + 300) / outputs_each, (16 * b.size + 3000) / depth, 12 + 5 * b.size**0.5)
    count = b.dimension(min(most, 24) if b.in_graph else most)
    if plan.long is Long.own:
        return -(-count // groups)
    is_drawn = plan.even and not plan.outputs
    return max(round(min(most, 200 / groups) * b.draw.uniform(0.7, 1)), 1) if is_drawn else count
