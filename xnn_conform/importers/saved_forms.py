"""From the form in which an array was saved to the form that the model declares, where that has one meaning."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from ..core import Array, Shape
from .arrays import RAW, TEST_DATA
from .source import Port

#: How far from a code, in steps, a dequantized number may lie because it was rounded to a float.
_OFF_CODE = 0.02


def with_names(
    arrays: Mapping[str, Array], role: str, names: Sequence[str], aliases: Mapping[str, str]
) -> dict[str, Array]:
    """Names the arrays that are known by their position. `role` is `input` or `output`. Raises ValueError."""
    unnamed = [key for key in arrays if key.startswith("arr_") and key not in (*names, *aliases)]
    if unnamed and set(unnamed) == {f"arr_{number}" for number in range(len(unnamed))}:
        if len(unnamed) != len(names):
            raise ValueError(f"{len(unnamed)} arrays have no names, but the {role}s are {', '.join(names)}")
        renamed = {f"arr_{number}": name for number, name in enumerate(names)}
        _check_one_order({name: arrays[key] for key, name in renamed.items()}, role, aliases)
    else:
        renamed = {}
    named: dict[str, Array] = {}
    for key, array in arrays.items():
        name = renamed.get(key, key)
        if file := TEST_DATA.fullmatch(key):
            if file[1] != role:
                continue
            if int(file[2]) >= len(names):
                raise ValueError(f"the folder has {key}, but the {role}s are only {', '.join(names)}")
            name = names[int(file[2])]
        if name in named:
            raise ValueError(f"the {role} {name!r} is given twice")
        named[name] = array
    if arrays and not named:
        raise ValueError(f"the folder has no {role}_0.pb")
    return named


def _check_one_order(arrays: Mapping[str, Array], role: str, aliases: Mapping[str, str]) -> None:
    """A TFLite signature may list its tensors in another order than the graph, and either may have been saved."""
    order = list(aliases.values())
    for first, second in combinations([name for name in arrays if name in order], 2):
        are_alike = (arrays[first].shape, arrays[first].dtype) == (arrays[second].shape, arrays[second].dtype)
        if are_alike and order.index(first) > order.index(second):
            raise ValueError(
                f"the arrays have no names, and the graph and its signature list the {role}s {first!r} and {second!r} "
                "in opposite orders; save them by name"
            )


def as_declared(array: Array, role: str, port: Port, quantization: tuple[float, int] | None) -> Array:
    """Types raw bytes, restores lost axes, and turns dequantized numbers back into codes. Raises ValueError.

    An array that is in none of those forms comes back as it is, for the caller to check.
    """
    subject = f"the {role} {port.name!r}"
    if array.dtype == RAW:
        count, rest = divmod(array.size, port.dtype.itemsize)
        shape = _shape_holding(count, port.dims)
        if rest or shape is None:
            declared = f"{subject} is {port.dtype} [{', '.join(map(str, port.dims))}]"
            if sum(isinstance(dim, str) for dim in port.dims) > 1:
                raise ValueError(f"{declared}, and raw bytes do not tell those sizes; save it as a .npy file")
            raise ValueError(f"{declared}, which the raw file's {array.size} bytes do not fit")
        return array.view(port.dtype).reshape(shape)
    if quantization and array.dtype.kind == "f" and port.dtype.kind in "iu":
        array = _codes(array, subject, port.dtype, *quantization)
    return array if array.ndim == len(port.dims) else _with_axes(array, port.dims)


def _shape_holding(count: int, dims: Sequence[int | str]) -> Shape | None:
    """Finds the shape that has this many elements, if there is exactly one."""
    symbols, fixed = sum(isinstance(dim, str) for dim in dims), math.prod(dim for dim in dims if isinstance(dim, int))
    shape = tuple(count // max(fixed, 1) if isinstance(dim, str) else dim for dim in dims)
    return shape if symbols <= 1 and math.prod(shape) == count else None


def _with_axes(array: Array, dims: Sequence[int | str]) -> Array:
    """Reshapes an array that lacks its batch axis, that is flat, or that differs only in axes of size 1."""
    batched = (1,) * (len(dims) - array.ndim) + array.shape
    if len(batched) == len(dims) and all(
        isinstance(dim, str) or dim == size for dim, size in zip(dims, batched, strict=True)
    ):
        return array.reshape(batched)
    shape = _shape_holding(array.size, dims)
    if shape is not None and (array.ndim == 1 or array.squeeze().shape == tuple(size for size in shape if size != 1)):
        return array.reshape(shape)
    return array


@np.errstate(all="ignore")
def _codes(floats: Array, subject: str, dtype: np.dtype[Any], scale: float, zero_point: int) -> Array:
    """Floats for a quantized tensor are either its codes, or the numbers that the codes stand for."""
    limits, numbers = np.iinfo(dtype), floats.astype(np.float64)
    readings = []
    for steps, slack in ((numbers, 0), (numbers / scale + zero_point, _OFF_CODE)):
        codes = np.clip(np.rint(steps), limits.min, limits.max)
        if (abs(steps - codes) <= slack).all():
            readings.append(np.asarray(codes, dtype))
    declared = f"{subject} is {dtype} with the scale {scale:g} and the zero point {zero_point}"
    if not readings:
        raise ValueError(f"{declared}, and these floats are neither its codes nor dequantized codes; save the codes")
    if not np.array_equal(readings[0], readings[-1]):
        raise ValueError(f"{declared}, and these floats may be its codes or dequantized codes; save them as {dtype}")
    return readings[0]
