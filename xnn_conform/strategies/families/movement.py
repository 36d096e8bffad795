"""Operators that rearrange elements."""

import math

from ...core import MAX_RANK, Datatype, Shape
from ..builder import Builder, Tensor, need
from ..data import Domain, extent
from ..dice import Dice
from ..growers import anything, grower
from ..shapes import FREE, Dim, Form, image, replaced, steady_size
from .reshape import divisible_form

_RANKED = Form(least_rank=1, fixed_rank=True, bulk=2)


def domain_like(b: Builder, x: Tensor) -> Domain:
    low, high = extent(x.sample.clip(-1e4, 1e4))
    return anything(b, "", x.datatype)._replace(low=low, high=high)


@grower("concatenate", Form(least_rank=1))
def _concatenate(b: Builder, op: str, x: Tensor) -> Tensor:
    dice = b.dice
    need(x.least_rank)
    axis = dice.between(-x.least_rank, x.least_rank - 1)

    def part() -> Tensor:
        if dice.feature("repeated_operands", 0.15):
            return x
        most = max(x.sizes(axis)) + 2
        sizes = b.timeline.varying(lambda: 0 if dice.feature("empty_tensors", 0.06) else dice.size(most))
        shapes = [replaced(shape, axis, size) for shape, size in zip(x.shapes, sizes, strict=True)]
        return b.operand(x.encoding, shapes, domain_like(b, x), static=0.3)

    parts = [x, *(part() for _ in range(dice.pick(1, 1, 2, 3, 4)))]
    return b.move(op, *dice.sample(parts, len(parts)), axis=axis)


def split_evenly(b: Builder, x: Tensor) -> list[Tensor]:
    choices = [
        (axis, parts)
        for axis in range(-x.least_rank, x.least_rank)
        for parts in (2, 3, 4)
        if math.gcd(*x.sizes(axis)) % parts == 0
    ]
    need(choices)
    axis, parts = b.dice.choice(choices)
    return b.add_many("even_split", (x,), [x.encoding] * parts, (), {"split_dim": axis})


@grower("even_split", lambda dice: divisible_form(dice, 2, 3, 4, 4))
def _even_split(b: Builder, op: str, x: Tensor) -> Tensor:
    return b.dice.choice(split_evenly(b, x))


def _broadcast_form(dice: Dice) -> Form:
    dims = tuple(dice.pick(FREE, Dim(fixed=True), Dim(weight=0), Dim(weight=0)) for _ in range(dice.between(0, 5)))
    return Form(dims, Dim(weight=0), greatest_rank=min(len(dims) + 1, MAX_RANK), bulk=0.5)


@grower("static_broadcast", _broadcast_form)
def _broadcast(b: Builder, op: str, x: Tensor) -> Tensor:
    dice, target = b.dice, []
    room = max(4 * b.size // x.largest, 6)
    for axis in range(-min(x.greatest_rank + dice.pick(0, 0, 1, 2), MAX_RANK), 0)[::-1]:
        sizes = {shape[axis] for shape in x.shapes if len(shape) >= -axis} - {1}
        may_keep = x.least_rank >= -axis
        if len(sizes) > 1 or 0 in sizes or (may_keep and dice.chance(0.25)):
            target.append(0)
        else:
            target.append(sizes.pop() if sizes else dice.size(min(room, 40)))
            room //= 1 if steady_size(x.shapes, axis) == target[-1] else target[-1]
    return b.move(op, x, new_shape=target[::-1])


@grower("static_slice", _RANKED._replace(bulk=4))
def _slice(b: Builder, op: str, x: Tensor) -> Tensor:
    dice = b.dice
    need(x.rank())
    from_end = dice.chance(0.3)

    def window(room: int) -> tuple[int, int]:
        if not room or dice.chance(0.3):
            return 0, dice.pick(0, 0, room)
        size = dice.between(1, room)
        offset = dice.between(0, room - size)
        return offset - room if from_end and dice.chance(0.6) else offset, size

    offsets, sizes = zip(*(window(min(x.sizes(axis))) for axis in range(x.rank())), strict=True)
    return b.move(op, x, offsets=offsets, sizes=sizes)


@grower("static_transpose", lambda dice: _RANKED._replace(least_rank=dice.pick(1, 2, 2, 3), bulk=4))
def _transpose(b: Builder, op: str, x: Tensor) -> Tensor:
    rank = x.rank()
    need(rank)
    perm = b.dice.sample(range(rank), rank)
    if perm == sorted(perm) and b.dice.chance(0.7):
        perm[-2:] = perm[:-3:-1]
    return b.move(op, x, perm=perm)


@grower("static_constant_pad", _RANKED._replace(bulk=1))
def _pad(b: Builder, op: str, x: Tensor) -> Tensor:
    dice, rank = b.dice, x.rank()
    need(rank)

    def paddings() -> Shape:
        return tuple(
            dice.pick(1, 1, 2, 3, dice.size(40 // rank**2)) * dice.chance(1.3 / (rank + 1)) for _ in range(rank)
        )

    filler = dice.pick(0.0, 1.0, dice.uniform(*extent(x.sample.clip(-1e4, 1e4))), dice.uniform(-4, 4))
    if not b.tame and dice.feature("extreme_values", 0.15):
        filler = dice.pick(-0.0, 2.5, 1e6, -1e6, 2**24 + 2, *((math.inf,) if x.datatype is not Datatype.int32 else ()))
    return b.move(op, x, pre_paddings=paddings(), post_paddings=paddings(), padding_value=filler)


def _blocks_form(dice: Dice, *, in_channels: bool) -> Form:
    block = dice.pick(2, 2, 3, 4, 5)
    side, channels = (1, block**2) if in_channels else (block, 1)
    hollow = dice.chance(0.3)
    return image(Dim(multiple=channels, may_be_empty=hollow), Dim(multiple=side, may_be_empty=hollow))


@grower("depth_to_space_2d", lambda dice: _blocks_form(dice, in_channels=True))
@grower("space_to_depth_2d", lambda dice: _blocks_form(dice, in_channels=False))
def _blocks(b: Builder, op: str, x: Tensor) -> Tensor:
    need(x.rank() == 4)
    common, power = (math.gcd(*x.sizes(3)), 2) if op == "depth_to_space_2d" else (math.gcd(*x.sizes(1), *x.sizes(2)), 1)
    blocks = [block for block in (2, 3, 4, 5) if common % block**power == 0]
    need(blocks)
    return b.move(op, x, block_size=b.dice.choice(blocks))
