"""Checks on a caller's arrays, which native code will trust."""

import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ..core import Array, Refusal, Shape, Status, Value, refuse


def check_buffers(
    externals: Mapping[str, Value], shapes: Mapping[str, Shape], buffers: Mapping[str, Array]
) -> dict[str, Array]:
    """Gives a view of each buffer, which a later change to the caller's shape or dtype cannot reach."""
    # A subclass may answer for another shape than its memory has, so it is the plain view that is checked.
    views = {
        name: np.asarray(given).view() if isinstance(given, np.ndarray) else given for name, given in buffers.items()
    }
    for name, value in externals.items():
        if problem := _problem(value, shapes[name], views.get(name)):
            raise Refusal(Status.invalid_parameter, f"the buffer for {name!r} {problem}")
    _check_overlap(externals, views)
    return {name: views[name] for name in externals}


def pin(array: Array) -> object:
    """While the result lives, the owner of the array's memory raises if it is told to free or move it.

    A view alone stops neither `resize(refcheck=False)`, nor the closing of an mmap or of shared memory.
    """
    owner: Any = array
    while isinstance(owner, np.ndarray):
        if owner.base is None:
            return weakref.ref(owner)
        owner = owner.base
    with suppress(TypeError):  # Such as a capsule, which keeps its memory for as long as it lives.
        return memoryview(owner)
    return owner


def check_definition(value: Value) -> None:
    """A value's fields can be assigned to, and native code takes the size of its data from its shape."""
    shape, storage = value.shape, value.datatype.storage
    if shape and min(shape) < 0:
        refuse(f"{value.name!r} cannot have the shape {shape}")
    if value.is_static and not _is_array(value.data, storage, shape):
        raise Refusal(Status.invalid_parameter, f"the data of {value!r} must be a {storage} array of that shape")
    for name, numbers in (("scales", value.scales), ("zero points", value.zero_points)):
        if numbers is not None and not _is_array(numbers, np.dtype(np.float32), (np.size(numbers),)):
            raise Refusal(Status.invalid_parameter, f"the {name} of {value!r} must be a flat float32 array")


def _is_array(given: object, dtype: np.dtype[Any], shape: Shape | None) -> bool:
    return isinstance(given, np.ndarray) and given.dtype == dtype and np.asarray(given).shape == shape


def _problem(value: Value, shape: Shape, buffer: object) -> str | None:
    if buffer is None:
        return "is missing"
    if not isinstance(buffer, np.ndarray):
        return f"must be a NumPy array, not {type(buffer).__name__}"
    if buffer.dtype != value.datatype.storage:
        return f"must have the dtype {value.datatype.storage} ({value.datatype}), not {buffer.dtype}"
    if buffer.shape != shape:
        return f"must have the shape {list(shape)}, not {list(buffer.shape)}"
    flags = buffer.flags
    if not flags.c_contiguous:
        return "must be dense and row-major"
    if not flags.aligned:
        return f"must be aligned to {buffer.itemsize} bytes"
    if not flags.writeable and value.is_output:
        return "is read-only"
    return None


def _check_overlap(externals: Mapping[str, Value], buffers: dict[str, Array]) -> None:
    """Inputs may share memory with each other; an output may share it with nothing."""
    spans = sorted([(array.ctypes.data, array.nbytes, name) for name, array in buffers.items() if array.size])
    # Of the buffers so far, and of the outputs among them, the one that ends last.
    furthest = furthest_output = (0, "")
    for start, size, name in spans:
        is_output = externals[name].is_output
        end, other = furthest if is_output else furthest_output
        if start < end:
            raise Refusal(Status.invalid_parameter, f"the buffers for {other!r} and {name!r} overlap")
        furthest = max(furthest, (start + size, name))
        if is_output:
            furthest_output = furthest
