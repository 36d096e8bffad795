"""Elementwise operators of two inputs."""

from ..core import Datatype
from ..ops import OPS
from .elementwise import Program, bounds_fields, emitter, lower_program
from .operations import Operation
from .planner import Planner, lowering

_OPS = [name for name, op in OPS.items() if op.family == "binary"]

#: These also have steps that read and write fp16 and bf16 themselves.
_CHEAP = ("add", "subtract", "multiply", "divide", "maximum", "minimum", "squared_difference", "prelu")


@emitter(*_OPS)
def _emit(program: Program, node: Operation) -> None:
    (y,), datatype = node.outputs, node.outputs[0].datatype
    operands = [program.operand(tensor) for tensor in (y, *node.inputs)]
    is_regular = not any(operand.walk.irregular for operand in operands)
    if datatype in (Datatype.fp16, Datatype.bf16) and node.op in _CHEAP and is_regular:
        program.add(f"{node.op}_{datatype}", *operands, **bounds_fields(node))
    else:
        name = f"{node.op}_int32" if datatype is Datatype.int32 else node.op
        program.add_wide(name, y, *node.inputs, **bounds_fields(node))


@lowering(*_OPS)
def _lower(plan: Planner, node: Operation) -> None:
    lower_program(plan, [node], node.outputs[0].shape)
