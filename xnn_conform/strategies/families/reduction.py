"""Reductions and global poolings."""

from functools import partial

from ...core import MAX_RANK, Datatype
from ...ops import OPS
from ...ops.reduction import GLOBAL_POOLINGS
from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..growers import comparable, grower, summable
from ..plans import Long
from ..shapes import BATCH, FREE, ShapeForm

REDUCTIONS = tuple(op.name for op in OPS.values() if op.family == "reduction" and op.name not in GLOBAL_POOLINGS)


def _domain(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    return (comparable if op in ("static_max", "static_min") else _terms)(b, op, datatype)


def _terms(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    domain = summable(b, op, datatype)
    if b.exact and b.plan.length > 256 and datatype in (Datatype.fp16, Datatype.bf16):
        # Few enough terms that the datatype counts them exactly.
        return domain._replace(low=-1, high=1, sparsity=1 - (250 if datatype is Datatype.fp16 else 150) / b.plan.length)
    return domain


def _form(b: CaseBuilder) -> ShapeForm:
    return ShapeForm(least_rank=b.draw.pick(1, 1, 2, 3, 4), bulk=2)


def axes_of(b: CaseBuilder, x: Operand) -> list[int]:
    """Distinct axes that `x` has at every step, in any order, some counted from the end."""
    draw, rank = b.draw, x.least_rank
    need(rank)
    axes = draw.sample(range(rank), draw.pick(1, 1, draw.between(1, rank), draw.between(1, rank)))
    if draw.chance(0.3) and len(axes) == 1:
        axes = [rank - 1]
    if b.plan.axes:
        return list(b.plan.axes)
    if b.plan.long is Long.axis and b.plan.plain_numbers and b.plan.length > 2**16:
        axes = list({*axes, rank - 1})  # The longest sum, which is where an accumulator overflows.
    if rank != x.greatest_rank:  # A mix of signs could name one axis twice.
        return [axis - rank for axis in axes] if draw.chance(0.6) else axes
    return [axis - rank if draw.chance(0.4) else axis for axis in axes]


@grower(REDUCTIONS, _form, _domain)
def _reduce(b: CaseBuilder, op: str, x: Operand) -> Operand:
    axes = axes_of(b, x)
    if b.in_graph and op not in ("static_sum", "static_sum_squared"):  # Of nothing, the others give NaN or infinity.
        need(all(all(x.sizes(axis)) for axis in axes) or b.draw.chance(0.1))
    # An axis may be named twice, also once from each end. Older builds refuse that, and would lose a crossed case.
    if len(axes) < MAX_RANK and b.draw.chance(0.06) and not b.plan.axes:
        again, rank = b.draw.choice(axes), x.least_rank
        if rank == x.greatest_rank and b.draw.chance(0.5):
            again += rank if again < 0 else -rank
        axes.insert(b.draw.between(0, len(axes)), again)
    # XNNPACK's kernels for these cannot requantize, so crossed nodes do not ask them to.
    to = x.encoding if op in ("static_max", "static_min") and (b.draw.chance(0.4) or b.plan.axes) else None
    return b.add(op, x, to=to, flags=b.flags(keep_dims=0.5), reduction_axes=axes)


def _pooling_form(b: CaseBuilder, axes: int) -> ShapeForm:
    return ShapeForm((FREE,) * (axes + 1), BATCH, fixed_rank=b.draw.chance(0.8), bulk=2)


@grower(("global_average_pooling_1d", "global_sum_pooling_1d"), partial(_pooling_form, axes=1), _terms)
@grower(("global_average_pooling_2d", "global_sum_pooling_2d"), partial(_pooling_form, axes=2), _terms)
def _global_pooling(b: CaseBuilder, op: str, x: Operand) -> Operand:
    # For a foreign backend, a step of another rank than the declared one is open.
    need(not b.in_graph or x.least_rank == x.greatest_rank)
    return b.add(op, x, flags=b.flags(keep_dims=0.5))
