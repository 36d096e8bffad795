"""How much work a case is, whatever backend does it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..core import Datatype, Node, Role, Shape, Value
from ..graph import Case, infer_shapes, live_nodes


class Work(NamedTuple):
    #: Twice the multiply-adds of its matrix products, convolutions and attention.
    flops: int
    #: The size of its inputs, outputs and static values.
    bytes: int
    #: Whether any of those products is of integers, to which the floating-point peak is no limit.
    integer_products: bool


def work_of(case: Case) -> Work:
    shapes = infer_shapes(case.subgraph, case.steps[0].shapes)
    products = {node: count for node in live_nodes(case.subgraph) if (count := _multiply_adds(node, shapes))}
    size = sum(_bytes(shape, value.datatype) for value, shape in shapes.items() if value.role is not Role.internal)
    return Work(2 * sum(products.values()), size, any(not node.inputs[0].datatype.is_float for node in products))


def _bytes(shape: Shape, datatype: Datatype) -> int:
    return math.prod(shape) // 2 if datatype.is_4bit else math.prod(shape) * datatype.storage.itemsize


def _multiply_adds(node: Node, shapes: Mapping[Value, Shape]) -> int:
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
