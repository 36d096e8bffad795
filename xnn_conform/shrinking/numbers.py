"""Candidates with plainer quantization and plainer elements."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..core import Array, Datatype, round_floats
from ..golden.encoding import filter_steps
from ..graph import Case
from ..judge import Fault
from ..judge.caveats import caveats_of, unusual_elements
from .edits import Edit, change, clone, set_fields
from .tensors import arrays_of, put_array

#: Arrays up to this size are simplified element by element.
_SMALL = 16
#: Elements below this are of ordinary size.
_ORDINARY = 1000
#: The 8-bit type for each packed one that has such a twin.
_WIDER = {
    Datatype.qcint4: Datatype.qcint8,
    Datatype.qcint2: Datatype.qcint8,
    Datatype.qint4: Datatype.qint8,
    Datatype.qint2: Datatype.qint8,
}


def with_ordinary_numbers(case: Case) -> Case:
    """Makes a copy with 1 in place of each element that is extreme, or that XNNPACK does not test."""
    edited = clone(case)
    for node in edited.subgraph.nodes:
        for value, step, array in list(arrays_of(edited)):
            for where in unusual_elements(node, value, array).values() if value in node.inputs else ():
                if where.any():
                    array = np.where(where, 1, array).astype(array.dtype)
                    put_array(edited, value.name, step, array)
    return edited


def with_ordinary_scales(case: Case) -> Case:
    """Makes a copy with every scale at 1 if that takes a caveat away. Otherwise gives the case itself."""
    edited = clone(case)
    for value in edited.subgraph.values.values():
        value.scale = None if value.scale is None else 1.0
        value.scales = None if value.scales is None else np.ones_like(value.scales)
    has_scales = any(value.datatype.has_scale for value in case.subgraph.values.values())
    return edited if has_scales and caveats_of(edited) < caveats_of(case) else case


def ordinary_numbers(case: Case, fault: Fault) -> Iterator[Edit]:
    """Replaces extreme elements and scales. It runs early, as cut tensors might leave only a fault that needs those."""
    caveats = caveats_of(case)
    for plainer in (with_ordinary_numbers, with_ordinary_scales) if caveats else ():
        if caveats_of(plainer(case)) < caveats:
            yield partial(plainer, case)


def plainer_quantization(case: Case, fault: Fault) -> Iterator[Edit]:
    values = case.subgraph.values.values()
    for field, plain in ("scale", 1.0), ("zero_point", 0):
        # Values with one encoding may have to keep sharing it, so they change together.
        odd = {
            value: getattr(value, field)
            for value in values
            if value.scale is not None and getattr(value, field) != plain
        }
        numbers = sorted(set(odd.values()))
        for group in [numbers] * (len(numbers) > 1) + [[number] for number in numbers]:
            yield set_fields(case, [value for value in odd if odd[value] in group], **{field: plain})
    for value in values:
        if value.scales is not None and (value.scales != 1).any():
            yield set_fields(case, [value], scales=np.ones_like(value.scales))
        if value.zero_points is not None:
            yield set_fields(case, [value], zero_points=None)
        if value.scale_datatype is not Datatype.bf16:
            scales = None if value.scales is None else round_floats(value.scales, Datatype.bf16).astype(np.float32)
            yield set_fields(case, [value], scale_datatype=Datatype.bf16, scales=scales)
        if value.pack_to_fp16:
            yield set_fields(case, [value], pack_to_fp16=False)
        if value.datatype in _WIDER and value.data is not None and value.zero_points is None:
            steps = filter_steps(value, value.data.astype(np.int16)).astype(np.int8)
            yield set_fields(case, [value], datatype=_WIDER[value.datatype], zero_point=0, data=steps)
    if any(value.datatype is Datatype.qcint8 for value in values):
        yield change(case, _one_scale_a_tensor)


def _one_scale_a_tensor(case: Case) -> None:
    per_tensor = {Datatype.qcint8: Datatype.qint8, Datatype.qcint32: Datatype.qint32}
    for value in case.subgraph.values.values():
        if value.datatype in per_tensor and value.scales is not None and value.scales.size:
            value.datatype, value.scale = per_tensor[value.datatype], float(value.scales[0])
            value.scales, value.channel_dim = None, 0


def element_grades(array: Array) -> Array:
    """Grades how unusual each element is. The plainest is 1, then 0, the element's place, and small integers."""
    x = array.astype(np.float64).ravel()
    grades: Array = 3 + (x != np.rint(x)) + 2 * ~(np.abs(x) < _ORDINARY)
    grades[x == _counting(x.size, 7)] = 2
    grades[(x == 0) & ~np.signbit(x)] = 1
    grades[x == 1] = 0
    return grades


def _counting(size: int, period: int) -> Array:
    return np.arange(size) % period + 1


def plainer_arrays(case: Case, fault: Fault) -> Iterator[Edit]:
    for value, step, array in arrays_of(case):
        x = array.astype(np.float64)
        counting = _counting(x.size, 3 if value.datatype.bits == 2 else 7).reshape(x.shape)
        for option in np.ones_like(x), counting, np.where(np.abs(x) < _ORDINARY, x, 1), np.rint(x):
            if not np.array_equal(option, x):
                yield change(case, put_array, value.name, step, option.astype(array.dtype))


def plainer_elements(case: Case, fault: Fault) -> Iterator[Edit]:
    for value, step, array in arrays_of(case):
        grades = element_grades(array)
        for part in np.array_split(np.arange(array.size), min(array.size, _SMALL) or 1):
            for simple in (0, 1) if (grades[part] > 1).any() else ():
                option = array.ravel().copy()
                option[part] = simple
                yield change(case, put_array, value.name, step, option.reshape(array.shape))
