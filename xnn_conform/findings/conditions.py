"""What a case has, beyond its operators and datatypes, that a fault may depend on.

A condition is a `Condition`, a runtime flag, an entry point, a node's flag or a parameter that is set.
Stored files hold these names.
"""

import math
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum, auto

import numpy as np

from ..core import Datatype, Node, Refusal, Role, Value
from ..graph import RUNTIME_FLAGS, CacheKind, Case, FirstCall, Step, infer_shapes, live_nodes, validate
from ..graph.entry_points import ENTRY_POINTS
from ..graph.timetable import is_late, may_find_cache_closed, reshaped_ahead, shares_workspace
from ..judge import Fault
from ..judge.caveats import HUGE
from ..ops import NODE_FLAGS, OPS
from ..ops.definition import OUTPUT_BOUNDS, Param
from ..shrinking.tensors import arrays_of


class Condition(StrEnum):
    # Only an experiment can tell these.
    fusion = auto()
    history = auto()
    threads = auto()
    # The case shows these.
    earlier_cases = auto()
    intermittent = auto()
    least_alignment = auto()
    repeated_setup = auto()
    repeated_invoke = auto()
    refused_step = auto()
    several_runtimes = auto()
    shared_workspace = auto()
    shared_subgraph = auto()
    reshapes_first = auto()
    weights_cache = auto()
    hard_finalization = auto()
    cache_provider = auto()
    late_runtime = auto()
    early_deletion = auto()
    dead_node = auto()
    persistent_value = auto()
    input_output_value = auto()
    pack_to_fp16 = auto()
    fp16_scales = auto()
    channel_zero_points = auto()
    repeated_operand = auto()
    dynamic_weights = auto()
    bias = auto()
    bounds = auto()
    empty_tensor = auto()
    extreme_scales = auto()
    huge_values = auto()
    non_finite_values = auto()


class Trait(StrEnum):
    """Facts about a failure that help to group it, and that are no part of its identity."""

    #: Several nodes read one intermediate value.
    fork = auto()
    #: It will not shrink below seven nodes, so it is about the length of a graph.
    many_nodes = auto()
    #: The backend died while the runtime was being made.
    in_create = auto()
    #: No output depends on any node.
    nothing_runs = auto()
    #: The failing runtime has weights to put into a cache that has been finalized.
    closed_cache = auto()
    #: The graph itself is invalid, and not only the shapes of a step.
    invalid_graph = auto()
    #: The last axis of each input keeps its declared size in every step.
    same_channels = auto()
    #: An input gets another rank than it was declared with.
    rank_changes = auto()
    #: The last axis of an input is odd in the last step.
    odd_channels = auto()
    #: An input of the last step is empty, although its first axis is not.
    empty_within_batch = auto()


_MANY_NODES = 7
NEEDS = (Condition.fusion, Condition.history, Condition.threads)

_SHORTCUTS = {FirstCall.setup: Condition.repeated_setup, FirstCall.invoke: Condition.repeated_invoke}
_SIDES = ("height", "width", "top", "right", "bottom", "left")
_EXTREME_SCALE_RATIO = 100


def _parameter_condition(param: Param) -> str:
    """One name for the parameters that differ only in their side: `padding` for `input_padding_top`."""
    if param in OUTPUT_BOUNDS:
        return Condition.bounds
    stem, _, side = param.name.removeprefix("input_").rpartition("_")
    return stem if side in _SIDES else param.name


def _optional_parameters(op: str) -> list[Param]:
    """A clamp's limits have defaults, but they are what it is for."""
    return [param for param in OPS[op].params if param.default is not None and op != "clamp"]


CONDITION_NAMES = frozenset(
    {
        *Condition,
        *RUNTIME_FLAGS,
        *ENTRY_POINTS,
        *NODE_FLAGS,
        *(_parameter_condition(param) for op in OPS for param in _optional_parameters(op)),
    }
)


def broken_rule(case: Case, step: int | None) -> Refusal | None:
    """Our refusal of the case's graph, or else of that step."""
    try:
        for number in range(len(case.runtimes)):
            validate(case.part(number))
        if step is not None:
            infer_shapes(case.part_at(step), case.steps[step].shapes)
    except Refusal as refusal:
        return refusal
    return None


def cell_of(case: Case) -> tuple[str, Datatype] | None:
    """Gives the operator and the datatype of a case's node, if it has only one."""
    nodes = case.subgraph.nodes
    if len(nodes) != 1 or case.earlier or not nodes[0].inputs:
        return None
    return nodes[0].op, nodes[0].inputs[0].datatype


def largest_tensor(case: Case) -> int:
    """How many elements the largest tensor has, of those that are given or computed."""
    sizes = [array.size for _, _, array in arrays_of(case)]
    for index, step in enumerate(case.steps):
        if not broken_rule(case, index):
            sizes += map(math.prod, infer_shapes(case.part_at(index), step.shapes).values())
    return max(sizes, default=0)


def traits_of(case: Case, fault: Fault) -> tuple[Trait, ...]:
    nodes, values = case.subgraph.nodes, case.subgraph.values
    steps = [
        [(values[name].shape or (), got) for name, got in step.shapes.items() if name in values] for step in case.steps
    ]
    readers = Counter(value for node in nodes for value in set(node.inputs))
    present = {
        Trait.fork: any(count > 1 and value.role is Role.internal for value, count in readers.items()),
        Trait.many_nodes: len(nodes) >= _MANY_NODES,
        Trait.in_create: fault.incident is not None and fault.incident.call == "create",
        Trait.nothing_runs: len(nodes) > 1 and not live_nodes(case.subgraph),
        Trait.closed_cache: fault.step is not None and may_find_cache_closed(case, case.steps[fault.step].runtime),
        Trait.same_channels: all(declared[-1:] == got[-1:] for step in steps for declared, got in step),
        Trait.rank_changes: any(len(declared) != len(got) for step in steps for declared, got in step),
        Trait.odd_channels: any(got[-1] % 2 for step in steps[-1:] for _, got in step if got),
        Trait.empty_within_batch: any(0 in got and got[0] for step in steps[-1:] for _, got in step),
        Trait.invalid_graph: fault.rule is not None and broken_rule(case, None) is not None,
    }
    return tuple(trait for trait, holds in present.items() if holds)


def conditions_of(case: Case) -> set[str]:
    """All that the case has. The smaller it is, the more of them its fault needs."""
    conditions = {*case.flags, *_graph_conditions(case), *_step_conditions(case), *_number_conditions(case)}
    conditions.update(case.entry_points, _sharing_conditions(case))
    for node in case.subgraph.nodes:
        conditions.update(_node_conditions(node))
    return conditions | running_conditions_of(case)


def running_conditions_of(case: Case) -> set[str]:
    """What it takes to run the case so that it fails."""
    present = {
        Condition.earlier_cases: bool(case.earlier),
        Condition.intermittent: case.attempts > 1,
        Condition.least_alignment: case.least_aligned,
    }
    return {condition for condition, holds in present.items() if holds}


def _sharing_conditions(case: Case) -> set[str]:
    present = {
        Condition.several_runtimes: len(case.runtimes) > 1,
        Condition.shared_workspace: shares_workspace(case),
        Condition.shared_subgraph: case.shared_subgraph,
        Condition.reshapes_first: len(reshaped_ahead(case)) > 1,
        Condition.weights_cache: case.weights_cache is not None,
        Condition.hard_finalization: case.weights_cache == CacheKind.hard,
        Condition.cache_provider: case.weights_cache == CacheKind.provider,
        Condition.late_runtime: any(is_late(case, number) for number in range(len(case.runtimes))),
        Condition.early_deletion: any(runtime.deleted_early for runtime in case.runtimes),
    }
    return {condition for condition, holds in present.items() if holds}


def _graph_conditions(case: Case) -> Iterator[str]:
    subgraph = case.subgraph
    if len(live_nodes(subgraph)) < len(subgraph.nodes):
        yield Condition.dead_node
    if any(value.role is Role.persistent for value in subgraph.values.values()):
        yield Condition.persistent_value
    for value in subgraph.values.values():
        yield from _value_conditions(value)


def _node_conditions(node: Node) -> Iterator[str]:
    yield from node.flags
    if len(set(node.inputs)) < len(node.inputs):
        yield Condition.repeated_operand
    operands = dict(zip(OPS[node.op].inputs, node.inputs, strict=False))
    if "bias" in operands:
        yield Condition.bias
    if any(name in operands and not operands[name].is_static for name in ("filter", "bias")):
        yield Condition.dynamic_weights
    for param in _optional_parameters(node.op):
        if node.params[param.name] != param.default:
            yield _parameter_condition(param)


def _step_conditions(case: Case) -> Iterator[str]:
    previous: dict[int, Step | None] = {}
    for index, step in enumerate(case.steps):
        if broken_rule(case, index):
            yield Condition.refused_step
            previous[step.runtime] = None
            continue
        if any(0 in shape for shape in infer_shapes(case.part_at(index), step.shapes).values()):
            yield Condition.empty_tensor
        if shortcut := _SHORTCUTS.get(step.first_call_after(previous.get(step.runtime))):
            yield shortcut
        previous[step.runtime] = step


def _value_conditions(value: Value) -> Iterator[str]:
    if value.role is Role.input_output:
        yield Condition.input_output_value
    if value.pack_to_fp16:
        yield Condition.pack_to_fp16
    if value.scale_datatype is Datatype.fp16:
        yield Condition.fp16_scales
    if value.zero_points is not None:
        yield Condition.channel_zero_points


def _number_conditions(case: Case) -> Iterator[str]:
    scales = [value.scale for value in case.subgraph.values.values() if value.scale]
    if scales and max(scales) > _EXTREME_SCALE_RATIO * min(scales):
        yield Condition.extreme_scales
    for _, _, array in arrays_of(case):
        magnitudes = np.abs(array.astype(np.float64))
        finite = np.isfinite(magnitudes)
        if not finite.all():
            yield Condition.non_finite_values
        if (magnitudes[finite] >= HUGE).any():
            yield Condition.huge_values
