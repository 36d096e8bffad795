"""Which formula each operator has."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core import Array, Node
from ..ops import OPS
from ..ops.unary import relabels
from . import attention, convolution, matmul, pooling, reduction, resize, rope, softmax
from .elementwise import elementwise
from .encoding import apply_bounds, decode_operand, encode
from .movement import move

#: The layers that multiply their input by a filter, and may add a bias.
PRODUCTS: dict[str, Callable[[Node, Array, Array], Array]] = {
    "convolution_2d": convolution.convolution,
    "depthwise_convolution_2d": convolution.depthwise_convolution,
    "deconvolution_2d": convolution.deconvolution,
    "fully_connected": matmul.fully_connected,
    "fully_connected_sparse": matmul.fully_connected,
    "batch_matrix_multiply": matmul.batch_matrix_multiply,
}


def _layer(node: Node, x: Array, weights: Array, bias: Array | int = 0) -> Array:
    return PRODUCTS[node.op](node, x, weights) + bias


#: By operator, or else by family.
_FORMULAS: dict[str, Callable[..., Array | list[Array]]] = {
    "binary": elementwise,
    "unary": elementwise,
    "reduction": reduction.reduce,
    "convolution": _layer,
    "matmul": _layer,
    "average_pooling_2d": pooling.average_pooling,
    "max_pooling_2d": pooling.max_pooling,
    "argmax_pooling_2d": pooling.argmax_pooling,
    "unpooling_2d": pooling.unpooling,
    "resize": resize.resize_bilinear,
    "softmax": lambda node, x: softmax.softmax(x),
    "rope": lambda node, x, weights: rope.rope(x, weights),
    "attention": attention.attention,
}


def only_moves(node: Node) -> bool:
    return OPS[node.op].only_moves or relabels(node)


def filler_of(node: Node) -> Array:
    """The stored element with which a node pads."""
    return encode(node.outputs[0], np.asarray(node.params.get("padding_value", 0.0)))


def evaluate(node: Node, operands: Sequence[Array]) -> list[Array]:
    """The numbers that a computing node gives: within its bounds, and not yet rounded."""
    results = (_FORMULAS.get(node.op) or _FORMULAS[OPS[node.op].family])(node, *operands)
    return [apply_bounds(node, np.asarray(y)) for y in (results if isinstance(results, list) else [results])]


def run_node(node: Node, inputs: Sequence[Array]) -> list[Array]:
    """From the stored elements of any node's inputs to those of its outputs."""
    if only_moves(node):
        results = move(node, inputs, filler_of(node))
        # A result may be a view of its input, whose buffer must then not be written.
        return [y.copy() for y in results] if node.inputs[0].is_state else results
    results = evaluate(node, [decode_operand(node, slot, stored) for slot, stored in enumerate(inputs)])
    return [encode(value, numbers) for value, numbers in zip(node.outputs, results, strict=True)]
