"""Operators that rearrange elements."""

import math

from ...core import MAX_RANK, Datatype, Shape
from ..builder import CaseBuilder, Operand, need
from ..data import Domain, Encoding, extent
from ..growers import anything, grower
from ..plans import Long
from ..shapes import FREE, Dim, History, ShapeForm, image, replaced, steady_size
from .reshape import divisible_form

_RANKED = ShapeForm(least_rank=1, fixed_rank=True, bulk=2)


def _moderate_extent(x: Operand) -> tuple[float, float]:
    low, high = extent(x.sample)
    return min(max(low, -1e4), 1e4), min(max(high, -1e4), 1e4)


def domain_like(b: CaseBuilder, x: Operand) -> Domain:
    low, high = _moderate_extent(x)
    return anything(b, "", x.datatype)._replace(low=low, high=high)


@grower("concatenate", ShapeForm(least_rank=1))
def _concatenate(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw = b.draw
    need(x.least_rank)
    axis = draw.between(-x.least_rank, x.least_rank - 1)

    def part() -> Operand:
        if draw.feature("repeated_operands", 0.15):
            return x
        most = max(x.sizes(axis)) + 2
        sizes = b.timeline.varying(lambda: 0 if draw.feature("empty_tensors", 0.06) else b.dimension(most))
        shapes = [replaced(shape, axis, size) for shape, size in zip(x.shapes, sizes, strict=True)]
        return b.operand(x.encoding, shapes, domain_like(b, x), static=0.3)

    parts = [x, *(part() for _ in range(draw.pick(1, 1, 2, 3, 4)))]
    return b.move(op, *draw.sample(parts, len(parts)), axis=axis)


def split_evenly(b: CaseBuilder, x: Operand) -> list[Operand]:
    choices = [
        (axis, parts)
        for axis in range(-x.least_rank, x.least_rank)
        for parts in (2, 3, 4)
        if math.gcd(*x.sizes(axis)) % parts == 0
    ]
    need(choices)
    axis, parts = b.draw.choice(choices)
    return b.add_many("even_split", (x,), [x.encoding] * parts, (), {"split_dim": axis})


@grower("even_split", lambda b: divisible_form(b, 2, 3, 4, 4))
def _even_split(b: CaseBuilder, op: str, x: Operand) -> Operand:
    return b.draw.choice(split_evenly(b, x))


def _broadcast_form(b: CaseBuilder) -> ShapeForm:
    if b.plan.rows:
        return ShapeForm((Dim(weight=0, size=1), FREE, FREE))
    dims = tuple(b.draw.pick(FREE, Dim(fixed=True), Dim(weight=0), Dim(weight=0)) for _ in range(b.draw.between(0, 5)))
    return ShapeForm(dims, Dim(weight=0), greatest_rank=min(len(dims) + 1, MAX_RANK), bulk=0.5)


@grower("static_broadcast", _broadcast_form)
def _broadcast(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw, target = b.draw, []
    room = max(4 * b.size // x.largest, 6)
    for axis in range(-min(x.greatest_rank + draw.pick(0, 0, 1, 2), MAX_RANK), 0)[::-1]:
        sizes = {shape[axis] for shape in x.shapes if len(shape) >= -axis} - {1}
        may_keep = x.least_rank >= -axis
        if len(sizes) > 1 or 0 in sizes or (may_keep and draw.chance(0.25)):
            target.append(0)
        else:
            target.append(sizes.pop() if sizes else b.dimension(min(room, 40), may_be_long=room > 0))
            room //= 1 if steady_size(x.shapes, axis) == target[-1] else target[-1]
    return b.move(op, x, new_shape=target[::-1])


@grower("static_slice", _RANKED._replace(bulk=4))
def _slice(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw = b.draw
    need(x.rank())
    from_end = draw.chance(0.3)

    def window(room: int) -> tuple[int, int]:
        if not room or draw.chance(0.3):
            return 0, draw.pick(0, 0, room)
        size = draw.between(room // 2 + 1 if b.plan.plain_numbers else 1, room)
        offset = draw.between(0, room - size)
        return offset - room if from_end and draw.chance(0.6) else offset, size

    offsets, sizes = zip(*(window(min(x.sizes(axis))) for axis in range(x.rank())), strict=True)
    return b.move(op, x, offsets=offsets, sizes=sizes)


@grower("static_slice_v3", _RANKED._replace(bulk=4))
def _slice_v3(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw, rank = b.draw, x.rank()
    need(rank)
    may_overshoot = not b.plan.plain_numbers and draw.feature("empty_tensors", 0.05 if b.in_graph else 0.25)

    def ends(room: int) -> tuple[int, int]:
        """Each counts from either end of the axis, so that the slice may grow with it."""
        if may_overshoot and draw.chance(0.6):
            return draw.between(-room - 2, room + 2), draw.between(-room - 2, room + 2)
        if not room or draw.chance(0.25):
            return 0, draw.pick(0, 0, room)
        size = draw.between(room // 2 + 1 if b.plan.plain_numbers else 1, room)
        begin = draw.between(0, room - size)
        end = begin + size
        return draw.pick((begin, end), (begin, end - room), (begin, end - room), (begin - room, end - room))

    begins, stops = zip(*(ends(min(x.sizes(axis))) for axis in range(rank)), strict=True)
    return b.move(op, x, begins=begins, ends=stops, strides=draw.pick(None, (1,) * rank))


@grower("static_transpose", lambda b: _RANKED._replace(least_rank=b.draw.pick(1, 2, 2, 3), bulk=4))
def _transpose(b: CaseBuilder, op: str, x: Operand) -> Operand:
    rank = x.rank()
    need(rank)
    perm = b.draw.sample(range(rank), rank)
    if b.draw.chance(0.7) and perm == sorted(perm):
        perm[-2:] = perm[:-3:-1]
    return b.move(op, x, perm=b.plan.axes or perm)


def transposed_operand(b: CaseBuilder, encoding: Encoding, shapes: History, domain: Domain, static: float) -> Operand:
    """A transpose with these shapes as its result. It moves any axes, or the two that a product's flag can swap."""
    rank = len(shapes[0])
    perm = b.draw.sample(range(rank), rank) if b.draw.chance(0.65) else [*range(rank - 2), rank - 1, rank - 2]
    before = [tuple(shape[perm.index(axis)] for axis in range(rank)) for shape in shapes]
    return b.move("static_transpose", b.operand(encoding, before, domain, static), perm=perm)


@grower("static_constant_pad", _RANKED._replace(bulk=1))
def _pad(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw, rank = b.draw, x.rank()
    need(rank)

    def paddings() -> Shape:
        return tuple(
            draw.chance(1.3 / (rank + 1)) * draw.pick(1, 1, 2, 3, draw.size(40 // rank**2)) for _ in range(rank)
        )

    before, after = paddings(), paddings()
    if b.plan.outputs:
        before, after = replaced(before, -1, b.plan.outputs), replaced(after, -1, b.plan.outputs)
    if b.plan.long is Long.own:
        before, after = draw.sample([replaced(before, draw.between(0, rank - 1), b.plan.length), after], 2)

    filler = draw.pick(0.0, 1.0, draw.uniform(*_moderate_extent(x)), draw.uniform(-4, 4))
    if not b.in_graph and draw.feature("extreme_values", 0.15):
        filler = draw.pick(-0.0, 2.5, 1e6, -1e6, 2**24 + 2, *((math.inf,) if x.datatype is not Datatype.int32 else ()))
    return b.move(op, x, pre_paddings=before, post_paddings=after, padding_value=filler)


def _blocks_form(b: CaseBuilder, *, in_channels: bool) -> ShapeForm:
    block = b.draw.pick(2, 2, 3, 4, 5)
    side, channels = (1, block**2) if in_channels else (block, 1)
    hollow = b.draw.chance(0.3)
    return image(Dim(multiple=channels, may_be_empty=hollow), Dim(multiple=side, may_be_empty=hollow))


@grower("depth_to_space_2d", lambda b: _blocks_form(b, in_channels=True))
@grower("space_to_depth_2d", lambda b: _blocks_form(b, in_channels=False))
def _blocks(b: CaseBuilder, op: str, x: Operand) -> Operand:
    need(x.rank() == 4)
    common, power = (math.gcd(*x.sizes(3)), 2) if op == "depth_to_space_2d" else (math.gcd(*x.sizes(1), *x.sizes(2)), 1)
    blocks = [block for block in (2, 3, 4, 5) if common % block**power == 0]
    need(blocks)
    return b.move(op, x, block_size=b.draw.choice(blocks))
