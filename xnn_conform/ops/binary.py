"""Elementwise operators of two inputs, which broadcast as in NumPy."""

from collections.abc import Sequence

import numpy as np

from ..core import CELL_DATATYPES, REALS, Array, Datatype, Node, Rule, Shape
from .checks import broadcast, check_bounds, check_one_datatype
from .definition import OUTPUT_BOUNDS, Op
from .functions import Accuracy, Function


def _check(node: Node) -> None:
    check_one_datatype(node)
    check_bounds(node, Rule.elementwise_bounds_order)


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    return [broadcast(node, inputs[0], inputs[1])]


def _binary(
    name: str,
    summary: str,
    function: Function,
    datatypes: tuple[Datatype, ...] = CELL_DATATYPES,
    twin: str | None = None,
) -> Op:
    return Op(
        name,
        summary,
        _check,
        _shapes,
        inputs=("input1", "input2"),
        params=OUTPUT_BOUNDS,
        flags=("no_broadcast",),
        datatypes=datatypes,
        function=function,
        twin=twin,
    )


def _maximum(a: Array, b: Array) -> Array:
    return np.where((a > b) | np.isnan(a), a, b)


def _minimum(a: Array, b: Array) -> Array:
    return np.where((a < b) | np.isnan(a), a, b)


def _euclidean_remainder(a: Array, b: Array) -> Array:
    return np.where(b == 0, 0, a % abs(b))


def _euclidean_quotient(a: Array, b: Array) -> Array:
    return np.where(b == 0, 0, (a - _euclidean_remainder(a, b)) // b)


def _integer_power(a: Array, b: Array) -> Array:
    # A negative power is truncated toward zero, which leaves only those of 1 and -1.
    return np.where((b < 0) & (abs(a) != 1), 0, a ** abs(b))


_INT32 = (Datatype.int32,)

OPS = (
    _binary("add", "`a + b`", Function(np.add, follows_ieee=True)),
    _binary("subtract", "`a - b`", Function(np.subtract, follows_ieee=True)),
    _binary("multiply", "`a * b`", Function(np.multiply, follows_ieee=True)),
    _binary(
        "divide",
        "`a / b`. int32 division is Euclidean, and gives 0 for `b = 0`",
        Function(np.divide, _euclidean_quotient, upstream=Accuracy(0, 2.5), follows_ieee=True),
        twin="multiply",
    ),
    _binary("maximum", "The larger operand", Function(_maximum)),
    _binary("minimum", "The smaller operand", Function(_minimum), twin="maximum"),
    _binary(
        "copysign",
        "The magnitude of `a` with the sign of `b`",
        Function(
            np.copysign,
            lambda a, b: np.where(b < 0, -abs(a), abs(a)),
            turning_point=0.0,
            follows_ieee=True,
            signs_zeros=True,
        ),
    ),
    _binary(
        "squared_difference",
        "`(a - b)^2`",
        Function(lambda a, b: np.square(a - b), tight=Accuracy(0, 1), upstream=Accuracy(0, 2), follows_ieee=True),
    ),
    _binary(
        "prelu",
        "`a * b` where `a < 0`, else `a`",
        Function(lambda a, b: np.where(a < 0, a * b, a), turning_point=0.0),
    ),
    _binary(
        "modulus",
        "C's `fmod`; Euclidean for int32; 0 for `b = 0`",
        Function(lambda a, b: np.where(b == 0, 0.0, np.fmod(a, b)), _euclidean_remainder),
    ),
    _binary("atan2", "C's `atan2(a, b)`", Function(np.arctan2, tight=Accuracy(0, 3), upstream=Accuracy(0, 3)), REALS),
    _binary(
        "pow",
        "C's `pow(a, b)`. In int32 a negative power is truncated toward zero",
        # np.power takes a square root for a scalar 0.5, which differs at -0 and -inf.
        Function(np.float_power, _integer_power, tight=Accuracy(0, 3), upstream=Accuracy(0, 3), turning_point=0.0),
    ),
    _binary("bitwise_and", "`a & b`", Function(np.bitwise_and), _INT32),
    _binary("bitwise_or", "The bits set in either operand", Function(np.bitwise_or), _INT32),
    _binary("bitwise_xor", "`a ^ b`", Function(np.bitwise_xor), _INT32),
    _binary("shift_left", "`a << (b & 31)`", Function(lambda a, b: a << (b & 31)), _INT32),
    _binary(
        "shift_right_logical",
        "`a >> (b & 31)`, shifting in zeros",
        Function(lambda a, b: (a & 0xFFFFFFFF) >> (b & 31)),
        _INT32,
    ),
    _binary(
        "shift_right_arithmetic", "`a >> (b & 31)`, shifting in the sign", Function(lambda a, b: a >> (b & 31)), _INT32
    ),
)
