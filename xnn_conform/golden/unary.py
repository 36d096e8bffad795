"""Elementwise operators of one input."""

import math
from collections.abc import Callable

import numpy as np

from ..core import Array, Node
from .encoding import is_integer


def _erfc(x: Array) -> Array:
    return np.fromiter(map(math.erfc, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def _same(x: Array) -> Array:
    return x


#: Each is called with its node's parameters by name.
REAL: dict[str, Callable[..., Array]] = {
    "convert": _same,
    "clamp": lambda x, **bounds: x,  # Bounds are applied to every node's result.
    "abs": np.abs,
    "negate": np.negative,
    "sign": lambda x: np.sign(x) + 0,
    "square": np.square,
    "bankers_rounding": np.rint,
    "ceiling": np.ceil,
    "floor": np.floor,
    "elu": lambda x, alpha: np.where(x < 0, alpha * np.expm1(x), x),
    "leaky_relu": lambda x, negative_slope: np.where(x < 0, negative_slope * x, x),
    "gelu": lambda x: x / 2 * _erfc(-x / math.sqrt(2)),  # 1 + erf(t), without the cancellation
    "approxgelu": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "hardswish": lambda x: x * (np.clip(x + 3, 0, 6) / 6),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "square_root": np.sqrt,
    "reciprocal_square_root": lambda x: 1 / np.sqrt(x),
    "cube_root": np.cbrt,
    "sine": np.sin,
    "cosine": np.cos,
}

INTEGER: dict[str, Callable[..., Array]] = REAL | {
    "bankers_rounding": _same,
    "ceiling": _same,
    "floor": _same,
    "bitwise_not": np.invert,
    "popcount": lambda x: np.bitwise_count(x & 0xFFFFFFFF).astype(np.int64),
    "count_leading_zeros": lambda x: 32 - np.frexp(x & 0xFFFFFFFF)[1].astype(np.int64),
}


def unary(node: Node, x: Array) -> Array:
    return (INTEGER if is_integer(x) else REAL)[node.op](x, **node.params)
