"""How much work a case is, whatever backend does it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..core import Datatype, Role, Shape
from ..graph import Case, infer_shapes, live_nodes
from ..ops.work import multiply_adds


class Work(NamedTuple):
    #: Twice the multiply-adds of its matrix products, convolutions and attention.
    flops: int
    #: The size of its inputs, outputs and static values.
    bytes: int
    #: Whether any of those products is of integers, to which the floating-point peak is no limit.
    integer_products: bool


def work_of(case: Case, steps: Sequence[Mapping[str, Shape]] = ()) -> Work:
    """The mean over these shapes of the inputs, or else the work of the case's first step."""
    flops, sizes, integers = zip(*(_work(case, one) for one in steps or [case.steps[0].shapes]), strict=True)
    return Work(sum(flops) // len(flops), sum(sizes) // len(sizes), any(integers))


def _work(case: Case, inputs: Mapping[str, Shape]) -> Work:
    shapes = infer_shapes(case.subgraph, inputs)
    products = {node: count for node in live_nodes(case.subgraph) if (count := multiply_adds(node, shapes))}
    size = sum(_bytes(shape, value.datatype) for value, shape in shapes.items() if value.role is not Role.internal)
    return Work(2 * sum(products.values()), size, any(not node.inputs[0].datatype.is_float for node in products))


def _bytes(shape: Shape, datatype: Datatype) -> int:
    return math.prod(shape) * datatype.bits // 8
