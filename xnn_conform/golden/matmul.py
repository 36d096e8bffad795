"""Matrix products, without their bias."""

from ..core import Array, Node


def fully_connected(node: Node, x: Array, weights: Array) -> Array:
    columns = weights if "transpose_weights" in node.flags else weights.T
    if "tensorflow_reshape_2d" in node.flags:
        x = x.reshape(-1, len(columns))
    y: Array = x @ columns
    return y


def batch_matrix_multiply(node: Node, a: Array, b: Array) -> Array:
    y: Array = (a.mT if "transpose_a" in node.flags else a) @ (b.mT if "transpose_b" in node.flags else b)
    return y
