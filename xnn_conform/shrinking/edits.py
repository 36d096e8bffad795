"""Changed copies of a case, for shrinking it and for asking what its fault depends on."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import CELL_DATATYPES, QUANTIZED, Array, Datatype, Node, Refusal, Role, Value
from ..core.datatypes import as_array
from ..golden import GoldenRuntime
from ..graph import Case, FirstCall, Step, Subgraph, infer_shapes, live_nodes
from ..graph.cutting import cut_out
from ..judge import Fault
from ..ops import OPS, make_node
from ..ops.reduction import GLOBAL_POOLINGS
from ..ops.table import pooling_indices

#: Makes a candidate, or None if it turns out that it cannot. Most are never called, so they are lazy.
Edit = Callable[[], Case | None]
#: Lists the edits of one kind that are worth trying on a case with this fault, the boldest first.
Pass = Callable[[Case, Fault], Iterator[Edit]]


def clone(case: Case) -> Case:
    """Makes a copy to edit, with nothing recorded. Arrays are shared, so replace them; never write to them."""
    steps = [step.unrecorded() for step in case.steps]
    return replace(case, subgraph=copy.copy(case.subgraph), steps=steps, status=None)


def used_values(case: Case) -> set[str]:
    return {value.name for node in case.subgraph.nodes for value in node.inputs + node.outputs}


def tidied(edited: Case, original: Case) -> Case:
    """Removes, in place, what an edit has left without a use, so that a case file can hold all that remains."""
    values = edited.subgraph.values
    for name in used_values(original) - used_values(edited):
        del values[name]
    written = {value.name for node in edited.subgraph.nodes for value in node.outputs}
    inputs = {value.name for value in edited.subgraph.inputs}
    for name in inputs - written:
        values[name].role = Role.input
    for step in edited.steps:
        step.inputs = {name: array for name, array in step.inputs.items() if name in inputs}
    if any(not runtime.results <= written for runtime in edited.runtimes):
        edited.runtimes = tuple(replace(runtime, results=runtime.results & written) for runtime in edited.runtimes)
    return edited


def change(case: Case, how: Callable[..., object], *arguments: object) -> Edit:
    """Makes the edit that calls `how(copy, *arguments)` on a copy of the case."""

    def edit() -> Case:
        edited = clone(case)
        how(edited, *arguments)
        return tidied(edited, case)

    return edit


def set_fields(case: Case, things: Iterable[Value | Node | Step], **fields: object) -> Edit:
    """Makes the edit that gives some of the case's values, nodes or steps these fields."""
    chosen = set(things)

    def parts(one: Case) -> list[Value | Node | Step]:
        return [*one.subgraph.values.values(), *one.subgraph.nodes, *one.steps]

    def assign(edited: Case) -> None:
        for own in (own for part, own in zip(parts(case), parts(edited), strict=True) if part in chosen):
            for name, given in fields.items():
                setattr(own, name, given)

    return change(case, assign)


def add_value(case: Case, like: Value, **fields: Any) -> Value:
    """Adds, in place, a value that is like another but for these fields and its name."""
    value = replace(like, **fields)
    while value.name in case.subgraph.values:
        value.name += "_2"
    case.subgraph.values[value.name] = value
    return value


def can_expose(value: Value) -> bool:
    return value.role is Role.internal and value.datatype in CELL_DATATYPES


def exposed(case: Case) -> Case:
    """Makes a copy in which every intermediate value is an output, which leaves a backend nothing to fuse."""
    edited = clone(case)
    for node in edited.subgraph.nodes:
        for value in filter(can_expose, node.outputs):
            value.role = Role.output
    return edited


def has_history(case: Case) -> bool:
    """Whether a runtime meets more shapes than those of one step, counting those that are declared."""
    if len({step.runtime for step in case.steps}) < len(case.steps):
        return True
    alone = (step_alone(case, index).subgraph for index in range(len(case.steps)))
    return any(
        value.declared_shape != other.values[name].shape
        for other in alone
        for name, value in case.subgraph.values.items()
    )


def unshared(case: Case) -> Case | None:
    """Makes a copy whose runtimes share nothing and are made by the usual calls. Gives None if nothing would change."""
    if case.weights_cache or case.shared_workspace or case.shared_subgraph or case.entry_points:
        return replace(
            case, weights_cache=None, shared_workspace=False, shared_subgraph=False, entry_points=frozenset()
        )
    return None


def step_alone(case: Case, index: int) -> Case:
    """Makes a copy that has only one step and is declared with that step's shapes, so that it has no history."""
    edited = clone(case)
    edited.steps = [replace(edited.steps[index], first_call=FirstCall.reshape)]
    for value in edited.subgraph.values.values():
        if value.is_input:
            value.shape = edited.steps[0].shapes[value.name]
        elif value.role in (Role.internal, Role.output):
            value.shape = None
    return edited


def golden_values(case: Case, names: Collection[str]) -> list[dict[str, Array]] | None:
    """Computes these values at each step with golden. Gives None if golden refuses the case."""
    subgraph = copy.copy(case.subgraph)
    for value in subgraph.values.values():
        if value.role in (Role.internal, Role.output):
            value.role = Role.output if value.name in names else Role.internal
    subgraph.nodes = live_nodes(subgraph)
    try:
        runtime = GoldenRuntime(subgraph, flags=case.flags)
        results = [runtime.run(step.inputs) for step in case.steps]
        return [{name: array for name, array in result.items() if name in names} for result in results]
    except Refusal:
        return None


def with_nodes(case: Case, indices: Collection[int], *, expose: bool = True) -> Case | None:
    """Makes a copy with only these nodes, or gives None if that cannot be done.

    What the others computed for them becomes an input, with golden's data. With `expose`, what they computed for the
    others becomes an output.
    """
    part = Subgraph()
    part.values, part.nodes = case.subgraph.values, [case.subgraph.nodes[index] for index in sorted(indices)]
    dropped = [node for index, node in enumerate(case.subgraph.nodes) if index not in indices]
    read = {value for node in part.nodes for value in node.inputs}
    cut = {value for node in dropped for value in node.outputs if value in read and not value.is_state}
    handed_on = {value for node in dropped for value in node.inputs if expose and can_expose(value)} - read
    edited = clone(replace(case, subgraph=cut_out(part, cut, handed_on)))
    if cut:
        if not (computed := golden_values(case, [value.name for value in cut])):
            return None
        try:
            declared = infer_shapes(case.subgraph, {})
        except (Refusal, LookupError, TypeError):  # The graph itself may be invalid further on.
            declared = {value: computed[0][value.name].shape for value in cut}
        for value in cut:
            own = value.declared_shape
            edited.subgraph.values[value.name].shape = declared[value] if own is None else own
        for step, arrays in zip(edited.steps, computed, strict=True):
            step.inputs |= arrays
    return tidied(edited, case)


def with_operator(case: Case, index: int, op: str) -> Case:
    """Makes a copy with one node replaced by another of its family. Parameters and flags that both have are kept."""
    edited = clone(case)
    old = edited.subgraph.nodes[index]
    params = old.params | ({"reduction_axes": GLOBAL_POOLINGS[old.op][1]} if old.op in GLOBAL_POOLINGS else {})
    shared = {param.name: params.get(param.name) for param in OPS[op].params}
    edited.subgraph.nodes[index] = make_node(op, old.inputs, old.outputs, shared, old.flags)
    return edited


def with_stand_in(case: Case, index: int, op: str) -> Case | None:
    """Makes a copy with a unary `op` in place of one node. It reads that node's internal operand, or a new input."""
    edited = clone(case)
    subgraph = edited.subgraph
    node = subgraph.nodes[index]
    result = node.outputs[0]
    source = next((value for value in node.inputs if value.role is Role.internal), None)
    if source is None:
        computed = golden_values(case, [result.name])
        if not computed or result.name not in computed[0]:
            return None
        source = add_value(edited, result, role=Role.input, shape=computed[0][result.name].shape)
        for step, arrays in zip(edited.steps, computed, strict=True):
            step.inputs[source.name] = arrays[result.name]
    subgraph.nodes[index] = make_node(op, (source,), (result,))
    return tidied(edited, case)


def with_varied_inputs(case: Case) -> Case:
    """Makes a copy with small whole numbers of both signs in every input that is not quantized."""
    edited = clone(case)
    for step in edited.steps:
        for value in edited.subgraph.inputs:
            if value.datatype not in QUANTIZED:
                numbers = np.resize([-3.0, 5.0, 2.0, -7.0], step.shapes[value.name])
                step.inputs[value.name] = as_array(numbers, value.datatype)
    return edited


def as_floats(case: Case, datatype: Datatype, only: Datatype | None = None) -> Case:
    """Makes a copy with every value, or `only` those of one type, in a float type.

    Stored integers are taken as numbers. Pooling indices stay as they are.
    """
    edited = clone(case)
    indices = {value for node in edited.subgraph.nodes for value in pooling_indices(node)}
    for value in edited.subgraph.values.values():
        if value not in indices and only in (None, value.datatype):
            value.scale, value.scales, value.zero_point = None, None, 0
            value.zero_points, value.scale_datatype = None, Datatype.bf16
            _retype(edited, value, datatype, 0)
    # The bounds of an int32 layer are the only parameters that were not rounded.
    edited.subgraph.nodes = [make_node(n.op, n.inputs, n.outputs, n.params, n.flags) for n in edited.subgraph.nodes]
    return edited


def with_other_signedness(case: Case) -> Case:
    """Makes a copy that holds the same numbers, with qint8 and quint8 exchanged."""
    edited = clone(case)
    for value in edited.subgraph.values.values():
        if value.datatype in QUANTIZED:
            datatype, shift = (Datatype.quint8, 128) if value.datatype is Datatype.qint8 else (Datatype.qint8, -128)
            value.zero_point += shift
            _retype(edited, value, datatype, shift)
    return edited


def _retype(case: Case, value: Value, datatype: Datatype, shift: int) -> None:
    value.datatype, value.pack_to_fp16 = datatype, value.pack_to_fp16 and datatype is Datatype.fp16
    if value.data is not None:
        value.data = as_array(value.data.astype(float) + shift, datatype)
    if value.is_input:
        for step in case.steps:
            step.inputs[value.name] = as_array(step.inputs[value.name].astype(float) + shift, datatype)
