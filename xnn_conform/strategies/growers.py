"""The table that says, for each operator, what first operand it wants and how to add it to a graph."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..core import Datatype
from .builder import CaseBuilder, Operand
from .data import Domain
from .shapes import ShapeForm

#: Adds the named operator after a tensor, with whatever other operands it takes. Gives its first output.
Grow = Callable[[CaseBuilder, str, Operand], Operand]
DomainRule = Callable[[CaseBuilder, str, Datatype], Domain]


class Grower(NamedTuple):
    grow: Grow
    form: Callable[[CaseBuilder], ShapeForm]
    domain: DomainRule


GROWERS: dict[str, Grower] = {}


def summable(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    """Terms for a sum, with a wrap-around now and then in int32."""
    if datatype is Datatype.int32:
        return Domain(*b.draw.pick((-3, 3), (-100, 100), (0, 1000)), wild=0.1)
    if b.exact:
        return Domain(*b.draw.pick((-2, 2), (-1, 1), (0, 1), (-1, 3)), whole=True)
    return Domain(*b.draw.pick((-1, 1), (-1, 1), (-4, 4), (0, 2), (-3, 0.5)), non_finite=0.1)


def anything(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    """For operators that only move elements."""
    reach = 1000 if datatype is Datatype.int32 else 4 if b.in_graph else 50
    low, high = b.draw.pick((-reach, reach), (-reach, reach), (-reach, -1), (-2, 2))
    return Domain(low, high, whole=b.exact, wild=0.25, non_finite=0.1)


def comparable(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    """For operators that keep the greatest or the least of some elements, which may be many."""
    if b.plan.length > 256 and not b.in_graph:
        return Domain(-1000, 1000, has_outliers=True)
    return anything(b, op, datatype)


def grower(
    ops: str | Iterable[str], form: ShapeForm | Callable[[CaseBuilder], ShapeForm], domain: DomainRule = anything
) -> Callable[[Grow], Grow]:
    def register(grow: Grow) -> Grow:
        for op in [ops] if isinstance(ops, str) else ops:
            GROWERS[op] = Grower(grow, form if callable(form) else lambda _: form, domain)
        return grow

    return register


def grow(b: CaseBuilder, op: str, x: Operand) -> Operand:
    return GROWERS[op].grow(b, op, x)


def source_for(b: CaseBuilder, op: str, datatype: Datatype) -> Operand:
    """A new input that suits `op` as its first operand."""
    entry = GROWERS[op]
    return b.source(datatype, entry.form(b), entry.domain(b, op, datatype))


def start_with(b: CaseBuilder, op: str, datatype: Datatype) -> Operand:
    return grow(b, op, source_for(b, op, datatype))
