"""Elementwise operators of two inputs."""

from collections.abc import Callable

import numpy as np

from ..core import Array, Node
from .encoding import is_integer

Binary = Callable[[Array, Array], Array]


def _euclidean_remainder(a: Array, b: Array) -> Array:
    return np.where(b == 0, 0, a % abs(b))


def _euclidean_quotient(a: Array, b: Array) -> Array:
    return np.where(b == 0, 0, (a - _euclidean_remainder(a, b)) // b)


def _integer_power(a: Array, b: Array) -> Array:
    # A negative power is truncated toward zero, which leaves only those of 1 and -1.
    return np.where((b < 0) & (abs(a) != 1), 0, a ** abs(b))


REAL: dict[str, Binary] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "maximum": lambda a, b: np.where((a > b) | np.isnan(a), a, b),
    "minimum": lambda a, b: np.where((a < b) | np.isnan(a), a, b),
    "copysign": np.copysign,
    "squared_difference": lambda a, b: np.square(a - b),
    "prelu": lambda a, b: np.where(a < 0, a * b, a),
    "modulus": lambda a, b: np.where(b == 0, 0.0, np.fmod(a, b)),
    "atan2": np.arctan2,
    "pow": np.float_power,  # np.power takes a square root for a scalar 0.5, which differs at -0 and -inf.
}

INTEGER: dict[str, Binary] = REAL | {
    "divide": _euclidean_quotient,
    "modulus": _euclidean_remainder,
    "copysign": lambda a, b: np.where(b < 0, -abs(a), abs(a)),
    "pow": _integer_power,
    "bitwise_and": np.bitwise_and,
    "bitwise_or": np.bitwise_or,
    "bitwise_xor": np.bitwise_xor,
    "shift_left": lambda a, b: a << (b & 31),
    "shift_right_logical": lambda a, b: (a & 0xFFFFFFFF) >> (b & 31),
    "shift_right_arithmetic": lambda a, b: a >> (b & 31),
}


def binary(node: Node, a: Array, b: Array) -> Array:
    return (INTEGER if is_integer(a) else REAL)[node.op](a, b)
