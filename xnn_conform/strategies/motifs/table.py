"""The list of motifs, and what they share."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ...core import Datatype
from ...ops import OPS
from ..builder import CaseBuilder, Operand, need
from ..growers import grow
from ..shapes import ShapeForm

T = Datatype
Pattern = Callable[[CaseBuilder, Operand], Operand]

ANY_DATATYPE = {T.fp32: 5.0, T.fp16: 2.5, T.bf16: 1.2, T.int32: 1.3, T.qint8: 2.2, T.quint8: 1.3}
FLOAT_DATATYPES = {T.fp32: 5.0, T.fp16: 3.0, T.bf16: 1.0}


class Motif(NamedTuple):
    #: Adds the nodes after a tensor, and gives the last result.
    grow: Pattern
    weight: float
    #: What a new input should be, if no tensor at hand will do.
    form: Callable[[CaseBuilder], ShapeForm]
    datatypes: Mapping[Datatype, float]
    #: Its weight among the graphs of one motif alone. A long pattern is seldom whole in any other, and needs more.
    weight_alone: float


MOTIFS: dict[str, Motif] = {}


def motif(
    weight: float,
    form: ShapeForm | Callable[[CaseBuilder], ShapeForm] | None = None,
    datatypes: Mapping[Datatype, float] = ANY_DATATYPE,
    *,
    alone: float = 1,
) -> Callable[[Pattern], Pattern]:
    def register(pattern: Pattern) -> Pattern:
        rule = form if callable(form) else lambda _: form or ShapeForm()
        MOTIFS[pattern.__name__] = Motif(pattern, weight, rule, datatypes, alone)
        return pattern

    return register


def choose_op(b: CaseBuilder, ops: Iterable[str], datatype: Datatype) -> str:
    """One of `ops` that is in scope for the datatype. To name one twice makes it twice as likely."""
    scope = b.draw.scope
    usable = [op for op in ops if datatype in OPS[op].datatypes and scope.has(op, datatype)]
    need(usable)
    return b.draw.choice(usable + 2 * [op for op in usable if op in scope.favour])


def one_of(b: CaseBuilder, ops: Iterable[str], x: Operand) -> Operand:
    """Adds whichever of `ops` fits after `x`."""
    return b.retry(lambda: grow(b, choose_op(b, ops, x.datatype), x))


def either_way(b: CaseBuilder, first: Operand, second: Operand) -> tuple[Operand, Operand]:
    return (second, first) if b.draw.chance(0.4) else (first, second)
