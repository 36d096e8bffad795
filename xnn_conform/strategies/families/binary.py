"""Elementwise operators of two inputs, broadcast in every way."""

from ...core import MAX_RANK, Datatype, Shape
from ...ops import OPS
from ..builder import Builder, Tensor, need
from ..data import Domain
from ..dice import Dice
from ..growers import grower
from ..shapes import Form, History, steady_size
from .unary import elementwise_domain, positive

BINARY = tuple(op.name for op in OPS.values() if op.family == "binary")

_DIVISIONS = ("divide", "modulus", "atan2")


def _first_domain(b: Builder, op: str, datatype: Datatype) -> Domain:
    if op == "pow" and (b.tame or b.dice.chance(0.7)):
        return Domain(-4, 4, wild=0.2) if datatype is Datatype.int32 else Domain(0.25, 4, wild=0.1, non_finite=0.1)
    return elementwise_domain(b, op, datatype)


def second_domain(b: Builder, op: str, datatype: Datatype) -> Domain:
    dice, domain = b.dice, elementwise_domain(b, op, datatype)
    if op == "pow":
        low, high = dice.pick((0, 6), (-3, 35)) if datatype is Datatype.int32 and not b.tame else (0, 3)
        return domain._replace(low=low if datatype is Datatype.int32 else -2, high=high, whole=dice.chance(0.4))
    if op.startswith("shift"):
        return domain._replace(low=dice.pick(0, 0, -40), high=dice.pick(7, 31, 70))
    if op in _DIVISIONS and (b.tame or dice.chance(0.5)):
        least, greatest = dice.pick((1, 4), (-4, -1), (0.5, 2) if datatype is not Datatype.int32 else (1, 100))
        return domain._replace(low=least, high=greatest)
    return domain


def special_number(dice: Dice, datatype: Datatype) -> float:
    """A constant that a rewrite may look for, or that fp32 cannot hold."""
    if datatype is Datatype.int32:
        return dice.pick(0, 1, -1, 2, 7, 2**24 + 1, -(2**24) - 3, 2**25 + 1, -(2**25) - 1, 2**31 - 1, -(2**31))
    return dice.pick(0, 0, 1, 1, -1, 2, 0.5, 6, -0.0, dice.uniform(-2, 2))


def special_constant(b: Builder, x: Tensor, number: float | None = None) -> Tensor:
    """A static partner of one element, whose rank may be below that of `x`, or above it at some or all steps."""
    dice, declared = b.dice, len(x.shapes[0])
    rank = dice.pick(0, 0, 0, 1, 1, 2, declared, declared, min(declared + 1, MAX_RANK))
    return b.scalar(x.datatype, special_number(dice, x.datatype) if number is None else number, (1,) * rank)


def broadcast_history(b: Builder, x: Tensor, *, restless: bool = False) -> History:
    """Shapes that broadcast with those of `x`, on a side that may change from step to step."""
    dice = b.dice

    def pattern() -> tuple[int, list[bool], list[int]]:
        style = dice.weighted({"same": 9 if restless else 3, "scalar": 1, "row": 1, "column": 1, "mixed": 5})
        kept = [style in ("same", "column" if back else "row") for back in range(MAX_RANK)]
        if style == "mixed":
            kept = [dice.chance(0.55) for _ in kept]
        extra_rank = 0 if style == "same" or dice.chance(0.55) else dice.pick(-5, -2, -1, -1, 1, 2)
        stretches = [dice.pick(1, 2, 3, dice.size(b.size // 2 if not back else 6)) for back in range(MAX_RANK)]
        return extra_rank, kept, stretches if style == "mixed" else [1] * MAX_RANK

    def partner(shape: Shape, extra_rank: int, kept: list[bool], stretches: list[int]) -> Shape:
        rank = min(max(len(shape) + extra_rank, 0), MAX_RANK)
        padded = (*reversed(shape), *(1,) * MAX_RANK)
        sizes, room = [], max(3 * b.size // x.largest, 3)
        for size, keep, stretch in zip(padded[:rank], kept, stretches, strict=False):
            if size == 1 and stretch <= room:
                size, room = stretch, room // stretch
            sizes.append(size if keep else 1)
        return tuple(reversed(sizes))

    patterns = b.timeline.varying(pattern, 0.9 if restless else 0.35)
    if not dice.allows("rank_changes"):
        patterns = [(patterns[0][0], kept, stretches) for _, kept, stretches in patterns]
    return [partner(shape, *choice) for shape, choice in zip(x.shapes, patterns, strict=True)]


def static_partner_shape(b: Builder, x: Tensor) -> Shape:
    """One shape that broadcasts with every shape of `x`."""
    dice = b.dice
    rank = min(dice.pick(1, x.least_rank, dice.between(0, x.greatest_rank + 1)), MAX_RANK)
    sizes = []
    for axis in range(-rank, 0):
        size = steady_size(x.shapes, axis) or 1
        if all(len(shape) < -axis or shape[axis] == 1 for shape in x.shapes):
            size = dice.pick(1, 1, 2, 5)
        sizes.append(size if dice.chance(0.75) else 1)
    return tuple(sizes)


def partner_for(b: Builder, op: str, x: Tensor) -> Tensor:
    """A new second operand."""
    kind = b.dice.weighted({"input": 4 if b.tame else 14, "static": 4, "special": 2})
    if kind == "special" and not (b.tame and (op in _DIVISIONS or op == "pow")):
        return special_constant(b, x)
    domain = second_domain(b, op, x.datatype)
    if kind == "input":
        return b.input(x.datatype, broadcast_history(b, x), domain)
    return b.static(x.datatype, static_partner_shape(b, x), domain)


def combine(b: Builder, op: str, first: Tensor, second: Tensor) -> Tensor:
    """Adds a binary node. In a graph, its operands are first brought into its domain."""
    need(first.datatype is second.datatype)
    if b.tame and first.datatype is not Datatype.int32:
        if op == "pow":
            first = positive(b, first)
        elif op in _DIVISIONS and not (second.sample.size and abs(second.sample).min() >= 0.4 and _is_given(second)):
            second = positive(b, second)
    elif b.tame and op == "pow":
        need(_is_given(second) and second.sample.min(initial=0) >= 0)
    return b.add(op, first, second, flags=_promise(b, first, second))


def _is_given(x: Tensor) -> bool:
    return x.value.is_static or x.value.is_external


def _promise(b: Builder, first: Tensor, second: Tensor) -> list[str]:
    return b.dice.some(no_broadcast=0.15) if list(first.shapes) == list(second.shapes) else []


@grower(BINARY, Form(), _first_domain)
def _binary(b: Builder, op: str, x: Tensor) -> Tensor:
    dice = b.dice
    if dice.feature("repeated_operands", 0.06):
        return combine(b, op, x, x)
    other = partner_for(b, op, x)
    # The operands of these are drawn for their roles, so they change sides less often.
    lopsided = op in _DIVISIONS or op == "pow" or op.startswith("shift")
    return combine(b, op, other, x) if dice.chance(0.25 if lopsided else 0.45) else combine(b, op, x, other)
