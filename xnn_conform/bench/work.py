"""How much work a case is, whatever backend does it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..core import Role, Shape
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
    """Counts the work of the case's first step, or the mean work of `steps`, each of which gives the inputs' shapes."""
    flops, sizes, integers = zip(*(_work(case, one) for one in steps or [case.steps[0].shapes]), strict=True)
    return Work(sum(flops) // len(flops), sum(sizes) // len(sizes), any(integers))


def _work(case: Case, inputs: Mapping[str, Shape]) -> Work:
    shapes = infer_shapes(case.subgraph, inputs)
    products = {node: count for node in live_nodes(case.subgraph) if (count := multiply_adds(node, shapes))}
    size = sum(math.prod(shapes[one]) * one.datatype.bits // 8 for one in shapes if one.role is not Role.internal)
    return Work(2 * sum(products.values()), size, any(not node.inputs[0].datatype.is_float for node in products))
