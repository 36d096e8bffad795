"""Bilinear resizing."""

import numpy as np

from ..core import Array, Node


def samples(node: Node, x: Array, axis: int) -> tuple[Array, Array, Array]:
    """Along the height (1) or the width (2): each output's two neighbours, and the weight of the second."""
    size, new_size = x.shape[axis], node.params["new_height" if axis == 1 else "new_width"]
    outputs = np.arange(new_size)
    if "align_corners" in node.flags:
        positions = outputs * (size - 1) / max(new_size - 1, 1)
    elif "tensorflow_legacy_mode" in node.flags:
        positions = outputs * size / new_size
    else:
        positions = np.clip((outputs + 0.5) * size / new_size - 0.5, 0, size - 1)
    first = positions.astype(np.int64)
    return first, np.minimum(first + 1, size - 1), (positions - first).reshape(-1, *[1] * (3 - axis))


def axis_order(node: Node, x: Array) -> tuple[int, int]:
    """Orders the two axes so that nothing in between is larger than both input and output."""
    return (1, 2) if node.params["new_height"] * x.shape[2] < x.shape[1] * node.params["new_width"] else (2, 1)


def resize_bilinear(node: Node, x: Array) -> Array:
    for axis in axis_order(node, x):
        first, second, weight = samples(node, x, axis)
        x = (1 - weight) * x.take(first, axis) + weight * x.take(second, axis)
    return x
