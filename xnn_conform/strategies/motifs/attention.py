"""Attention spelled out in nodes, as exported models have it, which a backend may fuse into one operator."""

import math

from ...core import Datatype, Shape
from ..builder import Builder, Tensor, need
from ..data import Domain
from ..dice import Dice
from ..families.weights import static_filter
from ..shapes import BATCH, Dim, Form
from .table import FLOAT_DATATYPES, either_way, motif


def _queries(dice: Dice) -> Form:
    tokens, channels = Dim(weight=1.3), Dim(fixed=dice.chance(0.7))
    return Form((tokens, channels), BATCH, dice.pick(2, 3, 4), 4, fixed_rank=True, bulk=2)


def _swapped(sizes: Shape, first: int, second: int) -> Shape:
    result = list(sizes)
    result[first], result[second] = result[second], result[first]
    return tuple(result)


def _swap(b: Builder, x: Tensor, first: int, second: int) -> Tensor:
    return b.move("static_transpose", x, perm=_swapped(tuple(range(x.rank())), first, second))


def _keys_or_values(b: Builder, datatype: Datatype, shapes: list[Shape]) -> Tensor:
    """Given as they are, or with their heads or their channels yet to be moved."""
    axes = b.dice.pick(None, None, (-2, -1), (-3, -2))
    if axes is None or len(shapes[0]) < -axes[0]:
        return b.operand(datatype, shapes, Domain(-1, 1), static=0.2)
    return _swap(b, b.operand(datatype, [_swapped(shape, *axes) for shape in shapes], Domain(-1, 1), 0.2), *axes)


@motif(2.5, _queries, FLOAT_DATATYPES | {Datatype.fp32: 16})
def attention_by_hand(b: Builder, query: Tensor) -> Tensor:
    dice, datatype = b.dice, query.datatype
    if query.rank() > 2 and dice.chance(0.3):
        query = _swap(b, query, -3, -2)
    need(all(query.sizes(-2)) and all(query.sizes(-1)))
    if dice.chance(0.3):
        kept = dice.pick(0, 1)
        scales = b.operand(datatype, [shape[len(shape) - kept :] for shape in query.shapes], Domain(0.2, 1), 0.8)
        query = b.add("multiply", *either_way(b, query, scales))

    tokens = b.timeline.varying(lambda: dice.size(20 + b.size**0.6))
    shared_by_heads = query.rank() > 2 and dice.chance(0.25)
    batches = [(*shape[:-3], 1) if shared_by_heads else shape[:-2] for shape in query.shapes]

    def product(x: Tensor, depths: list[int], columns: list[int]) -> Tensor:
        order = dice.pick(1, -1)
        shapes = [(*batch, *sizes[::order]) for batch, *sizes in zip(batches, depths, columns, strict=True)]
        flags = ["transpose_b"] * (order < 0)
        if datatype is Datatype.fp32 and len(set(shapes)) == 1 and dice.feature("mixed_weights", 0.25):
            channel_dim, channels = len(shapes[0]) - 1 - (order < 0), math.prod(batches[0]) * columns[0]
            codes = static_filter(
                b, Datatype.qcint8, shapes[0], channel_dim=channel_dim, depth=depths[0], channels=channels
            )
            return b.add("batch_matrix_multiply", x, codes, flags=flags)
        return b.add("batch_matrix_multiply", x, _keys_or_values(b, datatype, shapes), flags=flags)

    logits = product(query, query.sizes(-1), tokens)
    if dice.chance(0.6):
        op, power = dice.pick(("multiply", -0.5), ("divide", 0.5))
        logits = b.add(op, logits, b.scalar(datatype, max(query.sizes(-1)) ** power))
    if dice.chance(0.6):
        rank, spread = dice.between(1, logits.rank()), [dice.chance(0.3) for _ in logits.shapes[0]]
        shapes = [
            (*(1 if one else size for size, one in zip(shape[-rank:-1], spread, strict=False)), shape[-1])
            for shape in logits.shapes
        ]
        logits = b.add("add", *either_way(b, logits, b.operand(datatype, shapes, Domain(-3, 0))))
    y = product(b.add("softmax", logits), tokens, dice.pick(query.sizes(-1), [dice.size(40)] * len(tokens)))
    return _swap(b, y, -3, -2) if y.rank() > 2 and dice.chance(0.4) else y
