"""Cases that must be refused: valid ones, with one thing spoiled."""

import copy
import dataclasses
import math
from collections.abc import Callable

import numpy as np
from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES, MAX_RANK, QUANTIZED, Datatype, Node, Refusal, Role, Status, Value
from ..graph import Case, infer_shapes, validate
from ..ops import NODE_FLAGS, OPS, Kind
from .builder import Misfit, need
from .data import Domain, Encoding, fill
from .dice import Dice, Outline, outlines
from .finishing import finish, spoiled_shape, spoiled_step
from .graphs import grown_graph
from .operators import lone_operator
from .scope import Scope

#: What would only add ways for a case to fail that have nothing to do with its flaw.
_DISTRACTIONS = frozenset({"dead_nodes", "extreme_scales", "extreme_values", "force_fp16", "non_finite"})


def invalid_cases(*, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Cases that are refused at build, or at one or more of their steps."""
    scope.running_cells()
    return outlines(3).map(lambda outline: invalid_case(outline, scope))


def invalid_case(outline: Outline, scope: Scope) -> Case:
    dice = Dice(outline, dataclasses.replace(scope, avoid=scope.avoid | _DISTRACTIONS))
    outline = outline._replace(size=min(outline.size, 80), steps=min(outline.steps, 2))
    while True:
        valid = _valid_case(dice, outline)
        for _ in range(4):
            spoil = dice.weighted(_FLAWS)
            for _ in range(3):
                case = dataclasses.replace(valid, subgraph=copy.copy(valid.subgraph))
                case.steps = [step.unrecorded() for step in valid.steps]
                try:
                    spoil(dice, case, dice.choice(case.subgraph.nodes))
                except Misfit:
                    break
                refusal = _first_refusal(case)
                # Any backend must refuse what is not lenient, so that tests more.
                if refusal and refusal.status is not Status.out_of_memory and (not refusal.lenient or dice.chance(0.5)):
                    return case


def _valid_case(dice: Dice, outline: Outline) -> Case:
    if outline.nodes > 1 and dice.chance(0.15):
        return finish(grown_graph(dice, outline, 4))
    # The elementwise operators are many, but share their few rules.
    while True:
        op, datatype = dice.choice(dice.scope.running_cells())
        if dice.chance(0.12 if OPS[op].family in ("unary", "binary") else 1):
            return finish(lone_operator(dice, op, datatype, outline))


def _first_refusal(case: Case) -> Refusal | None:
    try:
        validate(case.subgraph)
        for step in case.steps:
            infer_shapes(case.subgraph, step.shapes)
    except Refusal as refusal:
        return refusal
    return None


def _step_shape(dice: Dice, case: Case, node: Node) -> None:
    step = spoiled_step(dice, case, dice.choice(case.steps), lenient=True)
    if step is None:
        raise Misfit
    case.steps.insert(dice.between(0, len(case.steps)), step)
    if dice.chance(0.3):
        for value in case.subgraph.inputs:
            value.shape = case.steps[0].shapes[value.name]


def _rank_above_limit(dice: Dice, case: Case, node: Node) -> None:
    need(case.subgraph.inputs)
    value, step = dice.choice(case.subgraph.inputs), dice.choice(case.steps)
    array = step.inputs[value.name]
    shape = (2, *(1,) * (MAX_RANK - array.ndim + dice.pick(0, 0, 1)), *array.shape)
    step.inputs[value.name] = np.resize(array, shape)
    if dice.chance(0.3):
        value.shape = shape


def _parameter(dice: Dice, case: Case, node: Node) -> None:
    need(OPS[node.op].params)
    param = dice.choice(OPS[node.op].params)
    given = node.params[param.name]
    signed = param.kind in (Kind.signed, Kind.signed_list)
    longest = max((size for step in case.steps for shape in step.shapes.values() for size in shape), default=1)

    def other(number: int) -> int:
        options = (0, 0, 1, number + 1, number + 2, max(number - 1, 0), number // 2, 6, 7, 2 * longest + number + 4)
        return dice.between(-8, 7) if signed and dice.chance(0.6) else dice.choice(options)

    if param.kind is Kind.real:
        node.params[param.name] = dice.pick(math.nan, math.inf, -math.inf, 0.0, -1.0, 1000.0)
    elif not param.is_list:
        node.params[param.name] = other(given)
    elif given and dice.chance(0.65):
        place = dice.between(0, len(given) - 1)
        entry = dice.choice(given) if dice.chance(0.2) else other(given[place])
        node.params[param.name] = (*given[:place], entry, *given[place + 1 :])
    else:
        length = dice.pick(0, max(len(given) - 1, 0), len(given) + 1, MAX_RANK + 1)
        for name in (param.name for param in OPS[node.op].params if param.is_list):
            filler = range(len(given), length) if name in ("perm", "new_axes") else [1] * length
            node.params[name] = (*node.params[name], *filler)[:length]


def _geometry(dice: Dice, case: Case, node: Node) -> None:
    """Paddings that crop away the whole output, or a window that the input cannot fill."""
    side = dice.pick(("top", "bottom", "height"), ("left", "right", "width"))
    need(f"padding_{side[0]}" in node.params or f"input_padding_{side[0]}" in node.params)
    try:
        shapes = infer_shapes(case.subgraph, dice.choice(case.steps).shapes)
    except Refusal:
        raise Misfit from None
    size = shapes[node.outputs[0]][1 if "top" in side else 2]
    if f"padding_{side[0]}" in node.params:
        node.params[f"padding_{dice.choice(side[:2])}"] += size + dice.pick(0, 0, 0, 1)
        return
    node.flags -= {"tensorflow_same_padding"}
    node.params |= {f"input_padding_{end}": 0 for end in side[:2]}
    name = f"pooling_{side[2]}" if f"pooling_{side[2]}" in node.params else f"dilation_{side[2]}"
    node.params[name] += dice.pick(0, shapes[node.inputs[0]][1 if "top" in side else 2])


def _refill(dice: Dice, case: Case, value: Value) -> None:
    encoding = Encoding.of(value)
    domain = Domain(0, 3)
    if value.is_static:
        value.data = fill(dice, encoding, value.shape or (), domain)
    for step in case.steps if value.role is Role.input else ():
        step.inputs[value.name] = fill(dice, encoding, step.shapes.get(value.name, value.shape or ()), domain)


def _datatype(dice: Dice, case: Case, node: Node) -> None:
    value = dice.pick(node.outputs[-1], dice.choice(node.inputs + node.outputs))
    datatype = dice.choice(
        [other for other in (*CELL_DATATYPES, Datatype.fp32, Datatype.fp16) if other is not value.datatype]
    )
    value.datatype, value.scales, value.zero_point, value.channel_dim, value.block_size = datatype, None, 0, 0, 0
    value.scale = 0.125 if datatype in QUANTIZED else None
    _refill(dice, case, value)


def _quantization(dice: Dice, case: Case, node: Node) -> None:
    quantized = [
        value for value in node.inputs + node.outputs if value.datatype.has_scale or value.datatype is Datatype.qdint8
    ]
    need(quantized)
    value = dice.choice(quantized)
    bad_scale = dice.pick(0.0, -1.0, math.nan, math.inf, 2.0**-130)
    if value.datatype is Datatype.qdint8:
        value.num_nonbatch_dims = dice.between(0, MAX_RANK + 1)
    elif dice.chance(0.5):
        value.zero_point += dice.pick(1, 3, -3, 256, -256)
    elif value.scale:
        value.scale = dice.pick(bad_scale, 2 * value.scale)
    elif value.datatype is Datatype.qbint4 and dice.chance(0.5):
        value.block_size = dice.pick(0, value.block_size + 1, 3 * value.block_size)
    elif value.scales is not None and value.shape and dice.chance(0.4):
        value.channel_dim = dice.between(0, len(value.shape))
        value.scales = np.resize(value.scales, (*value.shape, value.scales.size)[value.channel_dim])
    elif value.scales is not None:
        value.scales = value.scales.copy()
        value.scales[dice.between(0, value.scales.size - 1)] = bad_scale


def _flag(dice: Dice, case: Case, node: Node) -> None:
    own = OPS[node.op].flags
    node.flags |= {dice.choice(own if own and dice.chance(0.7) else NODE_FLAGS)}


def _static_operand(dice: Dice, case: Case, node: Node) -> None:
    """Weights of the wrong shape, or that are not static where they must be."""
    statics = [value for value in node.inputs if value.is_static and not value.datatype.has_many_scales]
    need(statics)
    value = dice.choice(statics)
    if dice.chance(0.5):
        value.role, value.data = Role.input, None
    else:
        value.shape = spoiled_shape(dice, value.shape or ())
    _refill(dice, case, value)


def _dataflow(dice: Dice, case: Case, node: Node) -> None:
    subgraph = case.subgraph
    flaw = dice.pick("unwritten output", "unwritten operand", "written twice", "backwards", "operand count")
    stray = dataclasses.replace(node.inputs[0], name="stray", role=Role.internal, data=None)
    if flaw == "written twice":
        subgraph.nodes.append(copy.copy(node))
    elif flaw == "backwards":
        subgraph.nodes.reverse()
    elif flaw == "operand count":
        need(node.op in ("concatenate", "even_split"))
        node.inputs, node.outputs = node.inputs[:1], node.outputs[:1]
    else:
        subgraph.values[stray.name] = stray
        if flaw == "unwritten output":
            stray.role = Role.output
        else:
            node.inputs = (stray, *node.inputs[1:])


_FLAWS: dict[Callable[[Dice, Case, Node], None], float] = {
    _step_shape: 6,
    _rank_above_limit: 0.6,
    _parameter: 7,
    _geometry: 4,
    _datatype: 2.5,
    _quantization: 4,
    _flag: 1,
    _static_operand: 3,
    _dataflow: 0.6,
}
