"""Convolutions, without their bias."""

import numpy as np

from ..core import Array, Node
from ..ops.windows import declared_axes
from .windows import map_windows


def _by_group(x: Array, weights: Array, groups: int) -> Array:
    """`x [pixels, taps, G*I]` times `weights [G*O, taps, I]` gives `[pixels, G*O]`."""
    pixels, (outputs, taps, inputs) = len(x), weights.shape
    left = x.reshape(pixels, taps, groups, inputs).transpose(2, 0, 1, 3).reshape(groups, pixels, taps * inputs)
    right = weights.reshape(groups, outputs // groups, taps * inputs).swapaxes(1, 2)
    product: Array = (left @ right).swapaxes(0, 1).reshape(pixels, outputs)
    return product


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
    # What lands outside goes to one more row and column, which are dropped.
    y = np.zeros((batch, sizes[0] + 1, sizes[1] + 1, outputs), x.dtype)
    pixels = x.reshape(batch * height * width, 1, channels)
    for tap in np.ndindex(weights.shape[1:3]):
        rows, columns = (
            np.clip(np.arange(size) * axis.stride + offset * axis.dilation - axis.before, -1, end)
            for axis, size, offset, end in zip(axes, (height, width), tap, sizes, strict=True)
        )
        added = _by_group(pixels, weights[:, tap[0], tap[1], None], node.params["groups"])
        y[:, rows[:, None], columns] += added.reshape(batch, height, width, outputs)
    return y[:, :-1, :-1]
