"""Reductions and global poolings."""

from functools import partial

from ...core import Datatype
from ...ops import OPS
from ...ops.reduction import GLOBAL_POOLINGS
from ..builder import Builder, Tensor, need
from ..data import Domain
from ..dice import Dice
from ..growers import anything, grower, summable
from ..shapes import BATCH, FREE, Form

REDUCTIONS = tuple(op.name for op in OPS.values() if op.family == "reduction" and op.name not in GLOBAL_POOLINGS)


def _domain(b: Builder, op: str, datatype: Datatype) -> Domain:
    return (anything if op in ("static_max", "static_min") else summable)(b, op, datatype)


def _form(dice: Dice) -> Form:
    return Form(least_rank=dice.pick(1, 1, 2, 3, 4), bulk=2)


def axes_of(b: Builder, x: Tensor) -> list[int]:
    """Distinct axes that `x` has at every step, in any order, some counted from the end."""
    dice, rank = b.dice, x.least_rank
    need(rank)
    axes = dice.sample(range(rank), dice.pick(1, 1, dice.between(1, rank), dice.between(1, rank)))
    if len(axes) == 1 and dice.chance(0.3):
        axes = [rank - 1]
    if rank != x.greatest_rank:  # A mix of signs could name one axis twice.
        return [axis - rank for axis in axes] if dice.chance(0.6) else axes
    return [axis - rank if dice.chance(0.4) else axis for axis in axes]


@grower(REDUCTIONS, _form, _domain)
def _reduce(b: Builder, op: str, x: Tensor) -> Tensor:
    axes = axes_of(b, x)
    if b.tame and op not in ("static_sum", "static_sum_squared"):  # Of nothing, the others give NaN or infinity.
        need(all(all(x.sizes(axis)) for axis in axes) or b.dice.chance(0.1))
    to = x.encoding if op in ("static_max", "static_min") and b.dice.chance(0.4) else None
    return b.add(op, x, to=to, flags=b.dice.some(keep_dims=0.5), reduction_axes=axes)


def _pooling_form(dice: Dice, axes: int) -> Form:
    return Form((FREE,) * (axes + 1), BATCH, fixed_rank=dice.chance(0.8), bulk=2)


@grower(("global_average_pooling_1d", "global_sum_pooling_1d"), partial(_pooling_form, axes=1), summable)
@grower(("global_average_pooling_2d", "global_sum_pooling_2d"), partial(_pooling_form, axes=2), summable)
def _global_pooling(b: Builder, op: str, x: Tensor) -> Tensor:
    # For a foreign backend, a step of another rank than the declared one is open.
    need(not b.tame or x.least_rank == x.greatest_rank)
    return b.add(op, x, flags=b.dice.some(keep_dims=0.5))
