"""Intervals through int32 nodes, which are exact if their operands are and something says what they give."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..core import Array, Node
from ..golden.encoding import INT32_MIN, wrapped
from ..golden.formulas import evaluate
from ..golden.pooling import pixels_inside, window_sum
from ..golden.reduction import term_count, total
from ..ops import OPS
from ..ops.reduction import reduction_of
from .intervals import Interval
from .precision import Precision


def bound(node: Node, precision: Precision, *operands: Interval) -> list[Interval]:
    numbers = [operand.finite_part().low.astype(np.int64) for operand in operands]
    uncertain = [operand.is_wide for operand in operands]
    if OPS[node.op].is_elementwise:
        free = reduce(np.logical_or, uncertain)
    else:
        free = np.array(any(mask.any() for mask in uncertain))
    results = [Interval.point(y) for y in evaluate(node, numbers)]
    if not precision.profile.defines_special_values:
        free = free | _unspecified(node, numbers)
        if _is_undefined_upstream(node):
            results = [_or_true_value(results[0], node, numbers)]
    return [y.opened(free) for y in results]


def _is_undefined_upstream(node: Node) -> bool:
    """Whether it can overflow or give a fraction, and XNNPACK has no int32 form of it to say what happens then."""
    op = OPS[node.op]
    sums = op.family == "reduction" and reduction_of(node) not in ("static_max", "static_min")
    return sums or op.multiplies or node.op in ("average_pooling_2d", "rope", "squared_difference", "prelu")


def _or_true_value(ours: Interval, node: Node, operands: Sequence[Array]) -> Interval:
    """Widens our result to both integers beside the true value. It is open where ours wrapped and others may not."""
    reals = [operand.astype(np.float64) for operand in operands]
    (true,) = evaluate(node, reals)
    overflows = ~(abs(true - ours.low) < 1) | (abs(_dividend(node, reals[0])) >= 2**31)
    return ours.hull(Interval(np.floor(true), np.ceil(true))).opened(overflows)


def _dividend(node: Node, x: Array) -> Array:
    """The sum that a mean divides, which a backend may keep in int32. It is 0 for other operators."""
    if node.op == "average_pooling_2d":
        return window_sum(node, x)
    if OPS[node.op].family == "reduction" and "mean" in (kind := reduction_of(node)):
        return total(node, x * x if kind.endswith("_squared") else x)
    return np.zeros(())


def _unspecified(node: Node, operands: Sequence[Array]) -> Array:
    """Marks the elements for which a backend that does not define special values may give anything."""
    a, b = operands[0], operands[-1]
    match node.op:
        case "divide" | "modulus":  # XNNPACK's tests draw no INT_MIN (src/xnnpack/buffer.h:986).
            return np.asarray((a == INT32_MIN) & (b == -1))
        case "copysign":  # Nor does int32 hold this result. x86 wraps it, and Arm saturates it.
            return np.asarray((a == INT32_MIN) & (b >= 0))
        case "pow":
            # Their reference divides 1 by the power after that has wrapped (src/xnnpack/reference-utils.h:84).
            wraps_to_one = (abs(a) != 1) & (abs(wrapped(a ** abs(b))) == 1)
            return np.asarray((b == INT32_MIN) | ((b < 0) & wraps_to_one))
        case "average_pooling_2d" | "max_pooling_2d":  # test/subgraph/stencil.h:61
            return np.asarray(pixels_inside(node, a) == 0)
        case "static_mean" | "static_mean_squared":  # test/subgraph/static-reduce.cc:241
            return np.array(term_count(node, a) == 0)
    return np.array(False)
