"""Candidates with fewer earlier cases, runtimes, steps, nodes, settings and unusual values."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..core import Datatype, Role
from ..graph import CacheKind, Case, CaseRuntime, FirstCall
from ..graph.cutting import nodes_behind, subgraph_of
from ..judge import Fault
from ..ops import OPS, make_node
from .edits import (
    Edit,
    Pass,
    add_value,
    as_floats,
    can_expose,
    change,
    set_fields,
    step_alone,
    unshared,
    used_values,
    with_nodes,
)


def fewer_earlier_cases(case: Case, fault: Fault) -> Iterator[Edit]:
    earlier = case.earlier
    size = len(earlier) // 2
    while size:
        for start in range(0, len(earlier), size):
            yield partial(replace, case, earlier=earlier[:start] + earlier[start + size :])
        size //= 2
    if len(earlier) == 1:
        # If the case that does the damage also suffers from it, no innocent one need be shown.
        yield partial(replace, earlier[0], earlier=earlier, attempts=case.attempts)


def in_earlier_cases(candidates: Pass) -> Pass:
    """The pass that applies `candidates` to each earlier case."""

    def lifted(case: Case, fault: Fault) -> Iterator[Edit]:
        unplaced = replace(fault, step=None, output=None)  # Its step and output are those of the last case.
        for index, earlier in enumerate(case.earlier):
            for edit in candidates(earlier, unplaced):
                yield partial(_with_earlier, case, index, edit)

    return lifted


def _with_earlier(case: Case, index: int, edit: Edit) -> Case | None:
    edited = edit()
    return edited and replace(case, earlier=(*case.earlier[:index], edited, *case.earlier[index + 1 :]))


def fewer_runtimes(case: Case, fault: Fault) -> Iterator[Edit]:
    numbers = range(len(case.runtimes))
    if case.runtimes == (CaseRuntime(),):
        return
    for number in numbers if fault.step is None else [case.steps[fault.step].runtime]:
        yield change(case, _keep_runtimes, [number])
    if len(numbers) > 1:
        yield partial(replace, case, runtimes=(CaseRuntime(),), steps=[replace(step, runtime=0) for step in case.steps])
    for number in numbers if len(numbers) > 2 else ():
        yield change(case, _keep_runtimes, [other for other in numbers if other != number])


def _keep_runtimes(case: Case, numbers: Sequence[int]) -> None:
    kept = {node for number in numbers for node in case.part(number).nodes}
    case.subgraph.nodes = [node for node in case.subgraph.nodes if node in kept]
    case.steps = [replace(one, runtime=numbers.index(one.runtime)) for one in case.steps if one.runtime in numbers]
    case.runtimes = tuple(case.runtimes[number] for number in numbers) if len(numbers) > 1 else (CaseRuntime(),)


def less_sharing(case: Case, fault: Fault) -> Iterator[Edit]:
    yield partial(unshared, case)
    for cache in (None, CacheKind.soft) if case.weights_cache else ():
        yield partial(replace, case, weights_cache=cache)
    yield from _turned_off(case, "shared_workspace", "shared_subgraph", "reshapes_first")
    for function in sorted(case.entry_points):
        yield partial(replace, case, entry_points=case.entry_points - {function})
    for number, runtime in enumerate(case.runtimes):
        for plainer in _turned_off(runtime, "made_late", "deleted_early"):
            yield partial(replace, case, runtimes=(*case.runtimes[:number], plainer(), *case.runtimes[number + 1 :]))


def _turned_off(settings: Any, *names: str) -> Iterator[Callable[[], Any]]:
    return (partial(replace, settings, **{name: False}) for name in names if getattr(settings, name))


def fewer_steps(case: Case, fault: Fault) -> Iterator[Edit]:
    steps, last = case.steps, fault.step
    if len(steps) > 1:
        yield partial(step_alone, case, last or 0)
        if last is not None and last + 1 < len(steps):
            yield partial(replace, case, steps=steps[: last + 1])
        for index in range(len(steps)):
            yield partial(replace, case, steps=steps[:index] + steps[index + 1 :])


def fewer_nodes(case: Case, fault: Fault) -> Iterator[Edit]:
    count = len(case.subgraph.nodes)
    if count == 1:
        return
    cone = _cone(case, fault.output)
    if 0 < len(cone) < count:
        yield partial(with_nodes, case, cone)
    size = count // 2
    while size > 2:
        for start in range(0, count, size):
            yield partial(with_nodes, case, {*range(start), *range(start + size, count)})
        size //= 2
    for index in reversed(range(count)):
        yield partial(with_nodes, case, {index})
    for index in reversed(range(count)):
        yield partial(with_nodes, case, set(range(count)) - {index})
    for index, node in enumerate(case.subgraph.nodes):
        if len(node.outputs) == 1 and node.inputs:
            yield change(case, _bypass, index)
        if any(value.role is Role.internal for value in node.inputs):
            yield partial(with_nodes, case, set(range(count)) - {index}, expose=False)


def one_node_of(suspects: Collection[str]) -> Pass:
    """Makes the pass that tries each node of these operators alone. It is a short cut for those seen to fail alone."""

    def candidates(case: Case, fault: Fault) -> Iterator[Edit]:
        nodes = case.subgraph.nodes
        for index in sorted(_cone(case, fault.output)) if suspects and len(nodes) > 1 else ():
            if nodes[index].op in suspects:
                yield partial(with_nodes, case, {index})

    return candidates


def plainer_readers(case: Case, fault: Fault) -> Iterator[Edit]:
    """Tries `negate` in place of each last node, which is often there only to read a value that has gone wrong."""
    nodes = case.subgraph.nodes
    read = {value for node in nodes for value in node.inputs}
    for index, node in enumerate(nodes):
        if OPS[node.op].family != "unary" and read.isdisjoint(node.outputs):
            for name in dict.fromkeys(value.name for value in node.inputs if can_expose(value)):
                yield change(case, _negate_instead, index, name)


def _negate_instead(case: Case, index: int, name: str) -> None:
    subgraph = case.subgraph
    source, old = subgraph.values[name], subgraph.nodes[index].outputs[0]
    result = subgraph.values[old.name] = replace(source, name=old.name, role=Role.output, shape=None)
    subgraph.nodes[index] = make_node("negate", (source,), (result,))


def _cone(case: Case, output: str | None) -> set[int]:
    """Finds the nodes that one output depends on, or that any output does if none is named."""
    values = case.subgraph.values.values()
    ends = (value for value in values if value.is_state or (value.is_output and output in (None, value.name)))
    behind = set(nodes_behind(case.subgraph.nodes, ends))
    return {index for index, node in enumerate(case.subgraph.nodes) if node in behind}


def _bypass(case: Case, index: int) -> None:
    """Removes a node, and joins what was on either side of it."""
    node = case.subgraph.nodes.pop(index)
    source, result = node.inputs[0], node.outputs[0]
    old, new = (source, result) if result.role is Role.output and source.role is Role.internal else (result, source)
    for other in case.subgraph.nodes:
        other.inputs = tuple(new if value is old else value for value in other.inputs)
        other.outputs = tuple(new if value is old else value for value in other.outputs)


def on_one_thread(case: Case, fault: Fault) -> Iterator[Edit]:
    if case.threads > 1:
        yield partial(replace, case, threads=1)


def fewer_settings(case: Case, fault: Fault) -> Iterator[Edit]:
    yield from on_one_thread(case, fault)
    yield from _turned_off(case, "least_aligned")
    for step in case.steps:
        if step.first_call is not FirstCall.reshape:
            yield set_fields(case, [step], first_call=FirstCall.reshape)
    for flag in sorted(case.flags):
        yield partial(replace, case, flags=case.flags - {flag})
    if "force_fp16_inference" in case.flags:
        unforced = replace(case, flags=case.flags - {"force_fp16_inference"})
        yield partial(as_floats, unforced, Datatype.fp16, only=Datatype.fp32)
    if len(used_values(case)) < len(case.subgraph.values):
        yield change(case, _drop_unused_values)
    for index, node in enumerate(case.subgraph.nodes):
        op = OPS[node.op]
        for flag in sorted(node.flags):
            yield set_fields(case, [node], flags=node.flags - {flag})
        if len(node.inputs) > len(op.inputs) - op.optional_inputs:
            yield change(case, _drop_last_input, index)
        for param in op.params:
            given = node.params[param.name]
            plainer: list[object] = [param.default] * (param.default is not None or param.optional)
            if param.name.endswith("_paddings") and given:
                plainer.append((0,) * len(given))
            elif isinstance(given, int | float) and given not in (0, param.default):
                plainer.append(type(given)(1))
            yield from (
                set_fields(case, [node], params=node.params | {param.name: one}) for one in plainer if one != given
            )


def _drop_unused_values(case: Case) -> None:
    case.subgraph = subgraph_of(case.subgraph.nodes, case.subgraph.values.values())


def _drop_last_input(case: Case, index: int) -> None:
    node = case.subgraph.nodes[index]
    node.inputs = node.inputs[:-1]


def plainer_values(case: Case, fault: Fault) -> Iterator[Edit]:
    """Makes each value the most ordinary kind that it can be."""
    values = case.subgraph.values
    read = {value for node in case.subgraph.nodes for value in node.inputs}
    if case.steps and any(value.shape != case.steps[0].shapes[value.name] for value in case.subgraph.inputs):
        yield change(case, _declare_first_step)
    if declared := [
        one for one in values.values() if one.role in (Role.internal, Role.output) and one.shape is not None
    ]:
        yield set_fields(case, declared, shape=None)
    for name, value in values.items():
        if value.role is Role.input_output:
            yield change(case, _write_elsewhere, name)
        elif value.role is Role.persistent or (value.role is Role.output if value in read else can_expose(value)):
            yield set_fields(case, [value], role=Role.internal if value in read else Role.output)
        if value.role is Role.persistent:
            yield change(case, _feed, name)
    for index, node in enumerate(case.subgraph.nodes):
        if node.inputs[-1] in node.inputs[:-1] and node.inputs[-1].role is Role.input:
            yield change(case, _duplicate_last_input, index)


def _declare_first_step(case: Case) -> None:
    for value in case.subgraph.inputs:
        value.shape = case.steps[0].shapes[value.name]


def _feed(case: Case, name: str) -> None:
    """Turns a persistent value into an input of zeros."""
    value = case.subgraph.values[name]
    value.role = Role.input
    for step in case.steps:
        step.inputs[name] = np.zeros(value.shape or (), value.datatype.storage)


def _write_elsewhere(case: Case, name: str) -> None:
    """Gives the first write of an input-output value an output of its own. Once all have one, it is an input."""
    state = case.subgraph.values[name]
    writers = [place for place, node in enumerate(case.subgraph.nodes) if state in node.outputs]
    if not writers:
        return
    fresh, first = add_value(case, state, role=Role.output, shape=None), case.subgraph.nodes[writers[0]]
    first.outputs = tuple(fresh if value is state else value for value in first.outputs)
    for node in case.subgraph.nodes[writers[0] + 1 : writers[1] + 1 if writers[1:] else None]:
        node.inputs = tuple(fresh if value is state else value for value in node.inputs)


def _duplicate_last_input(case: Case, index: int) -> None:
    node = case.subgraph.nodes[index]
    original, twin = node.inputs[-1], add_value(case, node.inputs[-1])
    node.inputs = (*node.inputs[:-1], twin)
    for step in case.steps:
        step.inputs[twin.name] = step.inputs[original.name]
