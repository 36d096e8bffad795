"""Softmax."""

from ...core import Datatype
from ..builder import CaseBuilder, Operand
from ..data import Domain
from ..growers import grower
from ..plans import Numbers
from ..shapes import Dim, ShapeForm


def _logits(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    share = 0.5 if b.plan.numbers is Numbers.spread else 0 if b.in_graph or b.plan.plain_numbers else 0.2
    if share and b.draw.chance(share):
        return Domain(-400, 400, has_outliers=True)  # Only a maximum far above the rest shows when it is missed.
    # Far from zero, a kernel that does not subtract the row's maximum overflows or divides 0 by 0.
    ranges = ((-1, 1), (-4, 4)) if b.in_graph else ((-1, 1), (-4, 4), (-10, 10), (-60, 60), (95, 105), (-120, -110))
    return Domain(*b.draw.choice(ranges), wild=0.05, non_finite=0.12)


@grower("softmax", ShapeForm((Dim(weight=2.5),), bulk=1.5), _logits)
def _softmax(b: CaseBuilder, op: str, x: Operand) -> Operand:
    return b.add(op, x)
