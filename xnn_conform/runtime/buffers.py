"""Checks on a caller's arrays, which native code will trust."""

from collections.abc import Mapping

import numpy as np

from ..core import Array, Refusal, Role, Shape, Status, Value


def check_buffers(
    externals: Mapping[str, Value], shapes: Mapping[str, Shape], buffers: Mapping[str, Array]
) -> dict[str, Array]:
    """Gives a view of each buffer, which a later change to the caller's shape or dtype cannot reach."""
    for name, value in externals.items():
        if problem := _problem(value, shapes[name], buffers.get(name)):
            raise Refusal(Status.invalid_parameter, f"the buffer for {name!r} {problem}")
    views = {name: buffers[name].view(np.ndarray) for name in externals}
    _check_overlap(externals, views)
    return views


def _problem(value: Value, shape: Shape, buffer: object) -> str | None:
    if buffer is None:
        return "is missing"
    if not isinstance(buffer, np.ndarray):
        return f"must be a NumPy array, not {type(buffer).__name__}"
    if buffer.dtype != value.datatype.storage:
        return f"must have the dtype {value.datatype.storage} ({value.datatype}), not {buffer.dtype}"
    if buffer.shape != shape:
        return f"must have the shape {list(shape)}, not {list(buffer.shape)}"
    if not buffer.flags.c_contiguous:
        return "must be dense and row-major"
    if not buffer.flags.aligned:
        return f"must be aligned to {buffer.itemsize} bytes"
    if value.role is Role.output and not buffer.flags.writeable:
        return "is read-only"
    return None


def _check_overlap(externals: Mapping[str, Value], buffers: dict[str, Array]) -> None:
    """Inputs may share memory with each other; an output may share it with nothing."""
    spans = sorted((array.ctypes.data, array.nbytes, name) for name, array in buffers.items() if array.size)
    furthest: dict[Role, tuple[int, str]] = {}
    for start, size, name in spans:
        role = externals[name].role
        for other_role, (end, other) in furthest.items():
            if start < end and Role.output in (role, other_role):
                raise Refusal(Status.invalid_parameter, f"the buffers for {other!r} and {name!r} overlap")
        furthest[role] = max(furthest.get(role, (0, "")), (start + size, name))
