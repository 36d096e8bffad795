"""The kernels that make, move or pick elements."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....core import Array
from ...tensors import demand
from .table import add_kernels, kernel

_COPIES = ("alias_copy", "clone", "detach_copy", "lift_fresh_copy", "_clone_dim_order")
_CASTS = ("_to_copy", "_to_dim_order_copy")

add_kernels(
    {
        **dict.fromkeys([*_COPIES, *_CASTS], lambda x, *_: x),
        **dict.fromkeys(["view_copy", "et_view"], lambda x, shape: x.reshape(shape)),
        **dict.fromkeys(["empty", "_empty_dim_order", "zeros"], lambda shape, *_: np.zeros(shape)),
        **dict.fromkeys(["fill", "full_like"], lambda x, filler, *_: np.full(x.shape, filler)),
        "ones": np.ones,
        "full": np.full,
        "scalar_tensor": np.asarray,
        "copy": lambda x, source, *_: np.broadcast_to(source, x.shape),
        "diagonal_copy": np.diagonal,
        "expand_copy": lambda x, shape, _: np.broadcast_to(x, np.broadcast_shapes(x.shape, np.abs(shape))),
        "flip": np.flip,
        "gather": lambda x, axis, indices, _: x[_positions(indices, axis)],
        "index": lambda x, indices: x[_selection(indices)],
        "index_select": lambda x, axis, indices: x.take(indices.ravel(), axis),
        "masked_select": lambda x, mask: np.extract(*np.broadcast_arrays(mask, x)),
        "narrow_copy": lambda x, axis, start, count: x.take(range(start, start + count), axis),
        "nonzero": np.argwhere,
        "permute_copy": np.transpose,
        "repeat": np.tile,
        "repeat_interleave": lambda counts, _: np.arange(counts.size).repeat(counts),
        "roll": lambda x, shifts, axes: np.roll(x, shifts, axes or None),
        "select_copy": lambda x, axis, index: x[_along(x, axis, index)],
        "select_scatter": lambda x, source, axis, index: _put(x, _along(x, axis, index), source),
        "slice_copy": lambda x, axis, *ends: x[_along(x, axis, slice(*ends))],
        "slice_scatter": lambda x, source, axis, *ends: _put(x, _along(x, axis, slice(*ends)), source),
        "scatter": lambda x, axis, indices, source: _scatter(x, axis, indices, source, adds=False),
        "split_copy": lambda x, size, axis: tuple(np.split(x, range(size, x.shape[axis], size), axis)),
        "split_with_sizes_copy": lambda x, sizes, axis: tuple(np.split(x, np.cumsum(sizes[:-1], dtype=int), axis)),
        "stack": np.stack,
        "t_copy": np.transpose,
        "transpose_copy": np.swapaxes,
        "tril": np.tril,
        "unbind_copy": lambda x, axis: tuple(np.moveaxis(x, axis, 0)),
        "unfold_copy": lambda x, axis, size, step: sliding_window_view(x, size, axis)[
            _along(x, axis, slice(None, None, step))
        ],
        "unsqueeze_copy": np.expand_dims,
    },
    rounds=False,
)
add_kernels({"embedding": lambda table, indices, *_: table[indices]}, rounds=False, looks_up=1)
add_kernels({"scatter_add": lambda x, axis, indices, source: _scatter(x, axis, indices, source, adds=True)})


def _along(x: Array, axis: int, part: int | slice) -> tuple[int | slice, ...]:
    """Makes the index that picks `part` of one axis."""
    return (*[slice(None)] * range(x.ndim)[axis], part)


def _selection(indices: Sequence[Array | None]) -> tuple[Any, ...]:
    return tuple(slice(None) if one is None else one for one in indices)


def _positions(indices: Array, axis: int) -> tuple[Array, ...]:
    """Makes the index that follows `indices` along one axis, and their own positions along the others."""
    positions: list[Array] = list(np.indices(indices.shape, sparse=True))
    positions[axis] = indices
    return tuple(positions)


def _put(x: Array, index: Any, source: Array | float, adds: bool = False) -> Array:
    y = x.copy()
    if adds:
        np.add.at(y, index, source)
    else:
        y[index] = source
    return y


def _scatter(x: Array, axis: int, indices: Array, source: Array | float, *, adds: bool) -> Array:
    if isinstance(source, np.ndarray):
        source = source[tuple(map(slice, indices.shape))]
    return _put(x, _positions(indices, axis), source, adds)


@kernel("index_put", rounds=False)
def _index_put(x: Array, indices: Sequence[Array | None], source: Array, adds: bool) -> Array:
    return _put(x, _selection(indices), source, adds)


@kernel("masked_scatter", rounds=False)
def _masked_scatter(x: Array, mask: Array, source: Array) -> Array:
    mask = np.broadcast_to(mask, x.shape)
    return _put(x, mask, source.ravel()[: mask.sum()])


@kernel("update_cache", rounds=False, changes=1)
def _update_cache(source: Array, cache: Array, start: int) -> Array:
    return _put(cache, np.s_[:, start : start + source.shape[1]], source)


@kernel("arange", rounds=False)
def _arange(*limits: float) -> Any:
    start, end, step = limits if len(limits) > 1 else (0, *limits, 1)
    return start + step * np.arange(math.ceil((end - start) / step))


@kernel("as_strided_copy", rounds=False)
def _as_strided(x: Array, shape: Sequence[int], strides: Sequence[int], offset: int | None) -> Any:
    places = np.tensordot(np.array(strides, int), np.indices(shape), 1)
    return x.ravel()[places + (offset or 0)]


@kernel("cat", rounds=False)
def _concatenate(parts: Sequence[Array], axis: int) -> Array:
    """An empty vector may be joined to a tensor of any rank."""
    filled = [part for part in parts if part.shape != (0,)]
    return np.concatenate(filled, axis) if filled else parts[0]


@kernel("squeeze_copy", rounds=False)
def _squeeze(x: Array, axes: int | Sequence[int]) -> Array:
    return x.squeeze(tuple(axis for axis in np.atleast_1d(axes) if x.ndim and x.shape[axis] == 1))


def _pad(x: Array, counts: Sequence[int], **how: Any) -> Array:
    """`counts` has a pair for each axis, from the last axis backwards. A negative count crops."""
    pairs = np.array([(0, 0)] * (x.ndim - len(counts) // 2) + np.reshape(counts, (-1, 2))[::-1].tolist())
    kept = (slice(before, after or None) for before, after in np.minimum(pairs, 0) * (-1, 1))
    return np.asarray(np.pad(x, np.maximum(pairs, 0), **how)[tuple(kept)])


add_kernels(
    {
        "constant_pad_nd": lambda x, counts, filler: _pad(x, counts, constant_values=filler),
        **{f"reflection_pad{rank}d": partial(_pad, mode="reflect") for rank in (1, 2, 3)},
        **{f"replication_pad{rank}d": partial(_pad, mode="edge") for rank in (1, 2, 3)},
    },
    rounds=False,
)


@kernel("pixel_shuffle", rounds=False)
def _pixel_shuffle(x: Array, factor: int) -> Array:
    *batch, _, height, width = x.shape
    blocks = x.reshape(-1, factor, factor, height, width).transpose(0, 3, 1, 4, 2)
    return blocks.reshape(*batch, -1, height * factor, width * factor)


@kernel("pixel_unshuffle", rounds=False)
def _pixel_unshuffle(x: Array, factor: int) -> Array:
    *batch, _, height, width = x.shape
    demand(height % factor == width % factor == 0, f"{factor} does not divide the image's sizes")
    blocks = x.reshape(-1, height // factor, factor, width // factor, factor).transpose(0, 2, 4, 1, 3)
    return blocks.reshape(*batch, -1, height // factor, width // factor)
