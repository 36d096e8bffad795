"""What a case exercises, so that a report can show what the generators really reached."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..core import Node, Refusal, Role, Shape, Value
from ..graph import Case, FirstCall, Step, infer_shapes, live_nodes, validate
from ..graph.timetable import is_late, shares_workspace
from ..ops import OPS, bounds_of

#: The refusal of a case's graph, or else each step's shapes or refusal.
Plans = Refusal | Sequence[dict[Value, Shape] | Refusal]


def traits(case: Case, plans: Plans | None = None) -> set[str]:
    """Lists what a case exercises, each as `group: label`.

    The group `pair` has `a > b` where a node `b` reads what a node `a` wrote. A caller that has the `plans` saves their
    being worked out again.
    """
    return {*_graph_traits(case), *_step_traits(case, plans or _plans(case))}


def _plans(case: Case) -> Plans:
    try:
        validate(case.subgraph)
    except Refusal as refusal:
        return refusal
    plans: list[dict[Value, Shape] | Refusal] = []
    for step in case.steps:
        try:
            plans.append(infer_shapes(case.part(step.runtime), step.shapes))
        except Refusal as refusal:
            plans.append(refusal)
    return plans


def _graph_traits(case: Case) -> Iterator[str]:
    subgraph = case.subgraph
    yield f"nodes: {len(subgraph.nodes)}"
    yield f"threads: {case.threads}"
    yield from (f"runtime flag: {flag}" for flag in case.flags)
    yield f"runtimes: {len(case.runtimes)}"
    if case.weights_cache:
        yield f"sharing: weights cache, {case.weights_cache}"
    ways = {
        "workspace": shares_workspace(case),
        "subgraph": case.shared_subgraph,
        "all reshapes first": case.reshapes_first,
        "runtime made late": any(is_late(case, number) for number in range(len(case.runtimes))),
        "runtime deleted early": any(runtime.deleted_early for runtime in case.runtimes),
    }
    yield from (f"sharing: {way}" for way, present in ways.items() if present)
    if case.least_aligned:
        yield "buffers: least aligned"
    if len(live_nodes(subgraph)) < len(subgraph.nodes):
        yield "structure: dead node"
    if len(subgraph.outputs) > 1:
        yield "structure: several outputs"
    writers: dict[Value, str] = {}
    for node in subgraph.nodes:
        yield from _node_traits(node)
        yield from (f"pair: {writers[value]} > {node.op}" for value in node.inputs if value in writers)
        writers.update(dict.fromkeys(node.outputs, node.op))


def _node_traits(node: Node) -> Iterator[str]:
    yield from (f"flag: {flag}" for flag in node.flags)
    roles = {value.role for value in node.inputs}
    structures = {
        "repeated operand": len(set(node.inputs)) < len(node.inputs),
        "output read by a node": Role.output in roles,
        "persistent value": Role.persistent in roles,
        "input-output value": Role.input_output in roles,
        "constant packed to fp16": any(value.pack_to_fp16 for value in node.inputs),
        "static operands only": roles == {Role.static},
        "bounded result": bounds_of(node) != (-math.inf, math.inf),
    }
    yield from (f"structure: {name}" for name, present in structures.items() if present)
    if OPS[node.op].multiplies and len(node.inputs) > 1 and node.outputs:
        source, weights = node.inputs[:2]
        kind = "" if weights.is_static else "dynamic "
        yield f"weights: {source.datatype} x {kind}{weights.datatype} to {node.outputs[0].datatype}"


def _step_traits(case: Case, plans: Plans) -> Iterator[str]:
    yield f"steps: {len(case.steps)}"
    if isinstance(plans, Refusal):
        yield f"refusal: {plans.status} at build"
        return
    history = [{value.name: value.shape or () for value in case.subgraph.inputs}]
    previous: dict[int, Step | None] = {}
    for step, plan in zip(case.steps, plans, strict=True):
        if (first_call := step.first_call_after(previous.get(step.runtime))) is not FirstCall.reshape:
            yield f"step: starts at {first_call}"
        previous[step.runtime] = step
        if isinstance(plan, Refusal):
            yield f"refusal: {plan.status} at a step"
            previous[step.runtime] = None
        history.append(step.shapes)
    for shape in {shape for shapes in history[1:] for shape in shapes.values()}:
        yield f"rank: {len(shape)}"
        yield from (f"empty dimension: axis {axis}" for axis, size in enumerate(shape) if not size)
        yield f"longest dimension: below {10 ** len(str(max(shape, default=1))):,}"
        yield f"elements: below {10 ** len(str(math.prod(shape))):,}"
    for entry, (before, after) in enumerate(pairwise(history)):
        if before == after:
            continue
        if after in history[:entry]:
            yield "reshape: back to an earlier shape"
        for name in before.keys() & after.keys():
            yield from _changes(before[name], after[name])


def _changes(before: Shape, after: Shape) -> Iterator[str]:
    if len(before) != len(after):
        yield "reshape: another rank"
    elif sum(old != new for old, new in zip(before, after, strict=True)) == 1:
        yield "reshape: one dimension"
    if math.prod(before) != math.prod(after):
        yield "reshape: growing" if math.prod(after) > math.prod(before) else "reshape: shrinking"
