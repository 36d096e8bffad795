"""Lowers elementwise operations, alone or fused, to a program of steps (see kernels/elementwise.h)."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core import Datatype, Shape
from ..core.registry import Registry
from ..ops import bounds_of
from .memory import ALIGNMENT, aligned
from .native import Isa, ffi, lib
from .operations import Operation, Tensor
from .planner import Planner
from .rescaling import bounds_fields
from .tiling import Tiling, Walk

Emitter = Callable[["StepProgram", Operation], None]

UNBOUNDED = (-math.inf, math.inf)

#: Roughly how many additions the slower operators take as long as. Threads share them from smaller sizes on.
_COSTS = {
    **dict.fromkeys(("approxgelu", "cosine", "elu", "exp", "gelu", "log", "sigmoid", "sine", "square_root", "tanh"), 3),
    **dict.fromkeys(("atan2", "cube_root", "modulus", "pow"), 8),
}

#: What each operator that can be part of a program adds to it.
EMITTERS = Registry[Emitter]()
emitter = EMITTERS.register


@dataclass(eq=False, slots=True)
class StepOperand:
    """A tensor's elements: in its own memory, or a tile at a time in scratch."""

    tensor: Tensor
    walk: Walk
    in_scratch: bool
    scratch_offset: int = 0
    #: The index of the last step that uses it.
    last_step: int = 0


@dataclass(slots=True)
class _ProgramStep:
    name: str
    #: The output, then the inputs.
    operands: Sequence[StepOperand]
    fields: dict[str, Any]


class StepProgram:
    """Collects steps. The tensors in `private` are needed nowhere else, so they never leave scratch."""

    def __init__(self, isa: Isa, tiling: Tiling, private: Collection[Tensor]) -> None:
        self._isa = isa
        self.tiling = tiling
        self.steps: list[_ProgramStep] = []
        self._private = private
        self._operands: dict[Tensor, StepOperand] = {}
        self._widened: dict[Tensor, StepOperand] = {}

    def operand(self, tensor: Tensor) -> StepOperand:
        """Gives the operand that holds a tensor in its own datatype."""
        if tensor not in self._operands:
            if tensor in self._private:
                self._operands[tensor] = self.scratch_like(tensor, tensor.datatype)
            else:
                self._operands[tensor] = StepOperand(tensor, self.tiling.walk(tensor.shape), in_scratch=False)
        return self._operands[tensor]

    def scratch_like(self, tensor: Tensor, datatype: Datatype = Datatype.fp32) -> StepOperand:
        walk = self.tiling.walk(tensor.shape)
        column = int(bool(walk.column or walk.irregular))
        row = (self.tiling.tile_columns if column else 1) if walk.row or walk.irregular else 0
        if datatype is not tensor.datatype:
            tensor = Tensor(tensor.name, datatype, shape=tensor.shape)
        return StepOperand(tensor, Walk((), row, column), in_scratch=True)

    def add(self, name: str, y: StepOperand, *inputs: StepOperand, **fields: Any) -> None:
        """Adds `STEP(name)`. `fields` are those of `struct xc_step`."""
        for operand in (y, *inputs):
            operand.last_step = len(self.steps)
        self.steps.append(_ProgramStep(name, (y, *inputs), fields))

    def compute(self, name: str, node: Operation, **fields: Any) -> None:
        """Adds the step `name` in the variant for the node's datatype, and holds the result within its bounds.

        Where there is no such variant, it is the fp32 one, between steps that decode and encode.
        """
        y = self.operand(node.outputs[0])
        inputs = [self.operand(tensor) for tensor in node.inputs]
        datatype = inputs[0].tensor.datatype
        is_regular = not any(x.walk.irregular for x in inputs)
        if datatype.is_float and is_regular and self._isa.has(f"step_{name}_{datatype}"):
            suffix, result = f"_{datatype}", y
        else:
            suffix = "_int32" if datatype is Datatype.int32 else ""
            inputs = [self.widened(tensor) for tensor in node.inputs]
            result = y if y.tensor.itemsize == 4 else self.scratch_like(y.tensor)

        bounds = bounds_fields(node)
        self.add(name + suffix, result, *inputs, **bounds, **fields)
        if name != "clamp" and bounds_of(node) != UNBOUNDED:
            self.add(f"clamp{suffix}", result, result, **bounds)
        if result is not y:
            self.add("encode", y, result)

    def widened(self, tensor: Tensor) -> StepOperand:
        """Gives an operand that holds the tensor with 32-bit elements and regular strides, adding a step if needed."""
        source = self.operand(tensor)
        if tensor.itemsize == 4 and not source.walk.irregular:
            return source
        if tensor not in self._widened:
            self._widened[tensor] = wide = self.scratch_like(tensor)
            if source.walk.irregular:
                self._gather(wide, source)
            else:
                self.add("decode", wide, source)
        return self._widened[tensor]

    def _gather(self, wide: StepOperand, source: StepOperand) -> None:
        offsets, length, repeats = self.tiling.runs(source.walk)
        invariant = not source.walk.row and not any(source.walk.outer)
        name = "gather_repeating" if repeats else "gather"
        self.add(name, wide, source, run_offsets=offsets, run_length=length, invariant=invariant)


@emitter("multiply_add", "normalize", "normalize_affine")
def _emit_fused(program: StepProgram, node: Operation) -> None:
    """Adds the step of an operation that a rewrite has made, and named after that step."""
    program.compute(node.op, node)


def lower_program(
    plan: Planner,
    operations: Sequence[Operation],
    shape: Shape,
    private: Collection[Tensor] = (),
    whole_rows: bool = False,
    once: bool = False,
) -> None:
    """Adds one call that does `operations`, whose operands all broadcast to `shape`.

    With `once`, they are all static and fit one task, and only the first invoke does the work.
    """
    tensors = [tensor for operation in operations for tensor in (*operation.inputs, *operation.outputs)]
    cost = max(_COSTS.get(operation.op, 1) for operation in operations) if plan.threads > 1 else 1
    tiling = Tiling(shape, (tensor.shape for tensor in tensors), whole_rows, cost)
    program = StepProgram(plan.isa, tiling, private)
    for operation in operations:
        EMITTERS[operation.op](program, operation)
    if len(program.steps) == 1:
        tiling.use_whole_tasks(plan.threads)

    scratch = _assign_scratch(program)
    plan.call(
        "elementwise",
        "xc_elementwise",
        label="+".join(step.name for step in program.steps),
        scratch=scratch,
        has_run=np.zeros(1, np.bool_) if once else None,
        step_count=len(program.steps),
        steps=[_step_fields(plan, step) for step in program.steps],
        **tiling.fields(plan.threads),
    )
    for index, step in enumerate(program.steps):
        if not step.operands[0].in_scratch:
            for y, x in _overwritable(program, index):
                plan.allow_in_place(y, x)


def _overwritable(program: StepProgram, index: int) -> list[tuple[Tensor, Tensor]]:
    """Pairs a step's output with each tensor of its layout whose tile has been read for the last time."""
    y = program.steps[index].operands[0]
    inputs = {operand for step in program.steps[: index + 1] for operand in step.operands[1:]}
    return [
        (y.tensor, x.tensor)
        for x in sorted(inputs, key=lambda operand: (operand.last_step, operand.tensor.name))
        if x is not y
        and not x.in_scratch
        and x.last_step <= index
        and (x.walk, x.tensor.itemsize) == (y.walk, y.tensor.itemsize)
    ]


def _assign_scratch(program: StepProgram) -> int:
    """Places the tiles in scratch, and gives the bytes needed. Memory is reused at once, to stay in cache."""
    # Room for a tile of fp32, and for the vector that a gather may store past it.
    slot = aligned(4 * program.tiling.tile_rows * program.tiling.tile_columns) + ALIGNMENT
    free: list[int] = []
    kept: set[StepOperand] = set()
    end = 0
    for index, step in enumerate(program.steps):
        y, *inputs = step.operands
        if y in inputs:
            continue
        dead = [x for x in dict.fromkeys(inputs) if x.in_scratch and x.last_step == index and x not in kept]
        alike = [x for x in dead if (x.walk, x.tensor.itemsize) == (y.walk, y.tensor.itemsize)]
        free += [x.scratch_offset for x in alike]
        if step.fields.get("invariant"):
            kept.add(y)
        if y.in_scratch and free and y not in kept:
            y.scratch_offset = free.pop()
        elif y.in_scratch:
            y.scratch_offset, end = end, end + slot
        free += [x.scratch_offset for x in dead if x not in alike]
    return end


def _step_fields(plan: Planner, step: _ProgramStep) -> dict[str, Any]:
    operands = [_operand_fields(operand) for operand in step.operands]
    if "run_offsets" in step.fields and step.operands[1].tensor.datatype is Datatype.int32:
        operands[1]["format"] = {"datatype": lib.XC_FP32}  # Gather the bits as they are.
    function = ffi.cast("void *", plan.isa.kernel(f"step_{step.name}")[1])
    return {"function": function, "operand_count": len(operands), "operands": operands, **step.fields}


def _operand_fields(operand: StepOperand) -> dict[str, Any]:
    tensor, walk = operand.tensor, operand.walk
    fields = {
        "row_stride": walk.row * tensor.itemsize,
        "column_stride": walk.column * tensor.itemsize,
        "format": tensor.format,
    }
    if operand.in_scratch:
        return fields | {"scratch_offset": operand.scratch_offset}
    return fields | {"data": tensor, "outer_strides": [stride * tensor.itemsize for stride in walk.outer]}
