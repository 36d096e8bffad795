"""Intervals through poolings, unpooling and resizing."""

from functools import partial

import numpy as np

from ..core import Array, Node
from ..golden import pooling, resize
from ..ops.windows import declared_axes
from .intervals import Interval
from .precision import FP32, Precision
from .reduction import summed


def _unspecified(x: Interval, precision: Precision) -> Array:
    """1 for each element whose dependants are open."""
    return 1.0 * (x.is_open if precision.profile.defines_special_values else ~x.is_finite)


def _in_padding(node: Node, precision: Precision, x: Interval) -> Array:
    """The windows that hold no pixel, if those are open."""
    return np.asarray(not precision.profile.defines_special_values and pooling.pixels_inside(node, x.low) == 0)


def average(node: Node, precision: Precision, x: Interval) -> Interval:
    rows, columns = declared_axes(node)
    total = summed(node, precision, partial(pooling.window_sum, node), x, rows.kernel * columns.kernel, scaled=True)
    count = np.maximum(pooling.pixels_inside(node, x.low), 1)
    return precision.after_roundings(total.map(lambda ends: ends / count), 3).opened(_in_padding(node, precision, x))


def maximum(node: Node, precision: Precision, x: Interval) -> Interval:
    pool = partial(pooling.max_pooling, node)
    return x.map(pool).opened((pool(_unspecified(x, precision)) > 0) | _in_padding(node, precision, x))


def argmax(node: Node, precision: Precision, x: Interval) -> list[Interval]:
    taps = x.map(partial(pooling.argmax_taps, node))
    values, index = taps.map(lambda ends: ends.max(3)), Interval.point(taps.low.argmax(3))
    # Where the taps are uncertain, any may win that can reach the greatest lower end.
    contenders = taps.high >= values.low[:, :, :, None]
    span = Interval(1.0 * contenders.argmax(3), contenders.shape[3] - 1.0 - contenders[:, :, :, ::-1].argmax(3))
    free, uncertain = np.asarray(_unspecified(taps, precision).any(3)), np.asarray(taps.is_wide.any(3))
    return [values.opened(free), index.where(uncertain, span).opened(free)]


def unpooling(node: Node, precision: Precision, x: Interval, index: Interval) -> Interval:
    rows, columns = declared_axes(node)
    taps, place = rows.kernel * columns.kernel, partial(pooling.unpooling, node)
    chosen = np.clip(index.low, -1, taps).astype(np.int64)
    y = x.map(lambda ends: place(ends, chosen))
    if not precision.profile.defines_special_values and place(np.ones(x.shape), chosen).sum() < x.low.size:
        return Interval.anything(y.shape)  # We drop a value, which XNNPACK may write anywhere.
    for tap in range(taps if index.is_wide.any() else 0):
        y = y.opened(place(index.is_wide & index.holds(tap), np.full(x.shape, tap)))
    return y


def bilinear_resize(node: Node, precision: Precision, x: Interval) -> Interval:
    finite = x.finite_part()
    y = finite.map(partial(resize.resize_bilinear, node))
    # A position rounded to fp32 may slip into the next pixel, so one more on each side counts.
    nearby = np.where(x.is_finite, finite.magnitude, np.inf)
    for axis in (2, 1):
        first, _, _ = resize.samples(node, x.low, axis)
        nearby = np.max([nearby.take(first + offset, axis, mode="clip") for offset in (-1, 0, 1, 2)], axis=0)
    value = node.inputs[0]
    span = 2 * nearby + 256 * (value.scale or 0)  # What two pixels, or their codes, can differ by.
    working = precision.working
    weight_error = 2 * (x.shape[1] + x.shape[2]) * FP32.epsilon
    y = y.widened(span * (weight_error + 3 * working.epsilon) + 6 * precision.underflow(working))
    return y.opened(span > working.largest)
