"""Cases that must be refused: valid ones, with one thing spoiled."""

import copy
import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES, MAX_RANK, QUANTIZED, Datatype, Node, Refusal, Role, Rule, Status, Value
from ..graph import Case, infer_shapes, validate
from ..ops import NODE_FLAGS, OPS, ParamKind
from ..ops.definition import Param
from .builder import Misfit, need
from .choices import Choices
from .data import Domain, Encoding, fill
from .families.weights import weight_kinds
from .finishing import finish, spoiled_shape, spoiled_step
from .graphs import grown_graph
from .operators import lone_operator
from .plans import Plan, draw_plan
from .schedules import ROUND
from .scope import Scope
from .shapes import replaced
from .sources import MOST_TRIES, DecisionSource, Seeded, strategy_of

#: Spoils a case in place, at or near this node.
Flaw = Callable[[Choices, Case, Node], None]

#: What would only add ways for a case to fail that have nothing to do with its flaw.
_DISTRACTIONS = frozenset(
    {"dead_nodes", "extreme_scales", "extreme_values", "force_fp16", "least_alignment", "non_finite"}
)
#: How often an operator is spoiled, by family. Elementwise operators and reductions are many, but share their few
#: rules. Layers have rules for each kind of weights.
_FAMILY_WEIGHTS = {"unary": 0.08, "binary": 0.08, "reduction": 0.3, "convolution": 2.5, "matmul": 2.5}
#: The operators of each of these share their rules.
_ALIKE_FAMILIES = ("unary", "binary", "reduction")
#: A library that lacks a datatype refuses its cases whatever their flaw, so a tour favours the usual ones.
_TOURED_DATATYPES = {Datatype.fp32: 12, Datatype.qint8: 6, Datatype.fp16: 3, Datatype.quint8: 3}
#: A tour picks its cases from at least so many valid ones, each spoiled in so many ways.
_TOURED_CASES, _TOURED_FLAWS = 16, 10
_MODULI = {ParamKind.unsigned: 2**32, ParamKind.size: 2**64, ParamKind.unsigned_list: 2**64}


def invalid_cases(*, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Cases that are refused at build, or at one or more of their steps."""
    scope.running_cells()
    return strategy_of(partial(invalid_case, scope))


def invalid_case(scope: Scope, source: DecisionSource) -> Case:
    draw = Choices(source, dataclasses.replace(scope, avoid=scope.avoid | _DISTRACTIONS))
    return draw.first_fit(_try_invalid)


@lru_cache(maxsize=1)
def tour_of_rules(scope: Scope, seed: int, number: int) -> list[Case]:
    """A round of cases of one operator, which take the ways to break its own rules in turn. `number` picks which.

    Random flaws break a few rules most of the time, and a library may lack its check for any of the others.
    """
    groups: dict[tuple[str, bool], dict[tuple[str, Datatype], float]] = defaultdict(dict)
    for op, datatype in scope.running_cells():
        name = OPS[op].family if OPS[op].family in _ALIKE_FAMILIES else op
        has_more_rules = OPS[op].multiplies and datatype in QUANTIZED  # These get a tour of their own.
        groups[name, has_more_rules][op, datatype] = _TOURED_DATATYPES.get(datatype, 1)
    cells = list(groups.values())[number % len(groups)]
    draw = Choices(Seeded(seed), dataclasses.replace(scope, avoid=scope.avoid | _DISTRACTIONS))
    by_way: dict[tuple[Flaw, Rule | None], list[Case]] = defaultdict(list)
    for count in itertools.count(1):
        cell = draw.weighted(cells)
        kinds = weight_kinds(*cell)
        # Every other layer has the plainest weights, which all libraries take.
        plan = _small_plan(draw)._replace(weights=kinds[0] if kinds and count % 2 else None)
        valid = finish(lone_operator(draw, *cell, plan))
        for spoil in (draw.weighted(_FLAWS) for _ in range(_TOURED_FLAWS)):
            with suppress(Misfit):
                case, refusal = _spoiled(draw, valid, spoil)
                if refusal and refusal.node is not None:
                    by_way[spoil, refusal.rule].append(case)
        if count >= _TOURED_CASES and sum(map(len, by_way.values())) >= ROUND:
            break
    ways = draw.sample([draw.sample(cases, len(cases)) for cases in by_way.values()], len(by_way))
    return [case for cases in itertools.zip_longest(*ways) for case in cases if case][:ROUND]


def _try_invalid(draw: Choices) -> Case | None:
    valid = _valid_case(draw)

    def with_a_flaw() -> Case | None:
        spoil = draw.weighted(_FLAWS)
        try:
            return draw.source.group(partial(_worth_keeping, draw, valid, spoil), MOST_TRIES)
        except Misfit:
            return None

    return draw.source.group(with_a_flaw, MOST_TRIES)


def _spoiled(draw: Choices, valid: Case, spoil: Flaw) -> tuple[Case, Refusal | None]:
    """A copy of the case with a flaw, and its refusal. There is none if the case is still valid, or only too large."""
    case = dataclasses.replace(valid, subgraph=copy.copy(valid.subgraph))
    case.steps = [step.unrecorded() for step in valid.steps]
    spoil(draw, case, draw.choice(case.subgraph.nodes))
    refusal = _first_refusal(case)
    return case, None if refusal and refusal.status is Status.out_of_memory else refusal


def _worth_keeping(draw: Choices, valid: Case, spoil: Flaw) -> Case | None:
    case, refusal = _spoiled(draw, valid, spoil)
    if refusal is None:
        return None
    # Any backend must refuse what is not lenient, so that tests more. So does an operator's own rule: those about
    # values and the graph can be broken in every case.
    kept = (0.5 if refusal.lenient else 1) * (0.3 if refusal.node is None else 1)
    return None if draw.chance(1 - kept) else case


def _small_plan(draw: Choices) -> Plan:
    plan = draw_plan(draw, large=0)
    return plan._replace(size=min(plan.size, 80), most_steps=2, threads=1)


def _valid_case(draw: Choices) -> Case:
    plan = _small_plan(draw)
    if draw.chance(0.1):
        return finish(grown_graph(draw, plan, 4))
    op, datatype = draw.weighted(_cell_weights(draw.scope.cells))
    return finish(lone_operator(draw, op, datatype, plan))


@lru_cache(maxsize=1)
def _cell_weights(cells: frozenset[tuple[str, Datatype]] | None) -> dict[tuple[str, Datatype], float]:
    """Weighs each cell. The result is cached, as there are hundreds, and they are the same for a whole batch."""
    return {cell: _FAMILY_WEIGHTS.get(OPS[cell[0]].family, 1) for cell in Scope(cells).running_cells()}


def _first_refusal(case: Case) -> Refusal | None:
    try:
        validate(case.subgraph)
        for step in case.steps:
            infer_shapes(case.subgraph, step.shapes)
    except Refusal as refusal:
        return refusal
    return None


def _step_shape(draw: Choices, case: Case, node: Node) -> None:
    step = spoiled_step(draw, case, draw.choice(case.steps), lenient=True)
    if step is None:
        raise Misfit
    case.steps.insert(draw.between(0, len(case.steps)), step)
    if draw.chance(0.3):
        for value in case.subgraph.inputs:
            value.shape = case.steps[0].shapes[value.name]


def _rank_above_limit(draw: Choices, case: Case, node: Node) -> None:
    need(case.subgraph.inputs)
    value, step = draw.choice(case.subgraph.inputs), draw.choice(case.steps)
    array = step.inputs[value.name]
    shape = (2, *(1,) * (MAX_RANK - array.ndim + draw.pick(0, 0, 1)), *array.shape)
    step.inputs[value.name] = np.resize(array, shape)
    if draw.chance(0.3):
        value.shape = shape


def _parameter(draw: Choices, case: Case, node: Node) -> None:
    need(OPS[node.op].params)
    param = draw.choice(OPS[node.op].params)
    given = node.params[param.name]
    need(given is not None or not param.is_list)
    signed = param.kind in (ParamKind.signed, ParamKind.signed_list)
    longest = max((size for step in case.steps for shape in step.shapes.values() for size in shape), default=1)

    def other(number: int) -> int:
        options = (0, 0, 1, number + 1, number + 2, max(number - 1, 0), number // 2, 6, 7, 2 * longest + number + 4)
        return draw.between(-8, 7) if signed and draw.chance(0.6) else draw.choice(options)

    if param.kind is ParamKind.real:
        node.params[param.name] = draw.pick(math.nan, math.inf, -math.inf, 0.0, -1.0, 1000.0)
    elif not param.is_list:
        node.params[param.name] = other(given)
    elif given and draw.chance(0.65):
        place = draw.between(0, len(given) - 1)
        entry = draw.choice(given) if draw.chance(0.2) else other(given[place])
        node.params[param.name] = (*given[:place], entry, *given[place + 1 :])
    else:
        length = draw.pick(0, max(len(given) - 1, 0), len(given) + 1, MAX_RANK + 1)
        for name in (param.name for param in OPS[node.op].params if isinstance(node.params[param.name], tuple)):
            filler = range(len(given), length) if name in ("perm", "new_axes") else [1] * length
            node.params[name] = (*node.params[name], *filler)[:length]


def _wrapping_sum(draw: Choices, case: Case, node: Node) -> None:
    """Two parameters whose sum is small only because it wraps around, which gets them past a careless range check."""
    places: list[tuple[Param, int]] = []
    for param in OPS[node.op].params:
        if param.kind in _MODULI:
            places += [(param, index) for index in range(len(node.params[param.name]) if param.is_list else 1)]
    need(len(places) > 1)
    excess = round(draw.log_uniform(2, 200))
    for (param, index), number in zip(draw.sample(places, 2), (excess + draw.between(0, 2), -excess), strict=True):
        stored = number % _MODULI[param.kind]
        node.params[param.name] = replaced(node.params[param.name], index, stored) if param.is_list else stored


def _geometry(draw: Choices, case: Case, node: Node) -> None:
    """Paddings that crop away the whole output, or a window that the input cannot fill."""
    side = draw.pick(("top", "bottom", "height"), ("left", "right", "width"))
    need(f"padding_{side[0]}" in node.params or f"input_padding_{side[0]}" in node.params)
    try:
        shapes = infer_shapes(case.subgraph, draw.choice(case.steps).shapes)
    except Refusal:
        raise Misfit from None
    size = shapes[node.outputs[0]][1 if "top" in side else 2]
    if f"padding_{side[0]}" in node.params:
        node.params[f"padding_{draw.choice(side[:2])}"] += size + draw.pick(0, 0, 0, 1)
        return
    node.flags -= {"tensorflow_same_padding"}
    node.params |= {f"input_padding_{end}": 0 for end in side[:2]}
    name = f"pooling_{side[2]}" if f"pooling_{side[2]}" in node.params else f"dilation_{side[2]}"
    node.params[name] += draw.pick(0, shapes[node.inputs[0]][1 if "top" in side else 2])


def _refill(draw: Choices, case: Case, value: Value) -> None:
    encoding = Encoding.of(value)
    domain, draw = Domain(0, 3), draw.details()
    if value.is_static:
        value.data = fill(draw, encoding, value.shape or (), domain)
    for step in case.steps if value.is_input else ():
        step.inputs[value.name] = fill(draw, encoding, step.shapes.get(value.name, value.shape or ()), domain)


def _datatype(draw: Choices, case: Case, node: Node) -> None:
    value = draw.pick(node.outputs[-1], draw.choice(node.inputs + node.outputs))
    datatype = draw.choice(
        [other for other in (*CELL_DATATYPES, Datatype.fp32, Datatype.fp16) if other is not value.datatype]
    )
    value.datatype, value.scales, value.zero_point, value.channel_dim, value.block_size = datatype, None, 0, 0, 0
    value.zero_points, value.pack_to_fp16 = None, False
    value.scale = 0.125 if datatype in QUANTIZED else None
    _refill(draw, case, value)


def _quantization(draw: Choices, case: Case, node: Node) -> None:
    quantized = [
        value for value in node.inputs + node.outputs if value.datatype.has_scale or value.datatype is Datatype.qdint8
    ]
    need(quantized)
    value = draw.choice(quantized)
    bad_scale = draw.pick(0.0, -1.0, math.nan, math.inf, 2.0**-130)
    if value.datatype is Datatype.qdint8:
        value.num_nonbatch_dims = draw.between(0, MAX_RANK + 1)
    elif draw.chance(0.5):
        value.zero_point += draw.pick(1, 3, -3, 256, -256)
    elif value.scale:
        value.scale = draw.pick(bad_scale, 2 * value.scale)
    elif value.datatype is Datatype.qbint4 and draw.chance(0.5):
        value.block_size = draw.pick(0, value.block_size + 1, 3 * value.block_size)
    elif value.scales is not None and value.shape and draw.chance(0.4):
        value.channel_dim = draw.between(0, len(value.shape))
        value.scales = np.resize(value.scales, (*value.shape, value.scales.size)[value.channel_dim])
    elif value.scales is not None:
        value.scales = value.scales.copy()
        value.scales[draw.between(0, value.scales.size - 1)] = bad_scale


def _weights_zero_point(draw: Choices, case: Case, node: Node) -> None:
    """Shifts the zero point of a filter or a bias. Unlike other values, most of those allow only one or two."""
    weights = [value for value in node.inputs[1:] if value.datatype.has_scale]
    need(weights and OPS[node.op].multiplies)
    draw.choice(weights).zero_point += draw.pick(1, 3, -3, 20)


def _flag(draw: Choices, case: Case, node: Node) -> None:
    own = OPS[node.op].flags
    node.flags |= {draw.choice(own if own and draw.chance(0.7) else NODE_FLAGS)}


def _static_operand(draw: Choices, case: Case, node: Node) -> None:
    """Weights of the wrong shape, or that are not static where they must be."""
    statics = [
        value
        for value in node.inputs
        if value.is_static and not (value.datatype.has_many_scales or value.datatype.is_packed)
    ]
    need(statics)
    value = draw.choice(statics)
    if draw.chance(0.5):
        value.role, value.data = Role.input, None
    else:
        value.shape = spoiled_shape(draw, value.shape or ())
    _refill(draw, case, value)


def _dataflow(draw: Choices, case: Case, node: Node) -> None:
    subgraph = case.subgraph
    flaw = draw.pick("unwritten output", "unwritten operand", "written twice", "backwards", "operand count")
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


_FLAWS: dict[Flaw, float] = {
    _step_shape: 6,
    _rank_above_limit: 0.6,
    _parameter: 7,
    _wrapping_sum: 1.5,
    _geometry: 4,
    _datatype: 2.5,
    _quantization: 4,
    _weights_zero_point: 6,
    _flag: 1,
    _static_operand: 3,
    _dataflow: 0.6,
}
