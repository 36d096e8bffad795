"""Algebraic simplification, constant propagation and the folding of bounds."""

import math

from ...core import Datatype
from ...ops import OPS
from ..builder import Builder, Tensor
from ..data import Domain, bounds_for, extent
from ..dice import Dice
from ..families.binary import BINARY, combine, partner_for, special_constant, static_partner_shape
from ..families.reduction import REDUCTIONS
from ..families.unary import UNARY
from ..growers import grow
from ..shapes import Dim, Form, image
from .identities import identity
from .table import ANY_DATATYPE, FLOAT_DATATYPES, choose_op, either_way, motif, one_of

ARITHMETIC = ("add", "subtract", "multiply", "divide")
EXTREMES = ("maximum", "minimum")

_BOUNDED_LAYERS = tuple(
    op.name for op in OPS.values() if op.family != "binary" and any(param.name == "output_min" for param in op.params)
)
_CONSTANT_KEEPERS = (*UNARY, *REDUCTIONS, *[op.name for op in OPS.values() if op.family in ("reshape", "movement")])


def limit(b: Builder, x: Tensor) -> Tensor:
    """A clamp, or a maximum or minimum with a static scalar, which amounts to one."""
    op = choose_op(b, ("clamp", "clamp", "clamp", *EXTREMES), x.datatype)
    if op == "clamp":
        return grow(b, op, x)
    number = None if b.dice.chance(0.5) else b.dice.uniform(*extent(x.sample))
    return b.add(op, *either_way(b, x, special_constant(b, x, number)))


@motif(8, image(Dim(fixed=True)), ANY_DATATYPE | {Datatype.qint8: 5, Datatype.quint8: 3})
def bounded_layer(b: Builder, x: Tensor) -> Tensor:
    """Folding a clamp into a layer is hardest where the clamp also requantizes."""
    y = limit(b, one_of(b, _BOUNDED_LAYERS, x))
    return limit(b, y) if b.dice.chance(0.25) else y


@motif(4)
def stacked_bounds(b: Builder, x: Tensor) -> Tensor:
    """Ranges that nest, overlap, or have nothing in common."""
    if b.dice.chance(0.4):
        low, high = bounds_for(b.dice, x.sample) if b.dice.allows("bounds") else (-math.inf, math.inf)
        op = choose_op(b, ARITHMETIC[:3], x.datatype)
        x = b.add(op, x, partner_for(b, op, x), output_min=low, output_max=high)
    for _ in range(b.dice.pick(1, 2, 2, 3)):
        x = limit(b, x)
    if b.dice.chance(0.25):
        least, greatest = extent(x.sample)
        low = b.dice.pick(greatest + 1, least - 3)
        x = b.add("clamp", x, to=b.dice.pick(None, x.encoding), min=low, max=low + 2)
    return x


@motif(5)
def special_operand(b: Builder, x: Tensor) -> Tensor:
    op = choose_op(b, (*BINARY, *ARITHMETIC * 2, *EXTREMES * 5), x.datatype)
    return b.add(op, *either_way(b, x, special_constant(b, x)))


@motif(2)
def operand_twice(b: Builder, x: Tensor) -> Tensor:
    if b.dice.chance(0.75):
        x = identity(b, x) if b.dice.chance(0.7) else one_of(b, UNARY, x)
    op = choose_op(b, (*BINARY, *ARITHMETIC * 3, *["concatenate", "batch_matrix_multiply"] * 3), x.datatype)
    if op == "concatenate":
        return b.move(op, *[x] * b.dice.between(2, 5), axis=b.dice.pick(0, -1))
    if op == "batch_matrix_multiply":
        return b.add(op, x, x, flags=["transpose_b"])
    return b.add(op, x, x)


@motif(1.5)
def negated_operands(b: Builder, x: Tensor) -> Tensor:
    op = choose_op(b, ARITHMETIC, x.datatype)
    operands = x, partner_for(b, op, x)
    negated = b.dice.pick((True, False), (False, True), (True, True))
    return b.add(op, *(b.add("negate", y) if wanted else y for y, wanted in zip(operands, negated, strict=True)))


def _known_constant(b: Builder, x: Tensor) -> Tensor:
    """Zeros or ones that a backend can tell are such: static, or from `x * 0` or `x - x`."""
    dice = b.dice
    kind = dice.weighted({"scalar": 6, "tensor": 1, "product": 2, "difference": 1})
    if kind == "product":
        other = dice.pick(x, None) or partner_for(b, "add", x)
        return b.add("multiply", *either_way(b, other, special_constant(b, x, 0)))
    if kind == "difference":
        return b.add("subtract", x, x)
    if kind == "tensor":
        return b.scalar(x.datatype, dice.pick(0, 1), static_partner_shape(b, x))
    return special_constant(b, x, dice.pick(0, 1))


@motif(5)
def propagated_constant(b: Builder, x: Tensor) -> Tensor:
    """What becomes of zeros and ones in a few nodes decides what a later node is rewritten to."""
    dice, constant = b.dice, _known_constant(b, x)

    def transformed() -> Tensor:
        if dice.chance(0.5):
            return one_of(b, _CONSTANT_KEEPERS, constant)
        other = _known_constant(b, x) if dice.chance(0.6) else partner_for(b, "add", x)
        return b.add(choose_op(b, BINARY, x.datatype), *either_way(b, constant, other))

    for _ in range(dice.pick(0, 1, 1, 1, 2)):
        constant = b.insist(transformed)
    if constant.datatype is not x.datatype:
        constant = b.add("convert", constant, to=x.datatype)
    return b.add(choose_op(b, (*ARITHMETIC, *EXTREMES * 4), x.datatype), *either_way(b, x, constant))


@motif(2)
def static_expression(b: Builder, x: Tensor) -> Tensor:
    """Nodes whose operands are all static, which may be computed once and for all."""
    stored_as = b.dice.pick(x.datatype, x.datatype, Datatype.fp16, Datatype.qint8, Datatype.int32)
    constant = b.static(stored_as, static_partner_shape(b, x), Domain(-3, 3))
    if stored_as is not x.datatype:
        constant = b.add("convert", constant, to=x.datatype)
    if stored_as is x.datatype or b.dice.chance(0.3):
        constant = one_of(b, (*UNARY, "static_reshape", "static_expand_dims", "copy"), constant)
    return combine(b, choose_op(b, (*ARITHMETIC, *EXTREMES), x.datatype), *either_way(b, x, constant))


def _rows(dice: Dice) -> Form:
    return Form((Dim(fixed=dice.chance(0.7), weight=2),))


@motif(2, _rows, FLOAT_DATATYPES)
def multiply_and_add(b: Builder, x: Tensor) -> Tensor:
    product = grow(b, "multiply", x)
    other = x if b.dice.chance(0.2) else partner_for(b, "add", product)
    return b.add(choose_op(b, ("add", "add", "subtract"), x.datatype), *either_way(b, product, other))
