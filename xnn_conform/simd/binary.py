"""Elementwise operators of two inputs."""

from ..ops import OPS
from .codes import add_codes_step
from .elementwise import StepProgram, emitter, lower_program
from .operations import Operation
from .planner import Planner, lowering

_OPS = [name for name, op in OPS.items() if op.family == "binary"]


@emitter(*_OPS)
def _emit(program: StepProgram, node: Operation) -> None:
    if not add_codes_step(program, node):
        program.compute(node.op, node)


@lowering(*_OPS, "multiply_add")
def _lower(plan: Planner, node: Operation) -> None:
    lower_program(plan, [node], node.outputs[0].shape)
