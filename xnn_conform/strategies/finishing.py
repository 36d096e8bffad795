"""Turning a grown graph into a case: its outputs, declared shapes, steps and runtime flags."""

import numpy as np

from ..core import MAX_RANK, Datatype, Refusal, Role, Shape
from ..graph import Case, Step, infer_shapes
from .builder import Builder, Tensor
from .dice import Dice
from .shapes import replaced

_MOST_STEPS = 8
_PREFIXES = {Role.input: "x", Role.output: "y", Role.static: "c", Role.internal: "t", Role.persistent: "state"}


def loose_ends(b: Builder) -> list[Tensor]:
    """The results that no node reads."""
    read = {value for node in b.nodes for value in node.inputs}
    return [tensor for tensor in b.tensors if tensor.value.role is Role.internal and tensor.value not in read]


def expose(tensor: Tensor) -> None:
    if tensor.value.role is Role.internal and tensor.datatype is not Datatype.qdint8:
        tensor.value.role = Role.output


def finish(b: Builder, *, threaded: float = 0.0, half_precision: float = 0.0) -> Case:
    """The case, once its outputs are exposed. The chances are those of more than one thread, and of fp16 for fp32."""
    dice = b.dice
    counts = dict.fromkeys(Role, 0)
    for value in dict.fromkeys(tensor.value for tensor in b.tensors):
        value.name = f"{_PREFIXES[value.role]}{counts[value.role]}"
        counts[value.role] += 1
    subgraph = b.subgraph()
    steps = [
        Step({value.name: b.feeds[value][step] for value in subgraph.inputs}) for step in range(len(b.timeline) - 1)
    ]
    threads = dice.pick(2, 2, 3, 4) if dice.feature("threads", threaded) else 1
    flags = {*b.runtime_flags, *dice.some(basic_profiling=0.03, no_operator_fusion=0.02, hint_sparse_inference=0.02)}
    if any(x.datatype is Datatype.fp32 for x in b.tensors) and dice.feature("force_fp16", half_precision):
        flags.add(dice.weighted({"force_fp16_inference": 12, "hint_fp16_inference": 1}))
    return Case(subgraph, steps, frozenset(flags), threads)


def insert_refused_step(dice: Dice, case: Case) -> bool:
    """Puts a spoiled twin before a step, so that whatever grows in that step grows first in a refused one."""
    if len(case.steps) >= _MOST_STEPS:
        return False
    sizes = [sum(array.size for array in step.inputs.values()) for step in case.steps]
    place = sizes.index(max(sizes)) if dice.chance(0.6) else dice.between(0, len(sizes) - 1)
    refused = spoiled_step(dice, case, case.steps[place], lenient=False)
    if refused:
        case.steps.insert(place, refused)
    return refused is not None


def spoiled_step(dice: Dice, case: Case, step: Step, *, lenient: bool) -> Step | None:
    """`step` with one input's shape changed so that it is refused. With `lenient`, perhaps only by our runtimes."""
    names = list(step.inputs)
    for _ in range(6 if names else 0):
        name = dice.pick(names[-1], dice.choice(names))
        shape = spoiled_shape(dice, step.inputs[name].shape)
        try:
            infer_shapes(case.subgraph, step.shapes | {name: shape})
        except Refusal as refusal:
            if lenient or not refusal.lenient:
                return Step(step.inputs | {name: np.resize(step.inputs[name], shape)})
    return None


def spoiled_shape(dice: Dice, shape: Shape) -> Shape:
    change = dice.weighted({"size": 7, "lower rank": 1.5, "higher rank": 1.5}) if shape else "higher rank"
    if change == "lower rank":
        return shape[dice.between(1, len(shape)) :]
    if change == "higher rank":
        return (dice.pick(1, 2), *shape)[:MAX_RANK]
    axis = dice.pick(-1, dice.between(0, len(shape) - 1))
    size = shape[axis]
    return replaced(
        shape,
        axis,
        dice.pick(
            size + 1, size + 1, size + 2, 2 * size + 1, max(size - 1, 1), 1, int(not dice.allows("empty_tensors"))
        ),
    )
