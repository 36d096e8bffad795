"""Which of two cases is the simpler, and whether they are the same."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import fields
from operator import attrgetter

import numpy as np

from ..core import Array, Datatype, Role, Value
from ..graph import CacheKind, Case, CaseRuntime, FirstCall
from ..ops import OPS
from .edits import can_expose, used_values
from .numbers import element_grades
from .tensors import arrays_of, sizes_of

_PLAIN_FIELDS = attrgetter(*(one.name for one in fields(Value) if one.name not in ("data", "scales", "zero_points")))
_SETTINGS = attrgetter(*(one.name for one in fields(Case) if one.name not in ("subgraph", "steps", "earlier", "shows")))


def sort_key(case: Case) -> Iterator[object]:
    """Yields what makes a case complex, the weightiest first. The later parts cost more, and are seldom needed."""
    nodes, values, steps = case.subgraph.nodes, case.subgraph.values.values(), case.steps
    # What runs.
    yield len(case.earlier), [one.ops for one in case.earlier] != [case.ops]
    yield len(case.runtimes), case.runtimes != (CaseRuntime(),), len(steps), len(nodes)
    yield sum(OPS[node.op].family != "unary" for node in nodes)
    # Settings.
    yield (case.weights_cache is not None) + (case.weights_cache not in (None, CacheKind.soft))
    yield case.shared_workspace + case.shared_subgraph + case.reshapes_first + len(case.entry_points)
    yield sum(runtime.made_late + runtime.deleted_early for runtime in case.runtimes)
    yield case.threads, case.least_aligned, len(case.flags), sum(one.first_call != FirstCall.reshape for one in steps)
    yield sum(len(node.flags) + len(node.inputs) for node in nodes), len(values) - len(used_values(case))
    # Roles. An output that a node reads is unusual, and so is an intermediate value that none reads.
    read = {value for node in nodes for value in node.inputs}
    yield sum(value.is_state for value in values), sum(value.is_state for node in nodes for value in node.outputs)
    yield sum(value.role is Role.output if value in read else can_expose(value) for value in values)
    yield sum(len(node.inputs) - len(set(node.inputs)) for node in nodes)
    # Sizes. An empty tensor is more unusual than a large one.
    arrays = [array for _, _, array in arrays_of(case)]
    yield sum(array.shape.count(0) for array in arrays), sum(math.prod(filter(None, one.shape)) for one in arrays)
    yield sum(array.ndim for array in arrays)
    yield sum(value.shape != step.inputs[value.name].shape for step in steps[:1] for value in case.subgraph.inputs)
    yield sum(value.declared_shape is not None for value in values)
    settings = [(node.params[param.name], param.default) for node in nodes for param in OPS[node.op].params]
    yield sum((given != default) + (given not in (default, 0, 1)) for given, default in settings), sum(sizes_of(case))
    # Numbers.
    yield sum(2 * value.datatype.is_packed + value.datatype.has_many_scales for value in values)
    yield sum(map(_quantization_settings, values))
    grades = [element_grades(array) for array in arrays]
    yield sum(int(one.max(initial=1)) for one in grades), sum(int(one[one > 1].sum()) for one in grades)
    yield sum(np.count_nonzero(one) for one in grades)
    yield [list(sort_key(earlier)) for earlier in case.earlier]


def _quantization_settings(value: Value) -> int:
    has_scale = value.scale not in (None, 1) or (value.scales is not None and bool((value.scales != 1).any()))
    others = value.zero_point != 0, value.zero_points is not None, value.scale_datatype is not Datatype.bf16
    return has_scale + sum(others) + value.pack_to_fp16


def fingerprint(case: Case) -> Hashable:
    """Gives a value that is equal for equal cases. An array counts by a hash of its bytes, so that this stays small."""
    values = [
        (_PLAIN_FIELDS(one), *map(_brief, (one.data, one.scales, one.zero_points)))
        for one in case.subgraph.values.values()
    ]
    nodes = [
        (one.op, [value.name for value in one.inputs + one.outputs], one.params, sorted(one.flags))
        for one in case.subgraph.nodes
    ]
    steps = [
        (one.first_call, one.runtime, frozenset((name, _brief(x)) for name, x in one.inputs.items()))
        for one in case.steps
    ]
    return repr(nodes), tuple(steps), tuple(values), _SETTINGS(case), tuple(map(fingerprint, case.earlier))


def _brief(array: Array | None) -> Hashable:
    return None if array is None else (array.shape, hash(array.tobytes()))
