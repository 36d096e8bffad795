"""Operators that change at most the shape."""

import math

from ...core import MAX_RANK
from ..builder import Builder, Tensor, need
from ..dice import Dice
from ..growers import grower
from ..shapes import FREE, Dim, Form


def divisible_form(dice: Dice, *multiples: int) -> Form:
    """One of the last axes is always a multiple of one of these numbers."""
    trailing = (Dim(multiple=dice.choice(multiples), may_be_empty=True), *(FREE,) * dice.pick(0, 0, 1, 2))
    return Form(trailing, fixed_rank=dice.chance(0.7))


def _factors(dice: Dice, counts: list[int], length: int) -> list[int]:
    """Entries whose product is each of `counts`, one being 0, to be inferred, if those differ."""
    rest, factors = math.gcd(*counts), []
    for _ in range(length - 1):
        factors.append(dice.divisor(rest))
        rest //= factors[-1]
    inferred = len(set(counts)) > 1 or dice.chance(0.3)
    factors.insert(dice.between(0, length - 1), 0 if inferred else rest)
    return factors


@grower(("copy", "pack_lh"), Form())
def _copy(b: Builder, op: str, x: Tensor) -> Tensor:
    return b.move(op, x)


@grower("static_reshape", lambda dice: divisible_form(dice, 2, 6, 12) if dice.chance(0.7) else Form())
def _reshape(b: Builder, op: str, x: Tensor) -> Tensor:
    counts = [math.prod(shape) for shape in x.shapes]
    if set(counts) == {1} and b.dice.chance(0.5):
        return b.move(op, x, new_shape=())
    return b.move(op, x, new_shape=_factors(b.dice, counts, b.dice.pick(1, 2, 2, 3, 3, 4, 4, 5, 6)))


@grower("static_expand_dims", Form(greatest_rank=MAX_RANK - 1))
def _expand_dims(b: Builder, op: str, x: Tensor) -> Tensor:
    count = min(b.dice.pick(0, 1, 1, 1, 1, 2, 2, 3, 6), MAX_RANK - x.greatest_rank)
    return b.move(op, x, new_axes=sorted(b.dice.sample(range(x.least_rank + count), count)))


@grower("fuse_dims", lambda dice: Form(least_rank=dice.between(1, 4)))
def _fuse_dims(b: Builder, op: str, x: Tensor) -> Tensor:
    need(x.least_rank)
    count = min(b.dice.pick(1, 2, 2, 2, 3, 4, 6), x.least_rank)
    return b.move(op, x, axis=b.dice.between(0, x.least_rank - count), axes_count=count)


@grower("split_dim", lambda dice: divisible_form(dice, 2, 3, 4, 6)._replace(greatest_rank=MAX_RANK - 1))
def _split_dim(b: Builder, op: str, x: Tensor) -> Tensor:
    need(x.least_rank)
    axis = max(range(x.least_rank), key=lambda axis: min(math.gcd(*x.sizes(axis)), 2) + b.dice.uniform(0, 1.3))
    length = min(b.dice.pick(1, 2, 2, 2, 3, 4), MAX_RANK + 1 - x.greatest_rank)
    return b.move(op, x, axis=axis, splits=_factors(b.dice, x.sizes(axis), length))
