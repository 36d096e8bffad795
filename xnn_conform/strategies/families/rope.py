"""Rotary position embedding."""

from ..builder import Builder, Tensor, need
from ..data import Domain
from ..growers import grower, summable
from ..shapes import BATCH, Dim, Form


@grower("rope", lambda dice: Form((Dim(), Dim(), Dim(dice.chance(0.6), 2, weight=2)), BATCH, bulk=2), summable)
def _rope(b: Builder, op: str, x: Tensor) -> Tensor:
    dice, tokens, channels = b.dice, x.sizes(-3), x.sizes(-1)
    need(all(tokens) and all(channels))
    spare = dice.pick(0, 0, 1, 3)
    rows = [max(tokens)] * len(tokens) if dice.chance(0.6) else tokens
    shapes = [(count + spare, width) for count, width in zip(rows, channels, strict=True)]
    weights = b.operand(x.datatype, shapes, Domain(-2, 2, whole=True) if b.exact else Domain(-1, 1))
    return b.add(op, x, weights, max_sequence_size=dice.pick(0, max(rows) + spare))
