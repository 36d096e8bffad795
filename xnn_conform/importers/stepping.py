"""Computing a model's nodes one at a time, without holding a large layer's weights in float64."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core import Array, Node, Value
from ..golden.encoding import decode_operand
from ..golden.formulas import evaluate, run_node

_WEIGHTS_AT_ONCE = 2**17


def by_channels(node: Node) -> Iterator[tuple[slice, Node]]:
    """Cuts a large `fully_connected` into narrower ones, each with its output channels. Other nodes stay whole."""
    is_separable = node.op == "fully_connected" and not node.flags and all(value.is_static for value in node.inputs[1:])
    # The input is converted anew for each piece, so a piece should not be smaller than that.
    most = max(_WEIGHTS_AT_ONCE, math.prod(node.inputs[0].shape or ()))
    if not is_separable or math.prod(node.inputs[1].shape or ()) <= most:
        yield slice(None), node
        return
    channels, depth = node.inputs[1].shape or ()
    (output,), width = node.outputs, math.ceil(most / depth)
    for start in range(0, channels, width):
        rows = slice(start, min(start + width, channels))
        weights = [_rows_of(value, rows) for value in node.inputs[1:]]
        narrow = replace(output, shape=(*(output.shape or ())[:-1], rows.stop - start))
        yield rows, replace(node, inputs=(node.inputs[0], *weights), outputs=(narrow,))


def _rows_of(weights: Value, rows: slice) -> Value:
    assert weights.data is not None
    data = weights.data[rows]
    scales = None if weights.scales is None else weights.scales.reshape(len(weights.data), -1)[rows].ravel()
    return replace(weights, data=data, shape=data.shape, scales=scales)


@np.errstate(all="ignore")
def golden_results(node: Node, operands: Sequence[Array]) -> list[Array]:
    """Computes what golden stores in a node's outputs."""
    pieces = [run_node(piece, arrays) for piece, arrays in _with_operands(node, operands)]
    return pieces[0] if len(pieces) == 1 else [np.concatenate([piece[0] for piece in pieces], -1)]


def unrounded_result(node: Node, operands: Sequence[Array]) -> Array:
    """Computes a node's result as it is before it is rounded and stored."""
    pieces = [
        evaluate(piece, [decode_operand(piece, slot, array) for slot, array in enumerate(arrays)])[0]
        for piece, arrays in _with_operands(node, operands)
    ]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, -1)


def _with_operands(node: Node, operands: Sequence[Array]) -> Iterator[tuple[Node, list[Array]]]:
    for _, piece in by_channels(node):
        pairs = zip(piece.inputs, operands, strict=True)
        yield piece, [operand if value.data is None else value.data for value, operand in pairs]
