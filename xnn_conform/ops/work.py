"""How much arithmetic a node is."""

import math
from collections.abc import Mapping

from ..core import Node, Shape, Value


def multiply_adds(node: Node, shapes: Mapping[Value, Shape]) -> int:
    """Only those of matrix products, convolutions and attention count."""
    inputs, output = [shapes[value] for value in node.inputs], shapes[node.outputs[0]]
    match node.op:
        case "convolution_2d" | "depthwise_convolution_2d" | "fully_connected" | "fully_connected_sparse":
            return math.prod(output[:-1]) * math.prod(inputs[1])
        case "deconvolution_2d":
            return math.prod(inputs[0][:-1]) * math.prod(inputs[1])
        case "batch_matrix_multiply":
            return math.prod(output) * inputs[0][-2 if "transpose_a" in node.flags else -1]
        case "scaled_dot_product_attention":
            return (math.prod(inputs[0]) + math.prod(output)) * inputs[1][-2]
    return 0
