"""The vocabulary that every layer shares: datatypes, values, nodes and statuses."""

from .datatypes import CELL_DATATYPES, FLOATS, QUANTIZED, REALS, Array, Datatype, round_floats
from .nodes import Node
from .rules import Rule
from .status import Refusal, Status, refuse, require
from .values import MAX_RANK, Role, Shape, Value

__all__ = [
    "CELL_DATATYPES",
    "FLOATS",
    "MAX_RANK",
    "QUANTIZED",
    "REALS",
    "Array",
    "Datatype",
    "Node",
    "Refusal",
    "Role",
    "Rule",
    "Shape",
    "Status",
    "Value",
    "refuse",
    "require",
    "round_floats",
]
