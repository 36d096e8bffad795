"""Matrix products, without their bias."""

import numpy as np

from ..core import Array, Node


def matrix_product(a: Array, b: Array) -> Array:
    """Gives `a @ b`. NumPy is slow on integers, so they are multiplied as float64 where no sum can be rounded."""
    if a.dtype.kind == b.dtype.kind == "i":
        largest_sum = int(abs(a).max(initial=0)) * int(abs(b).max(initial=0)) * a.shape[-1]
        if largest_sum <= 2**53:
            return np.asarray(a.astype(np.float64) @ b.astype(np.float64)).astype(np.int64)
    y: Array = a @ b
    return y


def fully_connected(node: Node, x: Array, weights: Array) -> Array:
    columns = weights if "transpose_weights" in node.flags else weights.T
    if "tensorflow_reshape_2d" in node.flags:
        x = x.reshape(-1, len(columns))
    return matrix_product(x, columns)


def batch_matrix_multiply(node: Node, a: Array, b: Array) -> Array:
    return matrix_product(a.mT if "transpose_a" in node.flags else a, b.mT if "transpose_b" in node.flags else b)
