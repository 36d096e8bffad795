"""The kernels that multiply matrices, slide a window or resample an image. Images have their channels first."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....core import Array
from ... import arithmetic, windows
from ...builder import ModelBuilder
from ...tensors import ModelTensor, constant, demand
from ...windows import Pair, Window
from .table import kernel, widened


def _by_golden(lower: Callable[..., ModelTensor], *arrays: Array | None) -> Array:
    """Lowers a layer in fp32 into a subgraph of its own, and has golden compute that."""
    b = ModelBuilder((), {}, open_sizes=False)
    result = lower(b, *(None if array is None else constant(array, np.float32) for array in arrays))
    return b.known(b.folded(result, []), "result")


@kernel("mm", "bmm")
def _matmul(left: Array, right: Array) -> Array:
    return left @ right if left.dtype.kind in "iu" else _by_golden(arithmetic.matmul, left, right)


@kernel("addmm", promotes=True)
def _matmul_and_add(bias: Array, left: Array, right: Array, beta: float, alpha: float) -> Array:
    return beta * bias + alpha * _matmul(left, right)


@kernel("_softmax")
def _softmax(x: Array, axis: int, _half_to_float: bool = False) -> Array:
    return _by_golden(partial(arithmetic.softmax, axis=axis), x)


@kernel("custom_sdpa", promotes=True)
def _attention(query: Array, keys: Array, values: Array, start: int, mask: Array | None, *settings: Any) -> Array:
    """Attends to a key cache. The tensors are `[batch, tokens, heads, depth]`, and the queries begin at `start`."""
    _dropout, is_causal, scale = settings
    _, count, heads, depth = query.shape
    length = start + count if mask is None else keys.shape[1]
    keys, values = (x[:, :length].repeat(heads // x.shape[2], 2).swapaxes(1, 2) for x in (keys, values))
    scores = _matmul(query.swapaxes(1, 2), keys.swapaxes(2, 3)) * (depth**-0.5 if scale is None else scale)
    if is_causal:
        scores = np.where(np.tri(count, length, start, bool), scores, -np.inf)
    return _matmul(_softmax(scores if mask is None else scores + mask, -1), values).swapaxes(1, 2)


def _pair(entries: Sequence[int]) -> Pair:
    """One entry stands for both axes."""
    return entries[0], entries[-1]


@kernel("convolution")
def _convolution(x: Array, weights: Array, bias: Array | None, *settings: Any) -> Array:
    *lists, is_transposed, extra, groups = settings
    stride, padding, dilation, extra = (np.resize(one, x.ndim - 2).tolist() for one in (*lists, extra))
    if x.ndim == 3:
        planar = [1, *stride], [0, *padding], [1, *dilation], is_transposed, [0, *extra], groups
        return _convolution(x[:, :, None], weights[:, :, None], bias, *planar)[:, :, 0]
    demand(x.ndim == 4, f"it has {x.ndim - 2} spatial axes, and no kernel here takes more than 2")
    window = Window(_pair(weights.shape[2:]), _pair(stride), _pair(dilation), _pair(padding), _pair(padding))
    lower = partial(windows.convolution, window=window)
    if is_transposed:  # Its weights have the input channels first.
        grouped = weights.reshape(groups, -1, *weights.shape[1:]).swapaxes(1, 2)
        weights = grouped.reshape(-1, *grouped.shape[2:])
        lower = partial(windows.deconvolution, window=window, adjustment=_pair(extra))
    demand(x.shape[1] == groups * weights.shape[1], "its filter does not fit the input's channels and groups")
    return np.moveaxis(_by_golden(lower, np.moveaxis(x, 1, 3), np.moveaxis(weights, 1, 3), bias), 3, 1)


def _pooling_window(size: list[int], stride: list[int], padding: list[int], dilation: list[int]) -> Window:
    return Window(_pair(size), _pair(stride or size), _pair(dilation), _pair(padding), _pair(padding))


def _taps(x: Array, window: Window, rounds_up: bool, padding: float, beyond: float) -> Array:
    """Gives the elements under each window along a new last axis.

    If the count of windows `rounds_up`, the last one may reach past the padding, and finds `beyond` there.
    """
    leading, overhangs = [(0, 0)] * (x.ndim - 2), []
    for size, stride, span, pad in zip(x.shape[-2:], window.stride, window.span, window.before, strict=True):
        overhang = (span - size - 2 * pad) % stride
        starts_inside = pad + overhang < span
        overhangs.append((0, overhang if rounds_up and starts_inside else 0))
    x = np.pad(x, [*leading, *zip(window.before, window.after, strict=True)], constant_values=padding)
    x = np.pad(x, [*leading, *overhangs], constant_values=beyond)
    picked: Any = (..., *(slice(None, None, step) for step in (*window.stride, *window.dilation)))
    taps = sliding_window_view(x, window.span, (-2, -1))[picked]
    return np.asarray(taps.reshape(*taps.shape[:-2], -1))


@kernel("max_pool2d_with_indices", rounds=False)
def _max_pooling(x: Array, *settings: Any) -> tuple[Array, Array]:
    window, rounds_up = _pooling_window(*settings[:-1]), settings[-1]
    taps = _taps(x.astype(np.float64), window, rounds_up, -math.inf, -math.inf)
    places = _taps(np.arange(math.prod(x.shape[-2:])).reshape(x.shape[-2:]), window, rounds_up, -1, -1)
    indices = np.take_along_axis(np.broadcast_to(places, taps.shape), taps.argmax(-1, keepdims=True), -1)
    return taps.max(-1), indices[..., 0]


@kernel("avg_pool2d", promotes=True)
def _average_pooling(x: Array, size: list[int], stride: list[int], padding: list[int], *settings: Any) -> Any:
    window, (rounds_up, counts_padding, divisor) = _pooling_window(size, stride, padding, [1]), settings
    counts = _taps(np.ones(x.shape[-2:]), window, rounds_up, counts_padding, 0).sum(-1)
    return _taps(widened(x), window, rounds_up, 0, 0).sum(-1) / (divisor or counts)


@kernel("_adaptive_avg_pool2d", promotes=True)
def _adaptive_average_pooling(x: Array, sizes: Sequence[int]) -> Array:
    for axis, new in zip((-2, -1), sizes, strict=True):
        old = x.shape[axis]
        spans = [range(index * old // new, math.ceil((index + 1) * old / new)) for index in range(new)]
        x = np.stack([x.take(span, axis).mean(axis, np.float64) for span in spans], axis)
    return x


def _resized_axes(x: Array, sizes: Sequence[int] | None, factors: Sequence[float] | None) -> list[tuple[int, int, Any]]:
    """Gives each spatial axis, with its new size and its step in the input. ExecuTorch finds positions in fp32."""
    if factors:
        return [
            (axis, int(x.shape[axis] * factor), np.float32(1 / factor))
            for axis, factor in zip((2, 3), factors, strict=True)
        ]
    return [(axis, new, np.float32(x.shape[axis]) / new) for axis, new in zip((2, 3), sizes or (), strict=True)]


@kernel("upsample_nearest2d", rounds=False)
def _nearest(x: Array, sizes: Sequence[int] | None, factors: Sequence[float] | None) -> Array:
    for axis, new, step in _resized_axes(x, sizes, factors):
        x = x.take((np.arange(new, dtype=np.float32) * step).astype(np.int64), axis, mode="clip")
    return x


@kernel("upsample_bilinear2d", promotes=True)
def _bilinear(x: Array, sizes: Sequence[int] | None, aligns_corners: bool, factors: Sequence[float] | None) -> Array:
    for axis, new, step in _resized_axes(x, sizes, factors):
        old, outputs = x.shape[axis], np.arange(new, dtype=np.float32)
        if new == old:
            continue
        if aligns_corners:
            positions = np.float32(old - 1) / max(new - 1, 1) * outputs
        else:
            positions = np.maximum(step * (outputs + 0.5) - 0.5, 0)
        first = positions.astype(np.int64)
        weight = (positions - first).reshape(-1, *[1] * (3 - axis))
        x = (1 - weight) * x.take(first, axis, mode="clip") + weight * x.take(first + 1, axis, mode="clip")
    return x


@kernel("grid_sampler_2d", promotes=True)
def _sample_grid(x: Array, grid: Array, interpolation: int, outside: int, aligns_corners: bool) -> Array:
    """Samples bilinearly (0) or at the nearest pixel (1). Outside the image it finds zeros (0) or the border (1)."""
    demand(interpolation < 2 and outside < 2, "no kernel here samples a grid with cubics or reflections")
    sizes = np.array(x.shape[:1:-1], np.float32)  # A point of the grid has its column first.
    points = (grid + 1) / 2 * (sizes - 1) if aligns_corners else ((grid + 1) * sizes - 1) / 2
    points = np.clip(points, 0, sizes - 1) if outside else points
    points = np.rint(points) if interpolation else points
    y, images = np.zeros((*grid.shape[:3], x.shape[1])), np.arange(len(x))[:, None, None]
    for offset in np.ndindex(2, 2):
        corners = np.floor(points) + offset
        weights = np.where((corners >= 0) & (corners < sizes), 1 - abs(points - corners), 0).prod(-1, keepdims=True)
        columns, rows = np.moveaxis(np.clip(np.nan_to_num(corners), 0, sizes - 1).astype(np.int64), -1, 0)
        y += weights * x[images, :, rows, columns]
    return np.moveaxis(y, 3, 1)
