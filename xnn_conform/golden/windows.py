"""Sliding windows over `[N, H, W, C]` images."""

import math

import numpy as np

from ..core import Array, Node
from ..ops.windows import SAME_PADDING, Axis, declared_axes


def _coordinates(axis: Axis, size: int, *, same_padding: bool) -> Array:
    """The coordinate that each tap of each output reads, `[outputs, kernel]`. Some lie outside the image."""
    span = (axis.kernel - 1) * axis.dilation + 1
    if same_padding:
        outputs = math.ceil(size / axis.stride)
        before = max((outputs - 1) * axis.stride + span - size, 0) // 2
    else:
        outputs, before = (size + axis.before + axis.after - span) // axis.stride + 1, axis.before
    return np.arange(outputs)[:, None] * axis.stride + np.arange(axis.kernel) * axis.dilation - before


def windows(node: Node, x: Array, filler: float | None) -> Array:
    """Each output pixel's window, `[N, OH, OW, KH, KW, C]`. Padding is `filler`, or else the nearest pixel."""
    batch, height, width, channels = x.shape
    rows, columns = (
        _coordinates(axis, size, same_padding=SAME_PADDING in node.flags)
        for axis, size in zip(declared_axes(node), (height, width), strict=True)
    )
    if filler is None:
        rows, columns = np.clip(rows, 0, height - 1), np.clip(columns, 0, width - 1)
    else:
        # One more row and column hold the filler. The index -1 names them too.
        bordered = np.full((batch, height + 1, width + 1, channels), filler, x.dtype)
        bordered[:, :height, :width] = x
        x, rows, columns = bordered, np.clip(rows, -1, height), np.clip(columns, -1, width)
    taps: Array = x[:, rows[:, None, :, None], columns[None, :, None, :]]
    return taps
