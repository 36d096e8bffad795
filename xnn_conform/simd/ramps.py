"""Unary operators between quantized types that are straight on each side of zero (see `struct xc_ramps`)."""

import functools
from typing import Any

import numpy as np

from ..core import Array
from ..ops import bounds_of
from .operations import Operation
from .rescaling import FP32_MAX, scale_of

#: Each operator's slopes below and above zero. That of `leaky_relu` below zero is a parameter.
_SLOPES = {"abs": (-1, 1), "clamp": (1, 1), "convert": (1, 1), "leaky_relu": (1, 1), "negate": (-1, -1)}
#: The kernel sees each code as an int8, and so quint8 moved down by 128.
_CODES = np.arange(-128, 128)


def ramps_fields(node: Operation) -> dict[str, Any] | None:
    """Gives the node's part of `struct xc_ramps`, if that can describe it."""
    (x,), (y,) = node.inputs, node.outputs
    if node.op not in _SLOPES or 255 * max(scale_of(x), scale_of(y)) > FP32_MAX:
        return None
    below, above = (slope * scale_of(x) / scale_of(y) for slope in _SLOPES[node.op])
    below *= node.params.get("negative_slope", 1)
    if not max(abs(below), abs(above)) < 256:
        return None
    least, greatest = (code - y.zero_point for code in y.datatype.code_range)
    low, high = (round(min(max(bound / scale_of(y), least), greatest)) for bound in bounds_of(node))
    shift = x.datatype.code_range[0] + 128
    fields = _fit(below, above, x.zero_point - shift, y.zero_point, low, high)
    return fields and fields | {"flip": shift}


@functools.lru_cache(1024)
def _fit(below: float, above: float, x_zero: int, y_zero: int, low: int, high: int) -> dict[str, Any] | None:
    """`low` and `high` bound the results, and count from `y_zero`."""
    lines = [np.rint((_CODES - x_zero) * slope).astype(np.int64) for slope in dict.fromkeys((below, above))]
    unbounded = np.where(x_zero > _CODES, lines[0], lines[-1])
    results = unbounded.clip(low, high)
    (free,) = np.nonzero(results == unbounded)
    ramps = [_ramp(line + y_zero) for line in lines]
    if not free.size or None in ramps:
        return None
    first, last = free[0], free[-1]
    if last - first >= free.size or (results[:first] != results[0]).any() or (results[last + 1 :] != results[-1]).any():
        return None
    return {
        "ramps": ramps,
        "is_bent": len(ramps) > 1,
        "zero": x_zero,
        "first": int(_CODES[first]),
        "last": int(_CODES[last]),
        "before": int(results[0] + y_zero) % 256,
        "after": int(results[-1] + y_zero) % 256,
    }


def _ramp(line: Array) -> list[bytes] | None:
    """Gives the `struct xc_ramp` that has exactly these results for `_CODES`, if there is one."""
    table = np.roll(line, 128).reshape(16, 16)
    starts = table[:, :1]
    rises = (table - starts).min(axis=0)
    carries = table - starts - rises
    ranks = carries.sum(axis=0)
    thresholds = np.where(carries, 0, ranks).max(axis=1, keepdims=True)
    if (carries != (ranks > thresholds)).any():
        return None
    return [part.astype(np.uint8).tobytes() for part in (starts, rises, ranks, thresholds)]
