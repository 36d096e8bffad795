"""Softmax along the last axis."""

from collections.abc import Sequence

from ..core import REALS, Node, Shape
from .checks import check_not_empty, check_one_datatype, check_rank
from .definition import Op


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    check_rank(node.inputs[0], inputs[0], 1)
    check_not_empty(node.inputs[0], inputs[0], 1)
    return [inputs[0]]


OPS = (Op("softmax", "`exp(x) / sum(exp(x))` along the last axis", check_one_datatype, _shapes, datatypes=REALS),)
