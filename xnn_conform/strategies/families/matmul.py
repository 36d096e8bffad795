"""Matrix products."""

import math

from ...core import MAX_RANK, Datatype, Shape
from ...ops.matmul import BATCH_SCHEMES
from ..builder import Builder, Tensor, need
from ..dice import Dice
from ..growers import grower
from ..shapes import BATCH, Dim, Form, History, steady_size
from .weights import (
    Row,
    biases,
    choose_row,
    filter_domain,
    filter_encoding,
    layer_domain,
    layer_input,
    output_channels,
    static_filter,
)

T = Datatype


def rows_form(dice: Dice, changing_depth: float = 0.15) -> Form:
    multiple = dice.weighted({1: 5, 2: 3, 32: 2})
    depth = Dim(fixed=not dice.chance(changing_depth), multiple=multiple, weight=1.5)
    return Form((depth,), Dim(may_be_empty=True), dice.pick(1, 2, 2, 2), bulk=2)


def _channel_counts(b: Builder, x: Tensor, depth: int, *, dynamic: bool) -> list[int]:
    rows = max(x.largest // depth, 1)
    return b.timeline.varying(lambda: output_channels(b, rows, depth), 0.4 if dynamic else 0)


def _filter(b: Builder, op: str, row: Row, shapes: History, transposed: bool, dynamic: bool) -> Tensor:
    depth = max(shape[not transposed] for shape in shapes)
    if dynamic:
        domain = filter_domain(b, row.filter, depth)
        return b.input(filter_encoding(b, row.filter, domain), shapes, domain)
    sparsity = b.dice.pick(0.5, 0.8, 0.95) if op == "fully_connected_sparse" else 0.0
    channels = shapes[0][transposed]
    return static_filter(
        b, row.filter, shapes[0], channel_dim=int(transposed), depth=depth, channels=channels, sparsity=sparsity
    )


@grower("fully_connected", rows_form, layer_domain)
@grower("fully_connected_sparse", lambda dice: rows_form(dice, 0), layer_domain)
def _fully_connected(b: Builder, op: str, x: Tensor) -> Tensor:
    dice, dense, depths = b.dice, op == "fully_connected", x.sizes(-1)
    need(all(depths))
    flags = dice.some(transpose_weights=0.3, tensorflow_reshape_2d=0.02 if b.tame else 0.12) if dense else []
    if "tensorflow_reshape_2d" in flags and x.datatype is not T.qdint8 and dice.chance(0.6):
        depths = [dice.divisor(math.gcd(*map(math.prod, x.shapes)))] * len(depths)
    steady = len(set(depths)) == 1
    row = choose_row(b, x, depths[0] if steady else None, nibbles=dense)
    need(steady or dense)
    need(row.input is not T.qdint8 or depths == x.sizes(-1))
    if row.filter is T.qbint4:
        flags = [flag for flag in flags if flag != "transpose_weights"]
    narrowed = row.input is row.output and row.input in (T.fp16, T.bf16)
    if dense and narrowed and row.filter is T.fp32:
        flags += dice.some(fp32_static_weights=0.4)

    dynamic = not steady or (dense and row.filter is row.input and dice.chance(0.25))
    static_bias = (
        not dense or row.bias is T.qcint32 or (narrowed and row.bias is T.fp32) or dice.chance(0.6 if dynamic else 0.9)
    )
    channels = _channel_counts(b, x, max(depths), dynamic=dynamic and not static_bias)
    transposed = "transpose_weights" in flags
    shapes = [(depth, count) if transposed else (count, depth) for count, depth in zip(channels, depths, strict=True)]
    x = layer_input(b, x, row.input, 1)
    weights = _filter(b, op, row, shapes, transposed, dynamic)
    bias = biases(b, row.bias, x, weights, [(count,) for count in channels], static=static_bias)
    return b.add(op, x, weights, *bias, to=row.output, flags=flags)


def _matrices_form(dice: Dice) -> Form:
    steady = dice.chance(0.5)
    return Form(
        (Dim(), Dim(fixed=steady)), BATCH._replace(weight=0.35), greatest_rank=dice.pick(3, 4, MAX_RANK), bulk=2
    )


def _batches(b: Builder, x: Tensor, *, static: bool) -> History:
    """Batch dimensions that broadcast with those of `x`, either way."""
    dice = b.dice

    def pattern() -> tuple[int, list[int]]:
        return dice.pick(0, 0, 0, -1, -4, 1), [dice.pick(0, 0, 0, 1, 2, 3) for _ in range(MAX_RANK)]

    def batch(shape: Shape, extra_rank: int, wishes: list[int]) -> Shape:
        rank = min(max(len(shape) + extra_rank, 0), MAX_RANK - 2)
        sizes = ((1,) * rank + shape)[len(shape) :]
        return tuple(
            wish if wish == 1 or (wish and size == 1) else size for size, wish in zip(sizes, wishes, strict=False)
        )

    if static:
        common = tuple(steady_size(x.shapes, axis) or 0 for axis in range(-x.greatest_rank, -2))
        return b.timeline.constant(tuple(size or 1 for size in batch(common, *pattern())))
    patterns = b.timeline.varying(pattern, 0.35 if dice.allows("rank_changes") else 0)
    return [batch(shape[:-2], *choice) for shape, choice in zip(x.shapes, patterns, strict=True)]


def _batch_datatypes(b: Builder, x: Tensor, *, steady: bool) -> tuple[Datatype, Datatype, Datatype]:
    def weight(first: Datatype, second: Datatype, output: Datatype) -> float:
        if second is T.qcint8:
            feature = "dynamic_quantization" if first is T.qdint8 else "mixed_weights"
            return steady and b.dice.allows(feature) and x.datatype in (first, T.fp32)
        return 0 if first is not x.datatype else 2.5 if output is first else 1

    weights = {scheme: weight(*scheme) for scheme in BATCH_SCHEMES}
    need(any(weights.values()))
    return b.dice.weighted(weights)


@grower("batch_matrix_multiply", _matrices_form, layer_domain)
def _batch_multiply(b: Builder, op: str, x: Tensor) -> Tensor:
    dice = b.dice
    need(all(x.sizes(-2)) and all(x.sizes(-1)))
    flags = dice.some(transpose_a=0.02 if b.tame else 0.2, transpose_b=0.45)
    depths = x.sizes(-2 if "transpose_a" in flags else -1)
    steady, depth = len(set(depths)) == 1, max(depths)
    first, second, output = _batch_datatypes(b, x, steady=steady)
    static = steady and (second is T.qcint8 or dice.chance(0.35))
    batches = _batches(b, x, static=static)
    columns = _channel_counts(b, x, depth, dynamic=not static)
    order = -1 if "transpose_b" in flags else 1
    shapes = [(*batch, *sizes[::order]) for batch, *sizes in zip(batches, depths, columns, strict=True)]
    if all(mine[:-2] == batch for mine, batch in zip(x.shapes, batches, strict=True)):
        flags += dice.some(no_broadcast=0.2)

    x = layer_input(b, x, first, 1)
    if second is T.qcint8:
        channel_dim, channels = len(shapes[0]) - 1 - (order < 0), math.prod(batches[0]) * columns[0]
        other = static_filter(b, second, shapes[0], channel_dim=channel_dim, depth=depth, channels=channels)
    else:
        domain = filter_domain(b, second, depth)
        encoding = filter_encoding(b, second, domain) if dice.chance(0.6) else second
        other = b.operand(encoding, shapes, domain, static=static)
    return b.add(op, x, other, to=output, flags=flags)
