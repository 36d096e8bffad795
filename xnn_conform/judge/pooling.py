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
    """Marks pixels that leave a result open. XNNPACK tests finite ones (test/subgraph/max-pooling-2d.cc:123)."""
    return 1.0 * (x.is_open if precision.profile.defines_special_values else ~x.is_finite)


def _in_padding(node: Node, precision: Precision, x: Interval) -> Array:
    """Marks the windows that hold no pixel, if their results are open (test/subgraph/stencil.h:61)."""
    return np.asarray(not precision.profile.defines_special_values and pooling.pixels_inside(node, x.low) == 0)


def average(node: Node, precision: Precision, x: Interval) -> Interval:
    rows, columns = declared_axes(node)
    total = summed(node, precision, partial(pooling.window_sum, node), x, rows.kernel * columns.kernel, scaled=True)
    count = np.maximum(pooling.pixels_inside(node, x.low), 1)
    return precision.after_roundings(total.map(lambda ends: ends / count), 3).opened(_in_padding(node, precision, x))


def maximum(node: Node, precision: Precision, x: Interval) -> Interval:
    pool = partial(pooling.max_pooling, node)
    y, unspecified = x.map(pool).opened(_in_padding(node, precision, x)), _unspecified(x, precision)
    return y.opened(pool(unspecified) > 0) if unspecified.any() else y


def argmax(node: Node, precision: Precision, x: Interval) -> list[Interval]:
    def winners(both_ends: Array) -> list[Array]:
        taps = Interval(*np.split(both_ends, 2, -1))
        least, certain = taps.low.max(1), taps.low.argmax(1)
        # Where the taps are uncertain, any may win that can reach the greatest lower end.
        contenders, uncertain = taps.high >= least[:, None], taps.is_wide.any(1)
        first = np.where(uncertain, contenders.argmax(1), certain)
        last = np.where(uncertain, contenders.shape[1] - 1 - contenders[:, ::-1].argmax(1), certain)
        return [least, taps.high.max(1), first, last, _unspecified(taps, precision).max(1)]

    least, greatest, first, last, free = pooling.map_argmax_taps(node, winners, np.concatenate([x.low, x.high], -1))
    results = (
        [Interval.point(least), Interval.point(first)]
        if x.exact
        else [Interval(least, greatest), Interval(first, last)]
    )
    return [result.opened(free > 0) for result in results]


def unpooling(node: Node, precision: Precision, x: Interval, index: Interval) -> Interval:
    rows, columns = declared_axes(node)
    taps, place = rows.kernel * columns.kernel, partial(pooling.unpooling, node)
    chosen = np.clip(index.low, -1, taps).astype(np.int64)
    y = x.map(lambda ends: place(ends, chosen))
    if not precision.profile.defines_special_values and place(np.ones(x.shape), chosen).sum() < x.low.size:
        # We drop a value, which may be written anywhere. Indices come from a pooling (xnnpack.h:1111), and XNNPACK
        # tests no padding (test/subgraph/unpooling-2d.cc:62).
        return Interval.anything(y.shape)
    for tap in range(taps if index.is_wide.any() else 0):
        y = y.opened(place(index.is_wide & index.holds(tap), np.full(x.shape, tap)))
    return y


def bilinear_resize(node: Node, precision: Precision, x: Interval) -> Interval:
    finite = x.finite_part()
    y = finite.map(partial(resize.resize_bilinear, node))
    # A position rounded to fp32 may slip into the next pixel, so one more on each side counts.
    nearby = np.where(x.is_finite, finite.magnitude, np.inf)
    for axis in resize.axis_order(node, x.low):
        first, _, _ = resize.samples(node, x.low, axis)
        nearby = np.max([nearby.take(first + offset, axis, mode="clip") for offset in (-1, 0, 1, 2)], axis=0)
    value = node.inputs[0]
    span = 2 * nearby + 256 * (value.scale or 0)  # What two pixels, or their codes, can differ by.
    working = precision.working
    weight_error = 2 * (x.shape[1] + x.shape[2]) * FP32.epsilon
    y = y.widened(span * (weight_error + 3 * working.epsilon) + 6 * precision.underflow(working))
    return y.opened(span > working.largest)
