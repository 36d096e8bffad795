"""Operators that change at most the shape, and so need no kernel."""

from ..ops import OPS
from .operations import Operation
from .planner import Planner, lowering


@lowering(*(name for name, op in OPS.items() if op.family == "reshape"))
def _lower(plan: Planner, node: Operation) -> None:
    plan.alias(node.outputs[0], node.inputs[0])
