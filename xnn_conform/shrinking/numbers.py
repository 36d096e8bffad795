"""Candidates with plainer quantization and plainer elements."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..core import Array, Datatype, round_floats
from ..golden.encoding import filter_steps
from ..graph import Case
from ..judge import Fault
from ..judge.caveats import caveats_of, unusual_elements
from .edits import clone
from .passes import Edit, change
from .tensors import arrays_of, put_array

#: Arrays up to this size are simplified element by element.
_SMALL = 16
#: The 8-bit type for each packed one that has such a twin.
_WIDER = {
    Datatype.qcint4: Datatype.qcint8,
    Datatype.qcint2: Datatype.qcint8,
    Datatype.qint4: Datatype.qint8,
    Datatype.qint2: Datatype.qint8,
}


def with_ordinary_numbers(case: Case) -> Case:
    """With 1 in place of each element that is extreme, or that XNNPACK does not test."""
    edited = clone(case)
    for node in edited.subgraph.nodes:
        for value, step, array in list(arrays_of(edited)):
            for where in unusual_elements(node, value, array).values() if value in node.inputs else ():
                if where.any():
                    array = np.where(where, 1, array).astype(array.dtype)
                    put_array(edited, value.name, step, array)
    return edited


def with_ordinary_scales(case: Case) -> Case:
    """With every scale at 1, if that takes a caveat away."""
    edited = clone(case)
    for value in edited.subgraph.values.values():
        value.scale = None if value.scale is None else 1.0
        value.scales = None if value.scales is None else np.ones_like(value.scales)
    has_scales = any(value.datatype.has_scale for value in case.subgraph.values.values())
    return edited if has_scales and caveats_of(edited) < caveats_of(case) else case


def ordinary_numbers(case: Case, fault: Fault) -> Iterator[Edit]:
    """Comes before tensors are cut, which might leave only a fault that needs an extreme element or scale."""
    caveats = caveats_of(case)
    for plainer in (with_ordinary_numbers, with_ordinary_scales) if caveats else ():
        if caveats_of(plainer(case)) < caveats:
            yield partial(plainer, case)


def plainer_quantization(case: Case, fault: Fault) -> Iterator[Edit]:
    values = case.subgraph.values.values()
    # Values with one encoding may have to keep sharing it, so they change together.
    scales = sorted({value.scale for value in values if value.scale is not None} - {1.0})
    zero_points = sorted({value.zero_point for value in values if value.scale is not None} - {0})
    for group in _all_then_each(scales):
        yield change(case, _reset, "scale", group, 1.0)
    for group in _all_then_each(zero_points):
        yield change(case, _reset, "zero_point", group, 0)
    for value in values:
        if value.scales is not None and (value.scales != 1).any():
            yield change(case, _unit_scales, value.name)
        if value.zero_points is not None:
            yield change(case, _set, value.name, "zero_points", None)
        if value.scale_datatype is not Datatype.bf16:
            yield change(case, _bf16_scales, value.name)
        if value.pack_to_fp16:
            yield change(case, _set, value.name, "pack_to_fp16", False)
        if value.datatype in _WIDER and value.data is not None and value.zero_points is None:
            yield change(case, _widen_codes, value.name)
    if any(value.datatype is Datatype.qcint8 for value in values):
        yield change(case, _one_scale_a_tensor)


def _all_then_each(numbers: list[float] | list[int]) -> list[list[float]]:
    return [list(numbers)] * (len(numbers) > 1) + [[number] for number in numbers]


def _reset(case: Case, field: str, old: list[float], new: float) -> None:
    for value in case.subgraph.values.values():
        if value.scale is not None and getattr(value, field) in old:
            setattr(value, field, new)


def _unit_scales(case: Case, name: str) -> None:
    value = case.subgraph.values[name]
    assert value.scales is not None
    value.scales = np.ones_like(value.scales)


def _set(case: Case, name: str, field: str, new: object) -> None:
    setattr(case.subgraph.values[name], field, new)


def _bf16_scales(case: Case, name: str) -> None:
    value = case.subgraph.values[name]
    value.scale_datatype = Datatype.bf16
    if value.scales is not None:
        value.scales = round_floats(value.scales, Datatype.bf16).astype(np.float32)


def _widen_codes(case: Case, name: str) -> None:
    value = case.subgraph.values[name]
    assert value.data is not None
    value.data = filter_steps(value, value.data.astype(np.int16)).astype(np.int8)
    value.datatype, value.zero_point = _WIDER[value.datatype], 0


def _one_scale_a_tensor(case: Case) -> None:
    per_tensor = {Datatype.qcint8: Datatype.qint8, Datatype.qcint32: Datatype.qint32}
    for value in case.subgraph.values.values():
        if value.datatype in per_tensor and value.scales is not None and value.scales.size:
            value.datatype, value.scale = per_tensor[value.datatype], float(value.scales[0])
            value.scales, value.channel_dim = None, 0


def plainer_arrays(case: Case, fault: Fault) -> Iterator[Edit]:
    for value, step, array in arrays_of(case):
        numbers = array.astype(np.float64)
        ordinary = np.abs(numbers) < 1000
        counting = (np.arange(array.size) % (3 if value.datatype.bits == 2 else 7) + 1).reshape(array.shape)
        if (numbers == 0).all() or (numbers == 1).all():
            continue
        options = [np.ones_like(numbers), counting, np.where(ordinary, numbers, 1), np.rint(numbers)]
        for option in _differing(numbers, options):
            yield change(case, put_array, value.name, step, option.astype(array.dtype))


def plainer_elements(case: Case, fault: Fault) -> Iterator[Edit]:
    for value, step, array in arrays_of(case):
        numbers = array.astype(np.float64).ravel()
        for part in np.array_split(np.arange(array.size), min(array.size, _SMALL) or 1):
            if np.isin(numbers[part], (0, 1)).all() and not np.signbit(numbers[part]).any():
                continue
            for simple in (0, 1):
                option = array.ravel().copy()
                option[part] = simple
                yield change(case, put_array, value.name, step, option.reshape(array.shape))


def _differing(numbers: Array, options: list[Array]) -> Iterator[Array]:
    """The options that come before `numbers` itself, so that shrinking only moves up the list."""
    for option in options[:2]:
        # `plainer_elements` may since have turned some of them into 0 or 1.
        if ((numbers == option) | (numbers == 0) | (numbers == 1)).all():
            return
        yield option
    yield from (option for option in options[2:] if not np.array_equal(option, numbers, equal_nan=True))
