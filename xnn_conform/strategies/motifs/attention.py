"""Attention spelled out in nodes, as exported models have it, which a backend may fuse into one operator."""

import math

from ...core import Datatype, Shape
from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..families.weights import static_filter
from ..shapes import BATCH, Dim, ShapeForm
from .table import FLOAT_DATATYPES, either_way, motif


def _queries(b: CaseBuilder) -> ShapeForm:
    tokens, channels = Dim(weight=1.3), Dim(fixed=b.draw.chance(0.7))
    return ShapeForm((tokens, channels), BATCH, b.draw.pick(2, 3, 4), 4, fixed_rank=True, bulk=2)


def _swapped(sizes: Shape, first: int, second: int) -> Shape:
    result = list(sizes)
    result[first], result[second] = result[second], result[first]
    return tuple(result)


def _swap(b: CaseBuilder, x: Operand, first: int, second: int) -> Operand:
    return b.move("static_transpose", x, perm=_swapped(tuple(range(x.rank())), first, second))


def _keys_or_values(b: CaseBuilder, datatype: Datatype, shapes: list[Shape]) -> Operand:
    """Adds an operand with these shapes, which may be the transpose of one with its heads or channels elsewhere."""
    axes = b.draw.pick(None, None, (-2, -1), (-3, -2))
    if axes is None or len(shapes[0]) < -axes[0]:
        return b.operand(datatype, shapes, Domain(-1, 1), static=0.2)
    return _swap(b, b.operand(datatype, [_swapped(shape, *axes) for shape in shapes], Domain(-1, 1), 0.2), *axes)


@motif(2.5, _queries, FLOAT_DATATYPES | {Datatype.fp32: 16}, alone=16)
def attention_by_hand(b: CaseBuilder, query: Operand) -> Operand:
    draw, datatype = b.draw, query.datatype
    if query.rank() > 2 and draw.chance(0.3):
        query = _swap(b, query, -3, -2)
    need(all(query.sizes(-2)) and all(query.sizes(-1)))
    if draw.chance(0.3):
        kept = draw.pick(0, 1)
        scales = b.operand(datatype, [shape[len(shape) - kept :] for shape in query.shapes], Domain(0.2, 1), 0.8)
        query = b.add("multiply", *either_way(b, query, scales))

    tokens = b.timeline.varying(lambda: b.dimension(20 + b.size**0.6))
    shared_by_heads = query.rank() > 2 and draw.chance(0.25)
    batches = [(*shape[:-3], 1) if shared_by_heads else shape[:-2] for shape in query.shapes]

    def product(x: Operand, depths: list[int], columns: list[int]) -> Operand:
        order = draw.pick(1, -1)
        shapes = [(*batch, *sizes[::order]) for batch, *sizes in zip(batches, depths, columns, strict=True)]
        flags = ["transpose_b"] * (order < 0)
        if datatype is Datatype.fp32 and len(set(shapes)) == 1 and draw.feature("mixed_weights", 0.25):
            channel_dim, channels = len(shapes[0]) - 1 - (order < 0), math.prod(batches[0]) * columns[0]
            codes = static_filter(
                b, Datatype.qcint8, shapes[0], channel_dim=channel_dim, depth=depths[0], channels=channels
            )
            return b.add("batch_matrix_multiply", x, codes, flags=flags)
        return b.add("batch_matrix_multiply", x, _keys_or_values(b, datatype, shapes), flags=flags)

    logits = product(query, query.sizes(-1), tokens)
    if draw.chance(0.6):
        op, power = draw.pick(("multiply", -0.5), ("divide", 0.5))
        if draw.chance(0.15):  # A near miss: each key has a factor of its own.
            factor = b.operand(datatype, [shape[-1:] for shape in logits.shapes], Domain(0.5, 2), static=1)
        else:
            factor = b.scalar(datatype, max(query.sizes(-1)) ** power)
        logits = b.add(op, logits, factor)
    if draw.chance(0.6):
        rank, spread = draw.between(1, logits.rank()), [draw.chance(0.3) for _ in logits.shapes[0]]
        shapes = [
            (*(1 if one else size for size, one in zip(shape[-rank:-1], spread, strict=False)), shape[-1])
            for shape in logits.shapes
        ]
        logits = b.add("add", *either_way(b, logits, b.operand(datatype, shapes, Domain(-3, 0))))
    y = product(
        b.add("softmax", logits), tokens, draw.pick(query.sizes(-1), [b.dimension(40, may_be_long=False)] * len(tokens))
    )
    return _swap(b, y, -3, -2) if y.rank() > 2 and draw.chance(0.4) else y
