"""Rotary position embedding."""

from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..growers import grower, summable
from ..shapes import BATCH, Dim, History, ShapeForm


def _form(b: CaseBuilder) -> ShapeForm:
    channels = Dim(fixed=b.draw.chance(0.6 * (not b.plan.long and not b.plan.rows)), multiple=2, weight=2)
    return ShapeForm((Dim(), Dim(), channels), BATCH, bulk=2)


@grower("rope", _form, summable)
def _rope(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw, tokens, channels = b.draw, x.sizes(-3), x.sizes(-1)
    need(all(tokens) and all(channels))
    spare = draw.pick(0, 0, 1, 3)
    rows = [max(tokens)] * len(tokens) if draw.chance(0.6) else tokens
    shapes: History = [(count + spare, width) for count, width in zip(rows, channels, strict=True)]
    weights = b.operand(x.datatype, shapes, Domain(-2, 2, whole=True) if b.exact else Domain(-1, 1))
    return b.add(op, x, weights, max_sequence_size=draw.pick(0, max(rows) + spare))
