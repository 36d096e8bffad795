"""Elementwise operators of two inputs, which broadcast as in NumPy."""

from collections.abc import Sequence

from ..core import CELL_DATATYPES, REALS, Datatype, Node, Rule, Shape
from .checks import broadcast, check_bounds, check_one_datatype
from .definition import OUTPUT_BOUNDS, Op


def _check(node: Node) -> None:
    check_one_datatype(node)
    check_bounds(node, Rule.elementwise_bounds_order)


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    return [broadcast(node, inputs[0], inputs[1])]


def _binary(name: str, summary: str, datatypes: tuple[Datatype, ...] = CELL_DATATYPES) -> Op:
    return Op(
        name,
        "binary",
        summary,
        _check,
        _shapes,
        inputs=("input1", "input2"),
        params=OUTPUT_BOUNDS,
        flags=("no_broadcast",),
        datatypes=datatypes,
    )


_INT32 = (Datatype.int32,)

OPS = (
    _binary("add", "`a + b`"),
    _binary("subtract", "`a - b`"),
    _binary("multiply", "`a * b`"),
    _binary("divide", "`a / b`. int32 division is Euclidean, and gives 0 for `b = 0`"),
    _binary("maximum", "The larger operand"),
    _binary("minimum", "The smaller operand"),
    _binary("copysign", "The magnitude of `a` with the sign of `b`"),
    _binary("squared_difference", "`(a - b)^2`"),
    _binary("prelu", "`a * b` where `a < 0`, else `a`"),
    _binary("modulus", "C's `fmod`; Euclidean for int32; 0 for `b = 0`"),
    _binary("atan2", "C's `atan2(a, b)`", REALS),
    _binary("pow", "C's `pow(a, b)`. In int32 a negative power is truncated toward zero"),
    _binary("bitwise_and", "`a & b`", _INT32),
    _binary("bitwise_or", "The bits set in either operand", _INT32),
    _binary("bitwise_xor", "`a ^ b`", _INT32),
    _binary("shift_left", "`a << (b & 31)`", _INT32),
    _binary("shift_right_logical", "`a >> (b & 31)`, shifting in zeros", _INT32),
    _binary("shift_right_arithmetic", "`a >> (b & 31)`, shifting in the sign", _INT32),
)
