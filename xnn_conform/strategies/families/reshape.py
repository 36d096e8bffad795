"""Operators that change at most the shape."""

import math

from ...core import MAX_RANK
from ..builder import CaseBuilder, Operand, need
from ..choices import Choices
from ..growers import grower
from ..shapes import FREE, Dim, ShapeForm


def divisible_form(b: CaseBuilder, *multiples: int) -> ShapeForm:
    """One of the last axes is always a multiple of one of these numbers."""
    trailing = (Dim(multiple=b.draw.choice(multiples), may_be_empty=True), *(FREE,) * b.draw.pick(0, 0, 1, 2))
    return ShapeForm(trailing, fixed_rank=b.draw.chance(0.7))


def _factors(draw: Choices, counts: list[int], length: int) -> list[int]:
    """Entries whose product is each of `counts`, one being 0, to be inferred, if those differ."""
    rest, factors = math.gcd(*counts), []
    for _ in range(length - 1):
        factors.append(draw.divisor(rest))
        rest //= factors[-1]
    inferred = draw.chance(0.3) or len(set(counts)) > 1
    factors.insert(draw.between(0, length - 1), 0 if inferred else rest)
    return factors


@grower(("copy", "pack_lh"), ShapeForm())
def _copy(b: CaseBuilder, op: str, x: Operand) -> Operand:
    return b.move(op, x)


@grower("static_reshape", lambda b: divisible_form(b, 2, 6, 12) if b.draw.chance(0.7) else ShapeForm())
def _reshape(b: CaseBuilder, op: str, x: Operand) -> Operand:
    counts = [math.prod(shape) for shape in x.shapes]
    if b.draw.chance(0.5) and set(counts) == {1}:
        return b.move(op, x, new_shape=())
    return b.move(op, x, new_shape=_factors(b.draw, counts, b.draw.pick(1, 2, 2, 3, 3, 4, 4, 5, 6)))


@grower("static_expand_dims", ShapeForm(greatest_rank=MAX_RANK - 1))
def _expand_dims(b: CaseBuilder, op: str, x: Operand) -> Operand:
    count = min(b.draw.pick(0, 1, 1, 1, 1, 2, 2, 3, 6), MAX_RANK - x.greatest_rank)
    return b.move(op, x, new_axes=sorted(b.draw.sample(range(x.least_rank + count), count)))


@grower("fuse_dims", lambda b: ShapeForm(least_rank=b.draw.between(1, 4)))
def _fuse_dims(b: CaseBuilder, op: str, x: Operand) -> Operand:
    need(x.least_rank)
    count = min(b.draw.pick(1, 2, 2, 2, 3, 4, 6), x.least_rank)
    return b.move(op, x, axis=b.draw.between(0, x.least_rank - count), axes_count=count)


@grower("split_dim", lambda b: divisible_form(b, 2, 3, 4, 6)._replace(greatest_rank=MAX_RANK - 1))
def _split_dim(b: CaseBuilder, op: str, x: Operand) -> Operand:
    need(x.least_rank)
    axis = max(range(x.least_rank), key=lambda axis: min(math.gcd(*x.sizes(axis)), 2) + b.draw.uniform(0, 1.3))
    length = min(b.draw.pick(1, 2, 2, 2, 3, 4), MAX_RANK + 1 - x.greatest_rank)
    return b.move(op, x, axis=axis, splits=_factors(b.draw, x.sizes(axis), length))
