"""The kernels that treat each element by itself, and the operators on plain numbers with which sizes are computed."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ....core import Array
from ....ops import function_of
from .table import add_kernels, kernel, widened


def _by_golden(op: str) -> Callable[..., Array]:
    """Makes a kernel of the formula in an operator's record."""
    return lambda *arguments: function_of(op).formula(*map(widened, arguments))


def _in_float64(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*map(widened, arguments))


_EXACT_IN_GOLDEN = {"abs": "abs", "neg": "negate", "sign": "sign", "maximum": "maximum", "minimum": "minimum"}
_EXACT_IN_GOLDEN |= {"ceil": "ceiling", "floor": "floor", "round": "bankers_rounding"}
_ROUNDED_IN_GOLDEN = {op: op for op in ("atan2", "exp", "leaky_relu", "log", "pow", "sigmoid", "tanh")}
_ROUNDED_IN_GOLDEN |= {"sqrt": "square_root", "rsqrt": "reciprocal_square_root", "sin": "sine", "cos": "cosine"}
_ROUNDED_IN_NUMPY = ["acos", "acosh", "asin", "asinh", "atan", "atanh", "cosh", "sinh", "tan"]
_ROUNDED_IN_NUMPY += ["expm1", "log10", "log1p", "log2", "reciprocal"]
_EXACT_IN_NUMPY = ["isinf", "isnan", "trunc", "where", "logical_and", "logical_not", "logical_or", "logical_xor"]
_EXACT_IN_NUMPY += ["bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor"]
_EXACT_IN_NUMPY += ["bitwise_left_shift", "bitwise_right_shift"]
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}

add_kernels({name: _by_golden(op) for name, op in _EXACT_IN_GOLDEN.items()}, rounds=False, promotes=True)
add_kernels({name: _by_golden(op) for name, op in _ROUNDED_IN_GOLDEN.items()}, promotes=True)
add_kernels({name: _in_float64(getattr(np, name)) for name in _ROUNDED_IN_NUMPY}, promotes=True)
add_kernels({name: getattr(np, name) for name in _EXACT_IN_NUMPY} | _COMPARISONS, rounds=False)
# These stay in fp32, where they give ExecuTorch's very bits. That matters where an index is computed from their result.
add_kernels(
    {
        "add": lambda x, y, alpha: x + alpha * y,
        "sub": lambda x, y, alpha: x - alpha * y,
        "rsub": lambda x, y, alpha: y - alpha * x,
        "mul": np.multiply,
        "floor_divide": np.floor_divide,
        "fmod": np.fmod,
        "remainder": np.remainder,
    },
    promotes=True,
)
add_kernels(
    {
        "clamp": np.clip,
        "hardtanh": np.clip,
        "relu": lambda x: np.maximum(x, 0),
    },
    rounds=False,
    promotes=True,
)
add_kernels(
    {
        "masked_fill": lambda x, mask, filler: np.where(mask, filler, x),
        "_local_scalar_dense": lambda x: x.ravel()[0],
    },
    rounds=False,
)

_ON_NUMBERS = {name: getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "truediv", "mod", "neg")}
_ON_NUMBERS |= {"sym_max": max, "sym_min": min, "sym_float": float, "sym_int": int, "sym_not": operator.not_}
_ON_NUMBERS |= {"ceil": math.ceil, "trunc": math.trunc, "round": round, **_COMPARISONS}
_ON_NUMBERS["sym_ite"] = lambda condition, first, second: first if condition else second
add_kernels({f"executorch_prim::{name}": function for name, function in _ON_NUMBERS.items()}, rounds=False)


@kernel("div", promotes=True)
def _divide(x: Array, y: Array | float, rounding: str | None = None) -> Any:
    if rounding == "floor":
        return x // y
    return np.trunc(x / y) if rounding == "trunc" else x / y


@kernel("gelu", promotes=True)
def _gelu(x: Array, approximation: str) -> Array:
    return _by_golden("approxgelu" if approximation == "tanh" else "gelu")(x)


@kernel("erf", promotes=True)
def _erf(x: Array) -> Any:
    return np.vectorize(math.erf, [np.float64])(x)


@kernel("elu", promotes=True)
def _elu(x: Array, alpha: float, scale: float, input_scale: float) -> Array:
    return scale * _by_golden("elu")(np.where(x > 0, x, x * input_scale), alpha)


@kernel("glu", promotes=True)
def _gated_linear_unit(x: Array, axis: int) -> Any:
    values, gates = np.split(x, 2, axis)
    return values * _by_golden("sigmoid")(gates)


@kernel("logit", promotes=True)
def _logit(x: Array, epsilon: float | None) -> Any:
    x = widened(x if epsilon is None else np.clip(x, epsilon, 1 - epsilon))
    return np.log(x / (1 - x))
