"""Poolings and unpooling."""

import numpy as np

from ..core import Array, Node
from ..ops.windows import declared_axes
from .reduction import lowest, mean
from .windows import windows


def window_sum(node: Node, x: Array) -> Array:
    return np.asarray(windows(node, x, filler=0).sum((3, 4)))


def pixels_inside(node: Node, x: Array) -> Array:
    """How many taps of each window are inside the image, `[1, OH, OW, 1]`."""
    return window_sum(node, np.ones((1, *x.shape[1:3], 1), np.int64))


def average_pooling(node: Node, x: Array) -> Array:
    return mean(window_sum(node, x), np.maximum(pixels_inside(node, x), 1))


def max_pooling(node: Node, x: Array) -> Array:
    return np.asarray(windows(node, x, filler=lowest(x)).max((3, 4)))


def argmax_taps(node: Node, x: Array) -> Array:
    """`[N, OH, OW, taps, C]`, with the taps in the order of their index: down the window's columns."""
    taps = windows(node, x, filler=None).swapaxes(3, 4)
    return taps.reshape(*taps.shape[:3], taps.shape[3] * taps.shape[4], x.shape[3])


def argmax_pooling(node: Node, x: Array) -> list[Array]:
    taps = argmax_taps(node, x)
    index = np.asarray(taps.argmax(3, keepdims=True))  # The first greatest, or the first NaN.
    return [np.take_along_axis(taps, index, 3)[:, :, :, 0], index[:, :, :, 0]]


def unpooling(node: Node, x: Array, index: Array) -> Array:
    down, across = declared_axes(node)
    height = x.shape[1] * down.kernel - down.before - down.after
    width = x.shape[2] * across.kernel - across.before - across.after
    places = np.indices(x.shape)
    image, row, column, channel = places[0], places[1], places[2], places[3]
    top, left = row * down.kernel - down.before, column * across.kernel - across.before
    kept = (index >= 0) & (index < down.kernel * across.kernel)
    kept &= (top > -down.kernel) & (top < height) & (left > -across.kernel) & (left < width)
    row, column = np.clip(top + index % down.kernel, 0, height - 1), np.clip(left + index // down.kernel, 0, width - 1)
    y = np.zeros((len(x), height, width, x.shape[3]), x.dtype)
    y[image[kept], row[kept], column[kept], channel[kept]] = x[kept]
    return y
