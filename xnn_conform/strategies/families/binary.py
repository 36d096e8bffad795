"""Elementwise operators of two inputs, broadcast in every way."""

from collections.abc import Callable

from ...core import MAX_RANK, Datatype, Shape
from ...ops import OPS
from ..builder import CaseBuilder, Operand, need
from ..choices import Choices
from ..data import Domain
from ..growers import grower
from ..plans import Partner
from ..shapes import History, ShapeForm, steady_size
from .unary import elementwise_domain, positive

BINARY = tuple(op.name for op in OPS.values() if op.family == "binary")

_DIVISIONS = ("divide", "modulus", "atan2")
_PARTNER_SHAPES: dict[Partner, Callable[[Shape], Shape]] = {
    Partner.same: lambda shape: shape,
    Partner.scalar: lambda shape: (1,),
    Partner.scalar_first: lambda shape: (1,),
    Partner.row: lambda shape: shape[-1:],
    Partner.column: lambda shape: (*shape[:-1], 1),
}


def _first_domain(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    if op == "pow" and (b.in_graph or b.draw.chance(0.7)):
        return Domain(-4, 4, wild=0.2) if datatype is Datatype.int32 else Domain(0.25, 4, wild=0.1, non_finite=0.1)
    return elementwise_domain(b, op, datatype)


def second_domain(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    draw, domain = b.draw, elementwise_domain(b, op, datatype)
    if op == "pow":
        low, high = draw.pick((0, 6), (-3, 35)) if datatype is Datatype.int32 and not b.in_graph else (0, 3)
        return domain._replace(low=low if datatype is Datatype.int32 else -2, high=high, whole=draw.chance(0.4))
    if op.startswith("shift"):
        return domain._replace(low=draw.pick(0, 0, -40), high=draw.pick(7, 31, 70))
    if op in _DIVISIONS and (b.in_graph or draw.chance(0.5)):
        least, greatest = draw.pick((1, 4), (-4, -1), (0.5, 2) if datatype is not Datatype.int32 else (1, 100))
        return domain._replace(low=least, high=greatest)
    return domain


def special_number(draw: Choices, datatype: Datatype) -> float:
    """A constant that a rewrite may look for, or that fp32 cannot hold."""
    if datatype is Datatype.int32:
        return draw.pick(0, 1, -1, 2, 7, 2**24 + 1, -(2**24) - 3, 2**25 + 1, -(2**25) - 1, 2**31 - 1, -(2**31))
    return draw.pick(0, 0, 1, 1, -1, 2, 0.5, 6, -0.0, draw.uniform(-2, 2))


def special_constant(b: CaseBuilder, x: Operand, number: float | None = None) -> Operand:
    """A static partner of one element, whose rank may be below that of `x`, or above it at some or all steps."""
    draw, declared = b.draw, len(x.shapes[0])
    rank = draw.pick(0, 0, 0, 1, 1, 2, declared, declared, min(declared + 1, MAX_RANK))
    return b.scalar(x.datatype, special_number(draw, x.datatype) if number is None else number, (1,) * rank)


def broadcast_history(b: CaseBuilder, x: Operand, *, restless: bool = False) -> History:
    """Shapes that broadcast with those of `x`, on a side that may change from step to step."""
    draw = b.draw

    def pattern() -> tuple[int, list[bool], list[int]]:
        style = draw.weighted({"scalar": 1, "same": 9 if restless else 3, "row": 1, "column": 1, "mixed": 5})
        extra_rank = 0 if style == "same" else draw.weighted({0: 55, -5: 7, -2: 8, -1: 15, 1: 8, 2: 7})
        if style != "mixed":
            kept = [style in ("same", "column" if back else "row") for back in range(MAX_RANK)]
            return extra_rank, kept, [1] * MAX_RANK
        # 0 broadcasts this axis. Any other keeps it, or stretches it that far if `x` has 1 there.
        stretches = [draw.weighted({0: 45, 1: 16, 2: 16, 3: 13, 5: 10}) for _ in range(MAX_RANK)]
        row = b.dimension(b.size // 2)
        return (
            extra_rank,
            [size > 0 for size in stretches],
            [row if stretches[0] == 5 else stretches[0], *stretches[1:]],
        )

    def partner(shape: Shape, extra_rank: int, kept: list[bool], stretches: list[int]) -> Shape:
        rank = min(max(len(shape) + extra_rank, 0), MAX_RANK)
        padded = (*reversed(shape), *(1,) * MAX_RANK)
        sizes, room = [], max(3 * b.size // x.largest, 3)
        for size, keep, stretch in zip(padded[:rank], kept, stretches, strict=False):
            if size == 1 and 0 < stretch <= room:
                size, room = stretch, room // stretch
            sizes.append(size if keep else 1)
        return tuple(reversed(sizes))

    patterns = b.timeline.varying(pattern, 0.9 if restless else 0.35)
    if not draw.allows("rank_changes"):
        patterns = [(patterns[0][0], kept, stretches) for _, kept, stretches in patterns]
    return [partner(shape, *choice) for shape, choice in zip(x.shapes, patterns, strict=True)]


def static_partner_shape(b: CaseBuilder, x: Operand) -> Shape:
    """One shape that broadcasts with every shape of `x`."""
    draw = b.draw
    rank = min(draw.pick(1, x.least_rank, draw.between(0, x.greatest_rank + 1)), MAX_RANK)
    sizes = []
    for axis in range(-rank, 0):
        size, stretch = steady_size(x.shapes, axis) or 1, draw.pick(1, 1, 2, 5)
        if all(len(shape) < -axis or shape[axis] == 1 for shape in x.shapes):
            size = stretch
        sizes.append(size if draw.chance(0.75) else 1)
    return tuple(sizes)


def partner_for(b: CaseBuilder, op: str, x: Operand) -> Operand:
    """A new second operand."""
    kind = b.draw.weighted({"input": 4 if b.in_graph else 14, "static": 4, "special": 2 * (not b.plan.plain_numbers)})
    if kind == "special" and not (b.in_graph and (op in _DIVISIONS or op == "pow")):
        return special_constant(b, x)
    domain = second_domain(b, op, x.datatype)
    if b.plan.partner:
        return b.operand(x.datatype, [_PARTNER_SHAPES[b.plan.partner](shape) for shape in x.shapes], domain, 0.3)
    if kind == "input":
        return b.input(x.datatype, broadcast_history(b, x), domain)
    return b.static(x.datatype, static_partner_shape(b, x), domain)


def combine(b: CaseBuilder, op: str, first: Operand, second: Operand) -> Operand:
    """Adds a binary node. In a graph, its operands are first brought into its domain."""
    need(first.datatype is second.datatype)
    if b.in_graph and first.datatype is not Datatype.int32:
        if op == "pow":
            first = positive(b, first)
        elif op in _DIVISIONS and not (second.sample.size and abs(second.sample).min() >= 0.4 and _is_given(second)):
            second = positive(b, second)
    elif b.in_graph and op == "pow":
        need(_is_given(second) and second.sample.min(initial=0) >= 0)
    return b.add(op, first, second, flags=_promise(b, first, second))


def _is_given(x: Operand) -> bool:
    return x.value.is_static or x.value.is_external


def _promise(b: CaseBuilder, first: Operand, second: Operand) -> list[str]:
    return b.draw.some(no_broadcast=0.35 * (first.shapes == second.shapes))


@grower(BINARY, ShapeForm(), _first_domain)
def _binary(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw = b.draw
    if draw.feature("repeated_operands", 0.08 * (not b.plan.plain_numbers)):
        return combine(b, op, x, x)
    other = partner_for(b, op, x)
    # The operands of these are drawn for their roles, so they change sides less often.
    lopsided = op in _DIVISIONS or op == "pow" or op.startswith("shift")
    is_first = b.plan.partner is Partner.scalar_first if b.plan.partner else draw.chance(0.25 if lopsided else 0.45)
    return combine(b, op, other, x) if is_first else combine(b, op, x, other)
