"""Sliding windows over `[N, H, W, C]` images."""

import math
from collections.abc import Callable

import numpy as np

from ..core import Array, Node
from ..ops.windows import SAME_PADDING, Axis, declared_axes

#: About the most elements that are gathered at once. Windows overlap, so all of them can be far larger than the image.
_BATCH_ELEMENTS = 2**20


def _layout(node: Node, axis: Axis, size: int) -> tuple[int, int]:
    """How many outputs there are along an axis, and how much padding comes before the image."""
    span = (axis.kernel - 1) * axis.dilation + 1
    if SAME_PADDING in node.flags:
        outputs = math.ceil(size / axis.stride)
        return outputs, max((outputs - 1) * axis.stride + span - size, 0) // 2
    return (size + axis.before + axis.after - span) // axis.stride + 1, axis.before


def map_windows(node: Node, function: Callable[[Array], Array], x: Array, *, repeat_edge: bool = False) -> Array:
    """Gives `[N, OH, OW, ...]`, where `function` takes the windows `[pixels, KH, KW, C]` to `[pixels, ...]`.

    Padding is zero, or the nearest pixel.
    """
    batch, height, width, channels = x.shape
    down, across = declared_axes(node)
    (rows, top), (columns, left) = _layout(node, down, height), _layout(node, across, width)
    if not repeat_edge:
        # One more row and column hold the zeros. The index -1 names them too.
        bordered = np.zeros((batch, height + 1, width + 1, channels), x.dtype)
        bordered[:, :height, :width] = x
        x = bordered

    def taps(axis: Axis, outputs: Array, before: int, size: int) -> Array:
        places = outputs[:, None] * axis.stride + (np.arange(axis.kernel) * axis.dilation - before)
        return np.asarray(places.clip(0, size - 1) if repeat_edge else places.clip(-1, size))

    pixels, at_once = batch * rows * columns, max(_BATCH_ELEMENTS // (down.kernel * across.kernel * channels), 1)
    results = []
    for start in range(0, max(pixels, 1), at_once):
        line, column = np.divmod(np.arange(start, min(start + at_once, pixels)), columns)
        image, row = np.divmod(line, rows)
        ys, xs = taps(down, row, top, height), taps(across, column, left, width)
        results.append(function(x[image[:, None, None], ys[:, :, None], xs[:, None, :]]))
    return np.concatenate(results).reshape(batch, rows, columns, *results[0].shape[1:])


def reduce_windows(node: Node, x: Array, combine: np.ufunc, identity: float) -> Array:
    """Combines the pixels of each window that are inside the image, along one axis and then along the other."""
    passes = list(zip((1, 2), declared_axes(node), strict=True))
    # The axis that shrinks most goes first, so that nothing in between is larger than both the input and the output.
    passes.sort(key=lambda item: _layout(node, item[1], x.shape[item[0]])[0] / x.shape[item[0]])
    for dimension, axis in passes:
        lines = x.swapaxes(1, dimension)
        size = lines.shape[1]
        outputs, before = _layout(node, axis, size)
        combined = np.full((len(x), outputs, *lines.shape[2:]), identity, x.dtype)
        for offset in range(-before, min(axis.kernel * axis.dilation - before, size), axis.dilation):
            first = max(math.ceil(-offset / axis.stride), 0)  # The first output whose tap is inside the image.
            if first < outputs:
                taps = lines[:, first * axis.stride + offset :: axis.stride][:, : outputs - first]
                reached = combined[:, first : first + taps.shape[1]]
                combine(reached, taps, out=reached)
        x = combined.swapaxes(1, dimension)
    return np.ascontiguousarray(x)
