"""The operator table: each operator's operands, parameters, datatypes, validation and shape rule."""

from .definition import Op, Param, ParamKind, bounds_of
from .table import NODE_FLAGS, OPS, cell_of, check_node, find_op, function_of, is_quantizer, make_node, output_shapes

__all__ = [
    "NODE_FLAGS",
    "OPS",
    "Op",
    "Param",
    "ParamKind",
    "bounds_of",
    "cell_of",
    "check_node",
    "find_op",
    "function_of",
    "is_quantizer",
    "make_node",
    "output_shapes",
]
