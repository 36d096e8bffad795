"""Matrix products."""

import math

import numpy as np

from ...core import MAX_RANK, Datatype, Shape
from ...ops.matmul import BATCH_SCHEMES
from ..builder import CaseBuilder, Operand, need
from ..data import Encoding
from ..growers import grower
from ..shapes import BATCH, Dim, History, ShapeForm, steady_size
from .weights import (
    Row,
    biases,
    choose_row,
    filter_domain,
    filter_encoding,
    layer_domain,
    layer_input,
    output_channels,
    planned_or_weighted,
    static_filter,
)

T = Datatype


def rows_form(b: CaseBuilder, changing_depth: float = 0.15) -> ShapeForm:
    if kind := b.plan.weights:
        multiple = kind.depth_multiple
        changing_depth = 0.5 * (kind.dynamic and not b.plan.plain_numbers)
    else:
        multiple = b.draw.weighted({1: 5, 2: 3, 32: 2})
    depth = Dim(fixed=not b.draw.chance(changing_depth), multiple=multiple, weight=1.5)
    return ShapeForm((depth,), Dim(may_be_empty=True), b.draw.pick(1, 2, 2, 2), bulk=2)


def _wants_dynamic(b: CaseBuilder, probability: float) -> bool:
    return b.plan.weights.dynamic if b.plan.weights else b.draw.chance(probability)


def _channel_counts(b: CaseBuilder, x: Operand, depth: int, *, dynamic: bool) -> list[int]:
    rows = max(x.largest // depth, 1)
    return b.timeline.varying(lambda: output_channels(b, rows, depth), 0.4 if dynamic else 0)


def _filter(b: CaseBuilder, op: str, row: Row, shapes: History, transposed: bool, dynamic: bool) -> Operand:
    depth = max(shape[not transposed] for shape in shapes)
    if dynamic:
        domain = filter_domain(b, row.filter, depth)
        return b.input(filter_encoding(b, row.filter, domain), shapes, domain)
    sparsity = b.draw.pick(0.5, 0.8, 0.95) if op == "fully_connected_sparse" else 0.0
    return static_filter(
        b,
        row.filter,
        shapes[0],
        channel_dim=int(transposed),
        depth=depth,
        channels=shapes[0][transposed],
        sparsity=sparsity,
        real_zero_points=(row.input, row.filter) == (T.qdint8, T.qcint2) and b.draw.chance(0.7),
    )


@grower("fully_connected", rows_form, layer_domain)
@grower("fully_connected_sparse", lambda b: rows_form(b, 0), layer_domain)
def _fully_connected(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw, dense, depths = b.draw, op == "fully_connected", x.sizes(-1)
    need(all(depths))
    # A layer of a table may share a case with many others, so it goes without options that libraries often refuse.
    is_planned = bool(b.plan.bounds or b.plan.channels)
    flattened = 0.02 if b.in_graph else 0 if is_planned else 0.12
    flags = b.flags(transpose_weights=0.3, tensorflow_reshape_2d=flattened) if dense else []
    flags = [flag for flag in flags if flag != "transpose_weights" or not draw.scope.is_tflite]
    if "tensorflow_reshape_2d" in flags and x.datatype is not T.qdint8 and draw.chance(0.6 * (not b.plan.long)):
        depths = [draw.divisor(math.gcd(*map(math.prod, x.shapes)))] * len(depths)
    steady = len(set(depths)) == 1
    row = choose_row(b, x, depths[0] if steady else None, dense=dense)
    need(steady or dense)
    need(row.input is not T.qdint8 or depths == x.sizes(-1))
    if row.filter is T.qbint4 or (row.filter.bits == 2 and draw.chance(0.8)) or (row.filter.is_packed and is_planned):
        flags = [flag for flag in flags if flag != "transpose_weights"]
    narrowed = row.input is row.output and row.input in (T.fp16, T.bf16)
    if dense and narrowed and row.filter is T.fp32:
        flags += b.alike("narrowing", lambda: draw.some(fp32_static_weights=0.4))

    dynamic = (_wants_dynamic(b, 0.25) and dense and row.filter is row.input) or not steady
    fixed_bias = not dynamic if is_planned else draw.chance(0.6 if dynamic else 0.9)
    static_bias = not dense or row.bias is T.qcint32 or (narrowed and row.bias is T.fp32) or fixed_bias
    channels = _channel_counts(b, x, max(depths), dynamic=dynamic and not static_bias)
    transposed = "transpose_weights" in flags
    shapes: History = list(zip(depths, channels, strict=True) if transposed else zip(channels, depths, strict=True))
    x = layer_input(b, x, row.input, 1)
    weights = _filter(b, op, row, shapes, transposed, dynamic)
    bias = biases(b, row.bias, x, weights, [(count,) for count in channels], static=static_bias)
    return b.add(op, x, weights, *bias, to=row.output, flags=flags)


def _matrices_form(b: CaseBuilder) -> ShapeForm:
    steady = bool(b.plan.channels) or not _wants_dynamic(b, 0.5)
    return ShapeForm(
        (Dim(), Dim(fixed=steady)), BATCH._replace(weight=0.35), greatest_rank=b.draw.pick(3, 4, MAX_RANK), bulk=2
    )


def _batches(b: CaseBuilder, x: Operand, *, static: bool) -> History:
    """Batch dimensions that broadcast with those of `x`, either way."""
    draw = b.draw

    def pattern() -> tuple[int, list[int]]:
        return draw.pick(0, 0, 0, -1, -4, 1), [draw.pick(0, 0, 0, 1, 2, 3) for _ in range(MAX_RANK - 2)]

    def batch(shape: Shape, extra_rank: int, others: list[int]) -> Shape:
        """`others` has a size for each axis, which is taken where it broadcasts. 0 keeps the size that is there."""
        rank = min(max(len(shape) + extra_rank, 0), MAX_RANK - 2)
        sizes = ((1,) * rank + shape)[len(shape) :]
        return tuple(
            other if other and 1 in (size, other) else size for size, other in zip(sizes, others, strict=False)
        )

    if static:
        common = tuple(steady_size(x.shapes, axis) or 0 for axis in range(-x.greatest_rank, -2))
        return b.timeline.constant(tuple(size or 1 for size in batch(common, *pattern())))
    patterns = b.timeline.varying(pattern, 0.35 if draw.allows("rank_changes") else 0)
    return [batch(shape[:-2], *choice) for shape, choice in zip(x.shapes, patterns, strict=True)]


def _batch_datatypes(b: CaseBuilder, x: Operand, *, steady: bool) -> tuple[Datatype, Datatype, Datatype]:
    def weight(first: Datatype, second: Datatype, output: Datatype) -> float:
        if second is T.qcint8:
            feature = "dynamic_quantization" if first is T.qdint8 else "mixed_weights"
            return steady and b.draw.allows(feature) and x.datatype in (first, T.fp32)
        return 0 if first is not x.datatype else 2.5 if output is first else 1

    weights = {scheme: weight(*scheme) for scheme in BATCH_SCHEMES}
    return planned_or_weighted(b, weights)


def _converted_matrices(b: CaseBuilder, shapes: History, depth: int, *, transposed: bool) -> Operand:
    """A B of qcint8 that is not static, as a cache of keys or values is."""
    domain = filter_domain(b, T.qint8, depth)
    codes = b.input(filter_encoding(b, T.qint8, domain), shapes, domain)
    value = b.value(Encoding(T.qcint8))
    value.channel_dim = codes.rank() - 1 - transposed
    value.scales = np.full(shapes[0][value.channel_dim], codes.value.scale, np.float32)
    return b.add("convert", codes, to=value)


@grower("batch_matrix_multiply", _matrices_form, layer_domain)
def _batch_multiply(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw = b.draw
    need(all(x.sizes(-2)) and all(x.sizes(-1)))
    flags = b.flags(transpose_a=0 if b.plan.plain_numbers else 0.02 if b.in_graph else 0.25, transpose_b=0.45)
    depths = x.sizes(-2 if "transpose_a" in flags else -1)
    steady, depth = len(set(depths)) == 1, max(depths)
    first, second, output = _batch_datatypes(b, x, steady=steady)
    converted = second is T.qcint8 and not b.plan.plain_numbers and draw.chance(0.4)
    static = (not _wants_dynamic(b, 0.65) or second is T.qcint8) and steady and not converted
    batches = _batches(b, x, static=static)
    columns = _channel_counts(b, x, depth, dynamic=not static)
    order = -1 if "transpose_b" in flags else 1
    shapes = [(*batch, *sizes[::order]) for batch, *sizes in zip(batches, depths, columns, strict=True)]
    flags += draw.some(no_broadcast=0.2 * ([shape[:-2] for shape in x.shapes] == batches))

    x = layer_input(b, x, first, 1)
    if converted:
        other = _converted_matrices(b, shapes, depth, transposed=order < 0)
    elif second is T.qcint8:
        channel_dim, channels = len(shapes[0]) - 1 - (order < 0), math.prod(batches[0]) * columns[0]
        other = static_filter(b, second, shapes[0], channel_dim=channel_dim, depth=depth, channels=channels)
    else:
        domain = filter_domain(b, second, depth)
        encoding = filter_encoding(b, second, domain) if draw.chance(0.6) or b.plan.rows else second
        other = b.operand(encoding, shapes, domain, static=static)
    return b.add(op, x, other, to=output, flags=flags)
