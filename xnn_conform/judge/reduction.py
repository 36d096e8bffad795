"""Intervals through sums, means and extremes, whether over axes or over windows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..core import QUANTIZED, Array, Node
from ..golden import reduction
from ..ops.reduction import reduction_of
from .intervals import Interval
from .precision import FP32, Precision
from .products import holds_integers

Summation = Callable[[Array], Array]

#: Of a sum of codes to fp32, of the ratio of the scales, and of their product.
_SCALING_ROUNDINGS = 3


def bound(node: Node, precision: Precision, x: Interval) -> Interval:
    kind, count = reduction_of(node), reduction.term_count(node, x.low)
    total = partial(reduction.total, node)
    if kind in ("static_max", "static_min"):
        free = x.is_open | (np.isnan(x.low) & (not precision.profile.defines_special_values))
        return x.map(partial(reduction.reduce, node)).opened(total(free) > 0)
    if kind.endswith("_squared"):
        x = _squares(x, precision)
    y = summed(node, precision, total, x, count, scaled="mean" in kind, squares=kind.endswith("_squared"))
    if "mean" not in kind:
        return y
    # The mean of nothing is NaN, which XNNPACK does not ask for (test/subgraph/static-reduce.cc:241).
    is_open = np.array(count == 0 and not precision.profile.defines_special_values)
    return precision.after_roundings(y.map(lambda ends: ends / np.float64(count)), 3).opened(is_open)


def summed(
    node: Node, precision: Precision, total: Summation, x: Interval, count: int, *, scaled: bool, squares: bool = False
) -> Interval:
    """Bounds a sum of at most `count` terms. If it is to be `scaled`, so may its partial sums be."""
    finite, source = x.finite_part(), node.inputs[0]
    integers = not scaled and source.datatype.is_float and holds_integers(finite)
    y, size = finite.map(total), total(finite.magnitude)
    error = precision.sum_error(size, precision.sum_roundings(count + 1), integers=integers)
    if source.datatype in QUANTIZED and not precision.profile.sums_in_blocks:
        error = error + 2 * FP32.epsilon * count * 256 * (source.scale or 0)  # The zero point's share may go last.
    elif source.datatype in QUANTIZED and not squares:  # Only scaling the exact sum rounds.
        # The terms here are not exact, though: each was rounded to fp32, and they are summed in float64.
        own_error = size * (FP32.epsilon + count * np.finfo(np.float64).eps)
        error = precision.sum_error(y.magnitude, _SCALING_ROUNDINGS) + own_error
    y = y.widened(error)
    if finite is x:
        return y
    depends = total(1.0 * ~x.is_finite) > 0
    if not (x.exact and precision.profile.defines_special_values):
        return y.opened(depends)  # XNNPACK tests finite terms (test/subgraph/static-reduce.cc:201).
    return y.where(depends & np.isfinite(error), x.map(total))


def _squares(x: Interval, precision: Precision) -> Interval:
    if x.exact:
        squares = x.map(np.square)
    else:
        squares = Interval(np.square(np.clip(0, x.low, x.high)), np.square(x.magnitude)).opened(x.is_open)
    # Rounding a square to fp32 counts among the roundings of the sum.
    return squares if precision.working is FP32 else squares.hull(precision.working.neighbours(squares))
