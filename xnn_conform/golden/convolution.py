"""Convolutions, without their bias."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..core import Array, Node
from ..ops.windows import Axis, declared_axes
from .matmul import matrix_product
from .windows import map_windows


def _by_group(x: Array, weights: Array, groups: int) -> Array:
    """`x [pixels, taps, G*I]` times `weights [G*O, taps, I]` gives `[pixels, G*O]`."""
    pixels, (outputs, taps, inputs) = len(x), weights.shape
    left = x.reshape(pixels, taps, groups, inputs).transpose(2, 0, 1, 3).reshape(groups, pixels, taps * inputs)
    right = weights.reshape(groups, outputs // groups, taps * inputs).swapaxes(1, 2)
    return matrix_product(left, right).swapaxes(0, 1).reshape(pixels, outputs)


def convolution(node: Node, x: Array, weights: Array) -> Array:
    filters = weights.reshape(len(weights), -1, weights.shape[3])

    def convolve(windows: Array) -> Array:
        return _by_group(windows.reshape(len(windows), filters.shape[1], x.shape[3]), filters, node.params["groups"])

    return map_windows(node, convolve, x)


def depthwise_convolution(node: Node, x: Array, weights: Array) -> Array:
    filters = weights.reshape(*weights.shape[1:3], x.shape[3], node.params["depth_multiplier"])
    y = map_windows(node, lambda windows: np.einsum("phwc,hwcm->pcm", windows, filters), x)
    return y.reshape(*y.shape[:3], weights.shape[3])


def deconvolution(node: Node, x: Array, weights: Array) -> Array:
    batch, height, width, channels = x.shape
    outputs, axes = len(weights), declared_axes(node)
    adjustments = node.params["adjustment_height"], node.params["adjustment_width"]
    sizes = [
        (size - 1) * axis.stride + axis.span + adjustment - axis.before - axis.after
        for axis, size, adjustment in zip(axes, (height, width), adjustments, strict=True)
    ]
    y = np.zeros((batch, *sizes, outputs), x.dtype)
    pixels = x.reshape(batch * height * width, 1, channels)
    down, across = map(_landings, axes, (height, width), sizes)
    for (row, from_rows, to_rows), (column, from_columns, to_columns) in product(down, across):
        added = _by_group(pixels, weights[:, row, column, None], node.params["groups"])
        y[:, to_rows, to_columns] += added.reshape(batch, height, width, outputs)[:, from_rows, from_columns]
    return y


def _landings(axis: Axis, inputs: int, outputs: int) -> Iterator[tuple[int, slice, slice]]:
    """Each tap along an axis, with the inputs that it takes to somewhere inside the output, and where that is."""
    for tap in range(axis.kernel):
        shift = tap * axis.dilation - axis.before
        first, last = max(-(shift // axis.stride), 0), min((outputs - 1 - shift) // axis.stride, inputs - 1)
        if first <= last:
            landed = slice(first * axis.stride + shift, last * axis.stride + shift + 1, axis.stride)
            yield tap, slice(first, last + 1), landed
