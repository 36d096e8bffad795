"""Candidates with smaller tensors. They are cut from the failing data, so a fault that needs a value keeps it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core import Array, Node, Role, Shape, Value
from ..graph import Case
from ..judge import Fault
from ..ops import OPS
from .edits import Edit, Pass, change

#: Parameters whose entries are sizes of dimensions.
_SIZE_LISTS = ("new_shape", "sizes", "splits")
#: A parameter or a declared size above this may make a case slow to run or to judge.
HUGE_SIZE = 2**10
_ROUND_SIZES = (1, 2, 2**4, 2**8, 2**12, 2**16, 2**20, 2**24, 2**31, 2**32)


def arrays_of(case: Case) -> Iterator[tuple[Value, int | None, Array]]:
    """Every array of the case, with its value and its step; None for static data."""
    for value in case.subgraph.values.values():
        if value.data is not None:
            yield value, None, value.data
    for index, step in enumerate(case.steps):
        for name, array in step.inputs.items():
            yield case.subgraph.values[name], index, array


def element_count(case: Case) -> int:
    return sum(array.size for _, _, array in arrays_of(case))


def put_array(case: Case, name: str, step: int | None, array: Array) -> None:
    """Replaces one array, and the declared shape that followed it."""
    value, array = case.subgraph.values[name], np.array(array, order="C")
    if step is None:
        value.data, value.shape = array, array.shape
        return
    if step == 0 and value.shape == case.steps[0].inputs[name].shape:
        value.shape = array.shape
    case.steps[step].inputs[name] = array


def _cuts(size: int) -> list[slice]:
    """Lists parts of an axis to keep, smallest first. Sizes just below the whole keep a bug that needs a remainder."""
    tried = 1, 2, 3, size // 2, size * 7 // 8, size - 16, size - 4, size - 1
    lengths = sorted({length for length in tried if 0 < length < size})
    tails = [slice(size - length, size) for length in (1, (size + 1) // 2, size - 1) if 0 < length < size]
    cuts = {(cut.stop - cut.start, cut.start): cut for cut in [slice(0, length) for length in lengths] + tails}
    return [cuts[key] for key in sorted(cuts)]


def smaller_everywhere(case: Case, fault: Fault) -> Iterator[Edit]:
    """Cuts all dimensions of one size together, since those are likely to be tied to each other."""
    for size in sorted({size for _, _, array in arrays_of(case) for size in array.shape}, reverse=True):
        for cut in _cuts(size):
            yield change(case, _cut_everywhere, size, cut, None)
    for axis in range(-1, -1 - max((array.ndim for _, _, array in arrays_of(case)), default=0), -1):
        sizes = {array.shape[axis] for _, _, array in arrays_of(case) if array.ndim >= -axis}
        for size in sorted(sizes, reverse=True):
            for cut in _cuts(size):
                yield change(case, _cut_everywhere, size, cut, axis)
        if sizes == {1}:
            yield change(case, _squeeze_everywhere, axis)


def smaller_alone(case: Case, fault: Fault) -> Iterator[Edit]:
    for value, step, array in arrays_of(case):
        for axis, size in enumerate(array.shape):
            for cut in _cuts(size):
                yield change(case, _cut_one, value.name, step, axis, cut)
            if size == 0:
                grown = np.ones((*array.shape[:axis], 1, *array.shape[axis + 1 :]), array.dtype)
                yield change(case, put_array, value.name, step, grown)
        if array.shape[:1] == (1,) and value.scales is None:
            yield change(case, put_array, value.name, step, array[0])


def sizes_of(case: Case) -> list[int]:
    """The magnitudes of the integers in the parameters, and of the declared dimensions that no array backs."""
    given = [one for node in case.subgraph.nodes for one in node.params.values() if isinstance(one, int | tuple)]
    given += [value.shape or () for value in _unbacked(case)]
    return [abs(size) for one in given for size in (one if isinstance(one, tuple) else [one])]


def _unbacked(case: Case) -> list[Value]:
    first = case.steps[0].shapes if case.steps else {}
    return [one for one in case.subgraph.values.values() if not one.is_static and one.shape != first.get(one.name)]


def smaller_sizes(limit: int) -> Pass:
    """The pass that lowers each of `sizes_of` above `limit`, the largest first. Equal ones are lowered together."""

    def candidates(case: Case, fault: Fault) -> Iterator[Edit]:
        for size in sorted({size for size in sizes_of(case) if size > limit}, reverse=True):
            for smaller in (one for one in (*_ROUND_SIZES, size // 2) if one <= size // 2):
                yield change(case, _lower_size, size, smaller)

    return candidates


def _lower_size(case: Case, old: int, new: int) -> None:
    def lowered(given: Any) -> Any:
        if isinstance(given, tuple):
            return tuple(map(lowered, given))
        return {old: new, -old: -new}.get(given, given) if isinstance(given, int) else given

    for value in _unbacked(case):
        value.shape = lowered(value.shape)
    for node in case.subgraph.nodes:
        node.params = {name: lowered(given) for name, given in node.params.items()}


def _cut_array(case: Case, value: Value, step: int | None, array: Array, axes: list[int], cut: slice) -> None:
    if value.scales is not None and value.channel_dim in axes and value.scales.size == array.shape[value.channel_dim]:
        value.scales = value.scales[cut]
        value.zero_points = None if value.zero_points is None else value.zero_points[cut]
    put_array(case, value.name, step, array[tuple(cut if axis in axes else slice(None) for axis in range(array.ndim))])


def _cut_one(case: Case, name: str, step: int | None, axis: int, cut: slice) -> None:
    value = case.subgraph.values[name]
    array = value.data if step is None else case.steps[step].inputs[name]
    assert array is not None
    _cut_array(case, value, step, array, [axis], cut)
    _follow_filters(case)


def _cut_everywhere(case: Case, size: int, cut: slice, only_axis: int | None) -> None:
    def matching(shape: Shape) -> list[int]:
        return [axis for axis, n in enumerate(shape) if n == size and only_axis in (None, axis - len(shape))]

    def resized(shape: Shape) -> Shape:
        return tuple(cut.stop - cut.start if axis in matching(shape) else n for axis, n in enumerate(shape))

    for value, step, array in list(arrays_of(case)):
        _cut_array(case, value, step, array, matching(array.shape), cut)
    _redeclare(case, resized)
    _follow_filters(case)


def _squeeze_everywhere(case: Case, axis: int) -> None:
    def squeezed(shape: Shape) -> Shape:
        return shape if len(shape) < -axis else shape[:axis] + shape[len(shape) + axis + 1 :]

    declared = {value: value.shape or () for value in case.subgraph.inputs}
    for value, step, array in list(arrays_of(case)):
        put_array(case, value.name, step, array.reshape(squeezed(array.shape)))
    for value, shape in declared.items():
        value.shape = shape
    _redeclare(case, squeezed, ("offsets", "begins", "ends", "strides", "pre_paddings", "post_paddings"))


def _redeclare(case: Case, rule: Callable[[Shape], Shape], other_lists: tuple[str, ...] = ()) -> None:
    for value in case.subgraph.values.values():
        if value.shape is not None and value.role is not Role.static:
            value.shape = rule(value.shape)
    for node in case.subgraph.nodes:
        for name in _SIZE_LISTS + other_lists:
            if node.params.get(name):
                node.params[name] = rule(node.params[name])


def _follow_filters(case: Case) -> None:
    """Makes each convolution's parameters agree with the shape of its filter."""
    for node in case.subgraph.nodes:
        if OPS[node.op].family == "convolution" and len(node.inputs) > 1 and len(node.inputs[1].shape or ()) == 4:
            _follow_filter(node, node.inputs[1].shape or ())


def _follow_filter(node: Node, shape: Shape) -> None:
    params = node.params
    if any(isinstance(given, int) and given >= 2**31 for given in params.values()):
        return  # No filter is that large, so the number is itself what the case tests.
    params["kernel_height"], params["kernel_width"] = shape[1:3]
    if "depth_multiplier" in params:
        if shape[3] % (params["depth_multiplier"] or 1):
            params["depth_multiplier"] = 1
        params["input_channels"] = shape[3] // (params["depth_multiplier"] or 1)
    else:
        if shape[0] % (params["groups"] or 1):
            params["groups"] = 1
        params["group_output_channels"], params["group_input_channels"] = shape[0] // (params["groups"] or 1), shape[3]
