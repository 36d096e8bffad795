"""Calling a finished case's graph as real callers do: with other entry points, and on runtimes that share things."""

from dataclasses import replace

import numpy as np

from ..core import Node, Refusal, Role, Value
from ..graph import CacheKind, Case, CaseRuntime, FirstCall, Step, Subgraph, validate
from ..graph.entry_points import older_definitions
from ..ops import OPS
from . import tflite
from .choices import Choices

#: A case with more elements keeps its one runtime, since each further one costs as much again.
_MOST_ELEMENTS = 20_000
_CREATORS = {
    "xnn_create_runtime_v4": 8,
    "xnn_create_runtime_v2": 2,
    "xnn_create_runtime_v3": 2,
    "xnn_create_runtime": 1,
    "xnn_create_runtime_with_threadpool": 3,
}
_CACHES = {CacheKind.soft: 4, CacheKind.hard: 2, CacheKind.provider: 5}


def vary_calls(draw: Choices, case: Case, *, several: float, room: int = 4, consistent: bool | None = None) -> None:
    """Varies a case's entry points, runtimes and weights cache, in place. Up to `room` nodes may be added.

    `several` is the chance of several runtimes, unless the graph has layers. `consistent` says whether to ask for
    consistent arithmetic, and None leaves that to chance.
    """
    layers = [node for node in case.subgraph.nodes if _has_static_weights(node)]
    chance = 0.3 if layers else several
    is_varied, has_several = draw.feature("entry_points", 0.75), draw.feature("several_runtimes", chance)
    has_cache, draw = draw.feature("weights_caches", 0.3 * bool(layers)), draw.details()
    if has_several and _element_count(case) <= _MOST_ELEMENTS:
        if not draw.scope.is_tflite:
            _add_runtimes(draw, case, room * bool(layers))
        elif layers and len(case.subgraph.nodes) <= room:  # Only the layers of one model share a cache file.
            _add_twin(draw, case, list(case.subgraph.nodes), "_1")
        has_cache = bool(layers) and draw.feature("weights_caches", 0.9)
    if has_cache:
        case.weights_cache = draw.weighted(_CACHES)
    if draw.scope.is_tflite:
        tflite.vary_options(draw, case)
        return
    if is_varied:
        case.entry_points = _entry_points(draw, case)
        flags = draw.some(dont_spin_workers=0.15, transient_indirection_buffer=0.15)
        case.flags = case.flags.union(flags)
    if draw.feature("entry_points", 0.06 if consistent is None else consistent):
        case.flags |= {"slow_consistent_arithmetic"}


def _has_static_weights(node: Node) -> bool:
    return OPS[node.op].multiplies and len(node.inputs) > 1 and node.inputs[1].is_static


def _element_count(case: Case) -> int:
    statics = sum(value.data.size for value in case.subgraph.values.values() if value.data is not None)
    return statics + sum(array.size for step in case.steps for array in step.inputs.values())


def _entry_points(draw: Choices, case: Case) -> frozenset[str]:
    names = {name for name in older_definitions(case.subgraph) if draw.chance(0.4)}
    names |= {draw.weighted(_CREATORS), *draw.some(xnn_setup_runtime=0.08)} - {"xnn_create_runtime_v2"}
    if "xnn_create_runtime_with_threadpool" in names:
        names.update(draw.some(xnn_update_runtime_with_threadpool=0.4))
    if case.weights_cache:
        names.update(draw.some(xnn_create_weights_cache_with_size=0.4, xnn_check_fingerprint=0.2))
    return frozenset(names)


def _add_runtimes(draw: Choices, case: Case, room: int) -> None:
    graph = case.subgraph
    whole = frozenset(value.name for node in graph.nodes for value in node.outputs)
    nodes, outputs, parts = list(graph.nodes), [value.name for value in graph.outputs], [whole]
    for number in range(1, draw.weighted({2: 7, 3: 3})):
        fits = len(graph.nodes) <= room
        kind = draw.weighted({"same": 3, "twin": 7 * fits, "piece": 3 * (len(outputs) > 1)})
        if kind == "twin":
            parts.append(_add_twin(draw, case, nodes, f"_{number}"))
        else:
            parts.append(frozenset([draw.choice(outputs)]) if kind == "piece" else whole)
    if len(graph.nodes) == len(nodes):
        parts = [frozenset() if part == whole else part for part in parts]
    parts = draw.sample(parts, len(parts))
    case.runtimes = tuple(
        CaseRuntime(part, made_late=number > 0 and draw.chance(0.3), deleted_early=draw.chance(0.4))
        for number, part in enumerate(parts)
    )
    case.shared_workspace = draw.chance(0.7)
    case.shared_subgraph = len(set(parts)) < len(parts) and draw.chance(0.15)
    case.reshapes_first = draw.chance(0.35)
    case.steps = _dealt(draw, case.steps, len(parts))


def _add_twin(draw: Choices, case: Case, nodes: list[Node], suffix: str) -> frozenset[str]:
    """Adds a copy of the nodes that has the same inputs, and layers that a careless cache would take for the same."""
    graph = case.subgraph
    twins: dict[Value, Value] = {}
    for value in dict.fromkeys(value for node in nodes for value in node.inputs + node.outputs):
        if value.role not in (Role.input, Role.static):
            twins[value] = graph.values[value.name + suffix] = replace(value, name=value.name + suffix)
            for step in case.steps if value.is_input else ():
                step.inputs[value.name + suffix] = step.inputs[value.name]
    for node in nodes:
        inputs, outputs = (tuple(twins.get(value, value) for value in side) for side in (node.inputs, node.outputs))
        graph.nodes.append(replace(node, inputs=inputs, outputs=outputs, params=dict(node.params)))
    for place, twin in enumerate(graph.nodes[-len(nodes) :]):
        if _has_static_weights(twin):
            _alter_layer(draw, graph, twin, f"{suffix}_{place}")
    return frozenset(value.name for value in twins.values())


def _alter_layer(draw: Choices, graph: Subgraph, layer: Node, suffix: str) -> None:
    has_bias, before = len(layer.inputs) > 2 and layer.inputs[2].is_static, layer.inputs
    result, scale = layer.outputs[0], layer.outputs[0].scale
    is_last = result.role is Role.output and not any(result in node.inputs for node in graph.nodes)
    changes = {"nothing": 1, "other filter": 3, "other bias": 4 * has_bias, "no bias": 3 * has_bias}
    change = draw.weighted(changes | {"other scale": 2 * bool(scale and is_last)})
    if change in ("no bias", "other scale"):
        if scale and change == "other scale":  # Packed weights may hold the multiplier that requantizes.
            result.scale = 2 * scale
        else:
            layer.inputs = before[:2]
        try:
            validate(graph)
        except Refusal:
            layer.inputs, result.scale = before, scale
    elif change != "nothing":
        slot = 1 if change == "other filter" else 2
        old = before[slot]
        assert old.data is not None
        # The same numbers in other places, so that the results keep their range.
        new = graph.values[old.name + suffix] = replace(old, name=old.name + suffix, data=np.roll(old.data, 1))
        layer.inputs = (*before[:slot], new, *before[slot + 1 :])


def _dealt(draw: Choices, steps: list[Step], count: int) -> list[Step]:
    """Gives every runtime a step, and then returns to one whose memory another may have moved or overwritten."""
    steps = steps[:4] + [draw.choice(steps) for _ in range(count - len(steps))]
    if draw.chance(0.7):  # So that the workspace grows under the runtimes that have run.
        steps.sort(key=lambda step: sum(array.size for array in step.inputs.values()))
    owners = [*draw.sample(range(count), count), *(draw.between(0, count - 1) for _ in steps[count:])]
    dealt = [replace(step.unrecorded(), runtime=owner) for step, owner in zip(steps, owners, strict=True)]
    latest = {step.runtime: step for step in dealt}
    again = latest[next(owner for owner in owners if owner != owners[-1])]
    first_call = draw.weighted({FirstCall.invoke: 6, FirstCall.setup: 2, FirstCall.reshape: 2})
    return [
        *dealt,
        replace(again.unrecorded(), first_call=first_call if draw.allows("skipped_calls") else FirstCall.reshape),
    ]
