"""Algebraic simplification, constant propagation and the folding of bounds."""

import math

from ...core import Datatype
from ...ops import OPS
from ..builder import CaseBuilder, Operand, need
from ..data import Domain, bounds_for, extent
from ..families.binary import BINARY, combine, partner_for, special_constant, static_partner_shape
from ..families.movement import transposed_operand
from ..families.reduction import REDUCTIONS
from ..families.unary import UNARY
from ..growers import grow
from ..shapes import BATCH, Dim, ShapeForm, image
from .identities import identity
from .table import ANY_DATATYPE, FLOAT_DATATYPES, choose_op, either_way, motif, one_of

ARITHMETIC = ("add", "subtract", "multiply", "divide")
EXTREMES = ("maximum", "minimum")

_BOUNDED_LAYERS = tuple(
    op.name for op in OPS.values() if op.family != "binary" and any(param.name == "output_min" for param in op.params)
)
_ABSORBED = (
    *("copy", "convert", "negate", "square", "clamp", "static_transpose", "static_reshape", "static_expand_dims"),
    *("static_broadcast", "static_constant_pad", "static_slice"),
)
_CONSTANT_KEEPERS = (*UNARY, *REDUCTIONS, *[op.name for op in OPS.values() if op.only_moves])


def limit(b: CaseBuilder, x: Operand) -> Operand:
    """A clamp, or a maximum or minimum with a static scalar, which amounts to one."""
    op = choose_op(b, ("clamp", "clamp", "clamp", *EXTREMES), x.datatype)
    if op == "clamp":
        return grow(b, op, x)
    number = None if b.draw.chance(0.5) else b.draw.uniform(*extent(x.sample))
    return b.add(op, *either_way(b, x, special_constant(b, x, number)))


@motif(8, image(Dim(fixed=True)), ANY_DATATYPE | {Datatype.qint8: 5, Datatype.quint8: 3})
def bounded_layer(b: CaseBuilder, x: Operand) -> Operand:
    """Adds a layer and a clamp. Folding them is hardest where the clamp also requantizes."""
    y = limit(b, one_of(b, _BOUNDED_LAYERS, x))
    return limit(b, y) if b.draw.chance(0.25) else y


@motif(4)
def stacked_bounds(b: CaseBuilder, x: Operand) -> Operand:
    """Adds several bounds in a row, whose ranges nest, overlap, or have nothing in common."""
    if b.draw.chance(0.4):
        low, high = bounds_for(b.draw.details(), x.sample) if b.draw.allows("bounds") else (-math.inf, math.inf)
        op = choose_op(b, ARITHMETIC[:3], x.datatype)
        x = b.add(op, x, partner_for(b, op, x), output_min=low, output_max=high)
    for _ in range(b.draw.pick(1, 2, 2, 3)):
        x = limit(b, x)
    if b.draw.chance(0.25):
        least, greatest = extent(x.sample)
        low = b.draw.pick(greatest + 1, least - 3)
        x = b.add("clamp", x, to=b.draw.pick(None, x.encoding), min=low, max=low + 2)
    return x


@motif(5)
def special_operand(b: CaseBuilder, x: Operand) -> Operand:
    op = choose_op(b, (*BINARY, *ARITHMETIC * 2, *EXTREMES * 5), x.datatype)
    return b.add(op, *either_way(b, x, special_constant(b, x)))


@motif(3)
def operand_twice(b: CaseBuilder, x: Operand) -> Operand:
    """One value in several places of a node, where a rewrite that absorbs its producer may think of one place only."""
    x = _absorbable(b, x) if b.draw.chance(0.85) else x
    op = choose_op(b, (*BINARY, *ARITHMETIC * 3, *["concatenate"] * 4), x.datatype)
    if op == "concatenate":
        return b.move(op, *[x] * b.draw.between(2, 5), axis=b.draw.pick(0, -1))
    return b.add(op, x, x)


def _matrices(b: CaseBuilder) -> ShapeForm:
    return ShapeForm((Dim(), Dim()), BATCH, b.draw.pick(2, 3, 4), 4, fixed_rank=True)


@motif(4, _matrices, ANY_DATATYPE | {Datatype.fp32: 12, Datatype.fp16: 4})
def matrix_twice(b: CaseBuilder, x: Operand) -> Operand:
    """Adds a product with one value as both of its operands. Most such products need a square matrix."""
    draw, domain = b.draw, Domain(-1, 1, whole=b.exact)
    need(x.rank() >= 2)
    sides = [max(math.isqrt(shape[-2] * shape[-1]), 2) for shape in x.shapes]
    squares = [(*shape[:-2], side, side) for shape, side in zip(x.shapes, sides, strict=True)]
    if draw.chance(0.55):
        x = transposed_operand(b, b.encoding(x.datatype, -1, 1), squares, domain, static=0.15)
    else:
        x = _absorbable(b, b.operand(x.datatype, squares, domain, static=0.15) if draw.chance(0.75) else x)
    op = choose_op(b, ("batch_matrix_multiply",) * 3 + ("fully_connected",) * (x.greatest_rank == 2), x.datatype)
    if op == "fully_connected":
        return b.add(op, x, x, flags=draw.some(transpose_weights=0.5))
    return b.add(op, x, x, flags=draw.some(transpose_b=0.4 if x.sizes(-1) == x.sizes(-2) else 1, transpose_a=0.05))


def _absorbable(b: CaseBuilder, x: Operand) -> Operand:
    """The result of a node that a backend may remove, or fold into its reader."""
    return identity(b, x) if b.draw.chance(0.4) else one_of(b, _ABSORBED if b.draw.chance(0.6) else UNARY, x)


@motif(1.5)
def negated_operands(b: CaseBuilder, x: Operand) -> Operand:
    op = choose_op(b, ARITHMETIC, x.datatype)
    operands = x, partner_for(b, op, x)
    negated = b.draw.pick((True, False), (False, True), (True, True))
    return b.add(op, *(b.add("negate", y) if wanted else y for y, wanted in zip(operands, negated, strict=True)))


def _known_constant(b: CaseBuilder, x: Operand) -> Operand:
    """Zeros or ones that a backend can tell are such: static, or from `x * 0` or `x - x`."""
    draw = b.draw
    kind = draw.weighted({"scalar": 6, "tensor": 1, "product": 2, "difference": 1})
    if kind == "product":
        other = draw.pick(x, None) or partner_for(b, "add", x)
        return b.add("multiply", *either_way(b, other, special_constant(b, x, 0)))
    if kind == "difference":
        return b.add("subtract", x, x)
    if kind == "tensor":
        return b.scalar(x.datatype, draw.pick(0, 1), static_partner_shape(b, x))
    return special_constant(b, x, draw.pick(0, 1))


@motif(5)
def propagated_constant(b: CaseBuilder, x: Operand) -> Operand:
    """Passes zeros or ones through a few nodes, which decides what a later node may be rewritten to."""
    draw, constant = b.draw, _known_constant(b, x)

    def transformed() -> Operand:
        if draw.chance(0.5):
            return one_of(b, _CONSTANT_KEEPERS, constant)
        other = _known_constant(b, x) if draw.chance(0.6) else partner_for(b, "add", x)
        return b.add(choose_op(b, BINARY, x.datatype), *either_way(b, constant, other))

    for _ in range(draw.pick(0, 1, 1, 1, 2)):
        constant = b.retry(transformed)
    if constant.datatype is not x.datatype:
        constant = b.add("convert", constant, to=x.datatype)
    return b.add(choose_op(b, (*ARITHMETIC, *EXTREMES * 4), x.datatype), *either_way(b, x, constant))


@motif(2)
def static_expression(b: CaseBuilder, x: Operand) -> Operand:
    """Nodes whose operands are all static, which may be computed once and for all."""
    stored_as = b.draw.pick(x.datatype, x.datatype, Datatype.fp16, Datatype.qint8, Datatype.int32)
    constant = b.static(stored_as, static_partner_shape(b, x), Domain(-3, 3))
    if stored_as is not x.datatype:
        constant = b.add("convert", constant, to=x.datatype)
    if stored_as is x.datatype or b.draw.chance(0.3):
        constant = one_of(b, (*UNARY, "static_reshape", "static_expand_dims", "copy"), constant)
    return combine(b, choose_op(b, (*ARITHMETIC, *EXTREMES), x.datatype), *either_way(b, x, constant))


def _rows(b: CaseBuilder) -> ShapeForm:
    return ShapeForm((Dim(fixed=b.draw.chance(0.7), weight=2),))


@motif(2, _rows, FLOAT_DATATYPES, alone=2)
def multiply_and_add(b: CaseBuilder, x: Operand) -> Operand:
    product = grow(b, "multiply", x)
    other = x if b.draw.chance(0.2) else partner_for(b, "add", product)
    return b.add(choose_op(b, ("add", "add", "subtract"), x.datatype), *either_way(b, product, other))
