"""Candidates with fewer steps, nodes, values and settings."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..core import Datatype, Role
from ..graph import Case, FirstCall, live_nodes
from ..judge import Fault
from ..ops import OPS, make_node
from .edits import as_floats, can_expose, clone, delete_values, step_alone, used_values, with_nodes
from .passes import Edit, Pass, change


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
    """A short cut, for operators that have been seen to fail alone."""

    def candidates(case: Case, fault: Fault) -> Iterator[Edit]:
        nodes = case.subgraph.nodes
        for index in sorted(_cone(case, fault.output)) if suspects and len(nodes) > 1 else ():
            if nodes[index].op in suspects:
                yield partial(with_nodes, case, {index})

    return candidates


def plainer_readers(case: Case, fault: Fault) -> Iterator[Edit]:
    """A last node is often there only to read a value that has gone wrong, which any node can do."""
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
    """The nodes that one output depends on; that any does, if none is named."""
    subgraph = clone(case).subgraph
    for value in subgraph.outputs:
        if output not in (None, value.name) and not value.is_input:
            value.role = Role.internal
    live = set(live_nodes(subgraph))
    return {index for index, node in enumerate(subgraph.nodes) if node in live}


def _bypass(case: Case, index: int) -> None:
    """Removes a node, and joins what was on either side of it."""
    node = case.subgraph.nodes.pop(index)
    source, result = node.inputs[0], node.outputs[0]
    old, new = (source, result) if result.role is Role.output and source.role is Role.internal else (result, source)
    for other in case.subgraph.nodes:
        other.inputs = tuple(new if value is old else value for value in other.inputs)
        other.outputs = tuple(new if value is old else value for value in other.outputs)


def fewer_settings(case: Case, fault: Fault) -> Iterator[Edit]:
    if case.threads > 1:
        yield partial(replace, case, threads=1)
    if case.least_aligned:
        yield partial(replace, case, least_aligned=False)
    for index, step in enumerate(case.steps):
        if step.first_call is not FirstCall.reshape:
            yield change(case, _make_every_call, index)
    for flag in sorted(case.flags):
        yield partial(replace, case, flags=case.flags - {flag})
    if "force_fp16_inference" in case.flags:
        unforced = replace(case, flags=case.flags - {"force_fp16_inference"})
        yield partial(as_floats, unforced, Datatype.fp16, only=Datatype.fp32)
    if unused := case.subgraph.values.keys() - used_values(case):
        yield change(case, delete_values, unused)
    for index, node in enumerate(case.subgraph.nodes):
        op = OPS[node.op]
        for flag in sorted(node.flags):
            yield change(case, _drop_flag, index, flag)
        if len(node.inputs) > len(op.inputs) - op.optional_inputs:
            yield change(case, _drop_last_input, index)
        for param in op.params:
            given = node.params[param.name]
            if (param.default is not None or param.optional) and given != param.default:
                yield change(case, _set_param, index, param.name, param.default)
            if param.name.endswith("_paddings") and given and any(given):
                yield change(case, _set_param, index, param.name, (0,) * len(given))
            elif isinstance(given, int | float) and given not in (0, 1, param.default):
                yield change(case, _set_param, index, param.name, type(given)(1))


def _make_every_call(case: Case, index: int) -> None:
    case.steps[index].first_call = FirstCall.reshape


def _drop_flag(case: Case, index: int, flag: str) -> None:
    case.subgraph.nodes[index].flags -= {flag}


def _drop_last_input(case: Case, index: int) -> None:
    node = case.subgraph.nodes[index]
    node.inputs = node.inputs[:-1]


def _set_param(case: Case, index: int, name: str, given: object) -> None:
    case.subgraph.nodes[index].params[name] = given


def plainer_values(case: Case, fault: Fault) -> Iterator[Edit]:
    """Makes each value the most ordinary kind that it can be."""
    values = case.subgraph.values
    read = {value for node in case.subgraph.nodes for value in node.inputs}
    if case.steps and any(value.shape != case.steps[0].shapes[value.name] for value in case.subgraph.inputs):
        yield change(case, _declare_first_step)
    if any(value.declared_shape is not None for value in values.values() if value.role in (Role.internal, Role.output)):
        yield change(case, _undeclare_results)
    for name, value in values.items():
        if value.role is Role.persistent:
            yield change(case, _set_role, name, Role.internal if value in read else Role.output)
            yield change(case, _feed, name)
        elif value.role is Role.input_output:
            yield change(case, _write_elsewhere, name)
        elif value.role is Role.output and value in read:
            yield change(case, _set_role, name, Role.internal)
        elif value not in read and can_expose(value):
            yield change(case, _set_role, name, Role.output)
    for index, node in enumerate(case.subgraph.nodes):
        if node.inputs[-1] in node.inputs[:-1] and node.inputs[-1].role is Role.input:
            yield change(case, _duplicate_last_input, index)


def _declare_first_step(case: Case) -> None:
    for value in case.subgraph.inputs:
        value.shape = case.steps[0].shapes[value.name]


def _undeclare_results(case: Case) -> None:
    for value in case.subgraph.values.values():
        if value.role in (Role.internal, Role.output):
            value.shape = None


def _set_role(case: Case, name: str, role: Role) -> None:
    case.subgraph.values[name].role = role


def _feed(case: Case, name: str) -> None:
    """Turns a persistent value into an input of zeros."""
    value = case.subgraph.values[name]
    value.role = Role.input
    for step in case.steps:
        step.inputs[name] = np.zeros(value.shape or (), value.datatype.storage)


def _write_elsewhere(case: Case, name: str) -> None:
    """Gives the first write of an input-output value an output of its own. Once all have one, it is an input."""
    values = case.subgraph.values
    state, fresh = values[name], replace(values[name], role=Role.output, shape=None)
    while fresh.name in values:
        fresh.name += "_2"
    writers = [place for place, node in enumerate(case.subgraph.nodes) if state in node.outputs]
    if not writers:
        return
    values[fresh.name], first = fresh, case.subgraph.nodes[writers[0]]
    first.outputs = tuple(fresh if value is state else value for value in first.outputs)
    for node in case.subgraph.nodes[writers[0] + 1 : writers[1] + 1 if writers[1:] else None]:
        node.inputs = tuple(fresh if value is state else value for value in node.inputs)


def _duplicate_last_input(case: Case, index: int) -> None:
    node = case.subgraph.nodes[index]
    original = node.inputs[-1]
    twin = replace(original, name=original.name + "_2")
    while twin.name in case.subgraph.values:
        twin.name += "_2"
    case.subgraph.values[twin.name] = twin
    node.inputs = (*node.inputs[:-1], twin)
    for step in case.steps:
        step.inputs[twin.name] = step.inputs[original.name]
