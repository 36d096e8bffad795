"""Runs of elementwise nodes, which are fused, tabulated, kept at another precision, or computed in place."""

from ...core import CELL_DATATYPES, QUANTIZED, Datatype
from ...ops import OPS
from ..builder import CaseBuilder, Operand, need
from ..families.binary import BINARY, broadcast_history, combine, second_domain, special_constant
from ..families.unary import UNARY
from ..growers import grow
from ..shapes import Dim, image
from .algebra import ARITHMETIC, EXTREMES
from .identities import identity
from .table import ANY_DATATYPE, choose_op, either_way, motif, one_of

T = Datatype

#: These neither magnify an error nor need their operand prepared, so any number of them can follow one another.
GENTLE = ("abs", "negate", "clamp", "leaky_relu", "elu", "sigmoid", "tanh", "hardswish", "sine", "bitwise_not")
_PLAIN_UNARY = tuple(op for op in UNARY if op != "convert")


def _length(b: CaseBuilder) -> int:
    return min(b.draw.pick(2, 2, 3, 3, 4, 6, 9, 11, 13, 16), b.room)


def _pointwise(b: CaseBuilder, chain: list[Operand], ops: tuple[str, ...]) -> Operand:
    """One more function of the chain's first tensor alone."""
    draw, x = b.draw, chain[-1]
    kind = draw.weighted({"unary": 5, "scalar": 3, "earlier": 1.2, "convert": 1.2})
    if kind == "unary":
        return grow(b, choose_op(b, ops, x.datatype), x)
    if kind == "convert":
        home = chain[0].datatype
        return b.add("convert", x, to=draw.pick(T.fp32, draw.choice(CELL_DATATYPES)) if x.datatype is home else home)
    op = choose_op(b, (*ARITHMETIC, *EXTREMES) if draw.chance(0.8) else BINARY, x.datatype)
    if kind == "scalar":
        return b.add(op, *either_way(b, x, special_constant(b, x)))
    return combine(b, op, *either_way(b, x, draw.choice(chain)))


@motif(7, datatypes=ANY_DATATYPE | {T.qint8: 9, T.quint8: 6, T.bf16: 2})
def pointwise_chain(b: CaseBuilder, x: Operand) -> Operand:
    """Adds a chain of functions of one tensor. From 8 bits to 8 bits, such a chain is one table look-up."""
    chain, length, start = [x], _length(b), len(b.nodes)
    ops = _PLAIN_UNARY if length < 5 else (*GENTLE * 5, *_PLAIN_UNARY)
    while len(b.nodes) - start < length:
        chain.append(b.retry(lambda: _pointwise(b, chain, ops)))
    if x.datatype in QUANTIZED and chain[-1].datatype not in QUANTIZED and b.room and b.draw.chance(0.7):
        return b.add("convert", chain[-1], to=b.draw.choice(QUANTIZED))
    return chain[-1]


@motif(3)
def conversions(b: CaseBuilder, x: Operand) -> Operand:
    """Round trips, and changes of datatype before and after a node."""
    draw, home = b.draw, x.encoding
    for _ in range(draw.pick(1, 1, 2)):
        x = b.add("convert", x, to=draw.pick(T.fp32, draw.choice(CELL_DATATYPES), draw.choice(CELL_DATATYPES)))
        if draw.chance(0.6):
            x = one_of(b, OPS if draw.chance(0.4) else (*_PLAIN_UNARY, *ARITHMETIC), x)
    if draw.chance(0.4):
        return x
    return b.add("convert", x, to=home if draw.chance(0.5) else home.datatype)


@motif(2.5, datatypes={T.int32: 2, T.qint8: 2, T.quint8: 1, T.fp16: 1, T.bf16: 1})
def float_island(b: CaseBuilder, x: Operand) -> Operand:
    """fp32 nodes among other datatypes: a backend that is told to use fp16 must change only those."""
    need(x.datatype is not T.fp32)
    y = b.add("convert", x, to=T.fp32)
    for _ in range(b.draw.pick(0, 1, 1, 2)):
        y = one_of(b, (*GENTLE, *ARITHMETIC, "static_sum", "softmax", "fully_connected"), y)
    return b.add("convert", y, to=x.datatype) if b.draw.chance(0.4) else y


@motif(4)
def in_place(b: CaseBuilder, x: Operand) -> Operand:
    """A binary node between internal values, any of which may be the broadcast one at some step."""
    draw, reusers = b.draw, (*GENTLE, *GENTLE, "softmax", "copy")
    op = choose_op(b, ("add", "subtract", "multiply", *EXTREMES), x.datatype)
    other = b.input(x.datatype, broadcast_history(b, x, restless=True), second_domain(b, op, x.datatype))
    computed = draw.pick((True, False), (False, True), (True, True))
    operands = [one_of(b, reusers, y) if wanted else y for y, wanted in zip((x, other), computed, strict=True)]
    return one_of(b, (*reusers, "static_reshape"), combine(b, op, *either_way(b, *operands)))


def touched(b: CaseBuilder, x: Operand, ops: tuple[str, ...] = GENTLE) -> Operand:
    """`x` after one node that keeps its shape, and may do nothing at all."""
    return identity(b, x) if b.draw.chance(0.35) else one_of(b, ops, x)


@motif(3)
def diamond(b: CaseBuilder, x: Operand) -> Operand:
    """A value with two readers whose results meet again, as in `x * sigmoid(x)` or a residual block."""
    if b.draw.chance(0.6):
        x = one_of(b, (*GENTLE, *ARITHMETIC), x)
    branches = [x if b.draw.chance(0.2) else touched(b, x, (*_PLAIN_UNARY, "softmax")) for _ in range(2)]
    return combine(b, choose_op(b, (*ARITHMETIC[:3] * 3, *BINARY), x.datatype), *branches)


@motif(2, image(Dim()))
def every_result_read(b: CaseBuilder, x: Operand) -> Operand:
    """Gives each output of a node a reader, so that the backend must size them all itself at every reshape."""
    one_of(b, ("argmax_pooling_2d", "even_split"), x)
    results = [y for y in b.operands if y.value in b.nodes[-1].outputs]
    return [one_of(b, GENTLE, y) for y in results][-1]


@motif(1)
def dead_end(b: CaseBuilder, x: Operand) -> Operand:
    need(b.draw.allows("dead_nodes"))
    unused = x
    for _ in range(b.draw.pick(1, 2, 2, 3)):
        unused = one_of(b, OPS if b.draw.chance(0.4) else GENTLE, unused)
    unused.abandoned = True
    return one_of(b, (*GENTLE, *ARITHMETIC), x)
