"""The few of ExecuTorch's own kernels that stand between the XNNPACK parts of most models, in NumPy.

Each takes the arguments of its operator's `out` variant, without `out` itself.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core import Array


def _same(x: Array, *_: Any) -> Array:
    return x


def _slice(x: Array, axis: int, start: int | None, end: int | None, step: int) -> Array:
    return x.take(np.arange(x.shape[axis])[start:end:step], axis)


def _quantize(x: Array, scale: float, zero_point: int, least: int, greatest: int, *_: Any) -> Array:
    return np.asarray(np.clip(np.rint(x * (np.float32(1) / np.float32(scale))) + zero_point, least, greatest))


def _layer_norm(x: Array, shape: list[int], gain: Array | None, shift: Array | None, epsilon: float) -> Array:
    axes, wide = tuple(range(-len(shape), 0)), x.astype(np.float64)
    standard = (wide - wide.mean(axes, keepdims=True)) / np.sqrt(wide.var(axes, keepdims=True) + epsilon)
    return np.asarray(standard * (1 if gain is None else gain) + (0 if shift is None else shift))


#: They leave the elements in their order, and at most change the shape.
RESHAPES = {"view_copy", "et_view", "squeeze_copy", "unsqueeze_copy", "alias_copy", "clone", "_clone_dim_order"}

#: By name, without the namespace. The result is converted to the type that the file declares.
KERNELS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys([*RESHAPES, "_to_copy", "_to_dim_order_copy"], _same),
    "add": lambda x, y, alpha: x + alpha * y,
    "sub": lambda x, y, alpha: x - alpha * y,
    "mul": np.multiply,
    "where": np.where,
    "addmm": lambda bias, x, y, beta, alpha: beta * bias + alpha * (x @ y),
    "embedding": lambda table, indices, *_: table[indices],
    "expand_copy": lambda x, shape, _: np.broadcast_to(x, np.broadcast_shapes(x.shape, np.abs(shape))),
    "permute_copy": np.transpose,
    "select_copy": lambda x, axis, index: x.take(index, axis),
    "slice_copy": _slice,
    "native_layer_norm": _layer_norm,
    "quantize_per_tensor": _quantize,
    "dequantize_per_tensor": lambda x, scale, zero_point, *_: (x.astype(np.float32) - zero_point) * np.float32(scale),
}
