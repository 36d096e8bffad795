"""Poolings and unpooling."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core import Array, Node
from ..ops.windows import declared_axes
from .reduction import lowest, mean
from .windows import map_windows, reduce_windows


def window_sum(node: Node, x: Array) -> Array:
    return reduce_windows(node, x, np.add, 0)


def pixels_inside(node: Node, x: Array) -> Array:
    """How many taps of each window are inside the image, `[1, OH, OW, 1]`."""
    return window_sum(node, np.ones((1, *x.shape[1:3], 1), np.int64))


def average_pooling(node: Node, x: Array) -> Array:
    return mean(window_sum(node, x), np.maximum(pixels_inside(node, x), 1))


def max_pooling(node: Node, x: Array) -> Array:
    return reduce_windows(node, x, np.maximum, lowest(x))


def map_argmax_taps(node: Node, function: Callable[[Array], Sequence[Array]], x: Array) -> list[Array]:
    """`function` takes `[pixels, taps, C]` to several results. Taps go by their index: down the columns."""

    def on_windows(windows: Array) -> Array:
        pixels, height, width, channels = windows.shape
        return np.stack(function(windows.swapaxes(1, 2).reshape(pixels, height * width, channels)), -1)

    return list(np.moveaxis(map_windows(node, on_windows, x, repeat_edge=True), -1, 0))


def argmax_pooling(node: Node, x: Array) -> list[Array]:
    def winner(taps: Array) -> list[Array]:
        index = np.asarray(taps.argmax(1, keepdims=True))  # The first greatest, or the first NaN.
        return [np.take_along_axis(taps, index, 1)[:, 0], index[:, 0]]

    values, index = map_argmax_taps(node, winner, x)
    return [values, index.astype(np.int64)]


def unpooling(node: Node, x: Array, index: Array) -> Array:
    down, across = declared_axes(node)
    height = x.shape[1] * down.kernel - down.before - down.after
    width = x.shape[2] * across.kernel - across.before - across.after
    image, row, column, channel = np.broadcast_arrays(*np.indices(x.shape, sparse=True))
    top, left = row * down.kernel - down.before, column * across.kernel - across.before
    kept = (index >= 0) & (index < down.kernel * across.kernel)
    kept &= (top > -down.kernel) & (top < height) & (left > -across.kernel) & (left < width)
    row, column = np.clip(top + index % down.kernel, 0, height - 1), np.clip(left + index // down.kernel, 0, width - 1)
    y = np.zeros((len(x), height, width, x.shape[3]), x.dtype)
    y[image[kept], row[kept], column[kept], channel[kept]] = x[kept]
    return y
