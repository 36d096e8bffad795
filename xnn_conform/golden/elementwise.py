"""The unary and binary operators, whose formulas stand in their records."""

from ..core import Array, Node
from ..ops import function_of
from .encoding import is_integer


def elementwise(node: Node, *operands: Array) -> Array:
    function = function_of(node.op)
    formula = (is_integer(operands[0]) and function.integer_formula) or function.formula
    return formula(*operands, **node.params) if len(operands) == 1 else formula(*operands)
