"""Runs of reshapes and data movement, which are merged, cancelled, or absorbed by their readers."""

import math

from ...ops import OPS
from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..families.binary import BINARY, combine, partner_for
from ..families.movement import split_evenly
from ..families.pooling import argmax_pool, unpool
from ..families.reshape import divisible_form
from ..families.windows import sliding_window
from ..growers import GROWERS, grow
from ..shapes import Dim, ShapeForm, image
from .algebra import ARITHMETIC
from .chains import GENTLE, touched
from .identities import identity
from .table import choose_op, either_way, motif, one_of

_RESHAPES = (*["static_reshape"] * 5, *["static_expand_dims"] * 3, "fuse_dims", "split_dim", "copy")
_MOVES = tuple(op.name for op in OPS.values() if op.family == "movement")
_RANKED = ShapeForm(least_rank=2, greatest_rank=5, fixed_rank=True)


def _same_count(b: CaseBuilder, x: Operand) -> Operand:
    """A tensor whose number of elements never changes, so that a reshape of it can be spelled out in full."""
    if len({math.prod(shape) for shape in x.shapes}) == 1:
        return x
    shape = max(x.shapes, key=math.prod)
    shapes = b.timeline.varying(lambda: tuple(b.draw.sample(shape, len(shape))))
    return b.operand(x.datatype, shapes, Domain(-3, 3), static=0.35)


@motif(5, ShapeForm(greatest_rank=4))
def reshapes(b: CaseBuilder, x: Operand) -> Operand:
    draw = b.draw
    y = start = _same_count(b, x) if draw.chance(0.6) else x
    for _ in range(draw.pick(1, 2, 2, 2, 3, 4)):
        y = one_of(b, GENTLE if draw.chance(0.12) else _RESHAPES, y)
    if draw.chance(0.2) and all(start.shapes[0]):
        y = b.move("static_reshape", y, new_shape=start.shapes[0])
    if draw.chance(0.2):
        y = b.retry(lambda: identity(b, y))
    return one_of(b, (*GENTLE, *ARITHMETIC * 2), y) if draw.chance(0.5) else y


@motif(3, _RANKED)
def movements(b: CaseBuilder, x: Operand) -> Operand:
    """The same rearrangement twice over, or any two, perhaps with an elementwise node between them."""
    op = choose_op(b, (*_MOVES, "static_transpose", "static_transpose"), x.datatype)
    y = grow(b, op, x)
    if b.draw.chance(0.25):
        y = one_of(b, (*GENTLE, "convert"), y)
    return grow(b, op, y) if b.draw.chance(0.5) else one_of(b, _MOVES + _RESHAPES[4:], y)


@motif(1, _RANKED)
def transposed_and_back(b: CaseBuilder, x: Operand) -> Operand:
    perm = b.draw.sample(range(x.rank()), x.rank())
    need(perm)
    y = b.move("static_transpose", x, perm=perm)
    if b.draw.chance(0.5):
        y = one_of(b, GENTLE, y)
    return b.move("static_transpose", y, perm=[perm.index(axis) for axis in range(len(perm))])


@motif(2.5, lambda b: divisible_form(b, 2, 3, 4))
def split_and_joined(b: CaseBuilder, x: Operand) -> Operand:
    """Parts that are used apart, left unused, multiplied as in a gated unit, or joined again in any order."""
    draw = b.draw
    parts = split_evenly(b, one_of(b, GENTLE, x) if draw.chance(0.4) else x)
    axis = b.nodes[-1].params["split_dim"]
    if draw.feature("dead_nodes", 0.35):
        parts.pop(draw.between(0, len(parts) - 1)).abandoned = True
    parts = [touched(b, part) if draw.chance(0.35) else part for part in parts]
    if len(parts) > 1 and len({part.encoding for part in parts}) == 1 and draw.chance(0.6):
        return b.move("concatenate", *draw.pick(parts, draw.sample(parts, len(parts))), axis=draw.pick(axis, axis, 0))
    return b.add(choose_op(b, ARITHMETIC[:3], x.datatype), parts[0], parts[-1]) if draw.chance(0.6) else parts[0]


@motif(1.5, ShapeForm(least_rank=1))
def joined_results(b: CaseBuilder, x: Operand) -> Operand:
    """Computed parts, which a backend may have their producers write straight into the whole."""
    parts = [
        b.move(choose_op(b, ("abs", "negate", "copy", "tanh"), x.datatype), x) for _ in range(b.draw.between(1, 3))
    ]
    parts += [b.draw.pick(x, parts[0])] * (len(parts) == 1 or b.draw.chance(0.3))
    whole = b.move("concatenate", *parts, axis=b.draw.pick(0, -1, x.least_rank // 2))
    return one_of(b, (*GENTLE, "even_split", "even_split", "static_slice", "static_slice_v3"), whole)


@motif(3, GROWERS["static_broadcast"].form)
def broadcast_operand(b: CaseBuilder, x: Operand) -> Operand:
    """An explicit broadcast before a node that broadcasts by itself, and may then have nothing to match."""
    wide = grow(b, "static_broadcast", x)
    kind = b.draw.weighted({"binary": 6, "product": 2, "any": 2})
    if kind != "binary":
        return one_of(b, OPS if kind == "any" else ["batch_matrix_multiply"], wide)
    op = choose_op(b, (*ARITHMETIC * 3, *BINARY), x.datatype)
    other = b.draw.pick(x, wide, None, None, None) or partner_for(b, op, b.draw.pick(x, wide))
    return combine(b, op, *either_way(b, wide, other))


@motif(0.7, image(Dim()))
def pooled_and_unpooled(b: CaseBuilder, x: Operand) -> Operand:
    window, flags = sliding_window(b, x, dilated=False, tiled=True)
    values, index = argmax_pool(b, x, window, flags)
    if b.draw.feature("dead_nodes", 0.3):
        unused, used = either_way(b, index, values)
        unused.abandoned = True
        return one_of(b, GENTLE, used)
    return unpool(b, one_of(b, GENTLE, values) if b.draw.chance(0.4) else values, index, window)
