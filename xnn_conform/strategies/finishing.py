"""Turning a grown graph into a case: its outputs, declared shapes, steps and runtime flags."""

import math

import numpy as np

from ..core import MAX_RANK, Datatype, Refusal, Role, Rule, Shape
from ..graph import Case, FirstCall, Step, Subgraph, infer_shapes
from ..graph.subgraph import named_by_role
from .builder import CaseBuilder, Operand
from .choices import Choices
from .plans import Move
from .shapes import replaced

_MOST_STEPS = 8
_FIRST_CALLS = {Move.setup: FirstCall.setup, Move.invoke: FirstCall.invoke}


def loose_ends(b: CaseBuilder) -> list[Operand]:
    """The results that no node reads."""
    read = {value for node in b.nodes for value in node.inputs}
    return [operand for operand in b.operands if operand.value.role is Role.internal and operand.value not in read]


def expose(operand: Operand) -> None:
    if operand.value.role is Role.internal and operand.datatype not in (Datatype.qdint8, Datatype.qcint8):
        operand.value.role = Role.output


def finish(b: CaseBuilder, *, half_precision: float = 0.0) -> Case:
    """The case, once its outputs are exposed. `half_precision` is the chance of asking for fp16 in place of fp32."""
    draw, subgraph = b.draw, Subgraph()
    subgraph.nodes, subgraph.values = b.nodes, named_by_role(operand.value for operand in b.operands)
    _pack_constants(draw, subgraph)
    feeds = {value.name: b.feeds[value]() for value in subgraph.inputs}
    steps = [
        Step(
            {name: arrays[entry - 1] for name, arrays in feeds.items()},
            first_call=_FIRST_CALLS.get(b.timeline.moves[entry - 1], FirstCall.reshape),
        )
        for entry in b.timeline.kept
    ]
    flags = {*b.runtime_flags, *draw.some(basic_profiling=0.03, no_operator_fusion=0.02, hint_sparse_inference=0.02)}
    narrowed = draw.feature("force_fp16", half_precision)
    narrowing = draw.weighted({"force_fp16_inference": 12, "hint_fp16_inference": 1})
    if narrowed and any(x.datatype is Datatype.fp32 for x in b.operands):
        flags.add(narrowing)
    return Case(subgraph, steps, frozenset(flags), b.plan.threads, least_aligned=b.plan.least_aligned)


def _pack_constants(draw: Choices, subgraph: Subgraph) -> None:
    """Perhaps hands over fp16 constants as fp32: all of them, as LiteRT does, or only some."""
    halves = [value for value in subgraph.values.values() if value.is_static and value.datatype is Datatype.fp16]
    if halves and draw.feature("pack_to_fp16", 0.2):
        share = draw.pick(1, 1, 0.5)
        for value in halves:
            value.pack_to_fp16 = draw.chance(share)


def insert_refused_step(draw: Choices, case: Case, probability: float) -> None:
    """Perhaps puts a spoiled twin before a step, so that whatever grows in that step grows first in a refused one."""
    wanted, draw = draw.feature("refused_steps", probability), draw.details()
    if not wanted or not 1 < len(case.steps) < _MOST_STEPS:
        return
    sizes = [sum(array.size for array in step.inputs.values()) for step in case.steps]
    place = sizes.index(max(sizes)) if draw.chance(0.6) else draw.between(0, len(sizes) - 1)
    refused = spoiled_step(draw, case, case.steps[place], lenient=False)
    if refused:
        case.steps.insert(place, refused)


def spoiled_step(draw: Choices, case: Case, step: Step, *, lenient: bool) -> Step | None:
    """`step` with one input's shape changed so that it is refused. With `lenient`, perhaps only by our runtimes."""
    names, details = list(step.inputs), draw.details()
    # Most changes break the same rule. Choosing among the rules gives the others their turn.
    by_rule: dict[Rule | None, tuple[str, Shape]] = {}
    for _ in range(8 if names else 0):
        name = details.choice(names)
        shape = spoiled_shape(details, step.inputs[name].shape)
        try:
            infer_shapes(case.subgraph, step.shapes | {name: shape})
        except Refusal as refusal:
            if refusal.rule is not Rule.limit and (lenient or not refusal.lenient):
                by_rule.setdefault(refusal.rule, (name, shape))
    if not by_rule:
        return None
    name, shape = draw.choice(list(by_rule.values()))
    return Step(step.inputs | {name: np.resize(step.inputs[name], shape)})


def spoiled_shape(draw: Choices, shape: Shape) -> Shape:
    change = draw.weighted({"size": 7, "lower rank": 1.5, "higher rank": 1.5}) if shape else "higher rank"
    if change == "lower rank":
        return shape[draw.between(1, len(shape)) :]
    if change == "higher rank":
        return (draw.pick(1, 2), *shape)[:MAX_RANK]
    axis = draw.choice([-1, *range(len(shape))])
    size = shape[axis]
    near = (size + 1, size + 1, size + 2, 2 * size + 1, max(size - 1, 1), 1, int(not draw.allows("empty_tensors")))
    # Past any spare rows and padding, so that an unchecked size leaves its buffer.
    far = (size + 16, 4 * size + 64) if math.prod(shape) < 2000 else ()
    return replaced(shape, axis, draw.pick(*near, *far))
