"""Intervals through the unary and binary operators, in the real datatypes."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from itertools import product

import numpy as np

from ..core import Array, Node
from ..golden.elementwise import elementwise
from ..ops import function_of
from .accuracy import allowance
from .intervals import Interval
from .precision import Precision


def bound(node: Node, precision: Precision, *operands: Interval) -> Interval:
    y = true_range(node, operands)
    error = allowance(node, precision, operands, y)
    if error is not None:
        y = y.widened(error)
    return y if precision.profile.defines_special_values else y.opened(_unspecified(node, precision, operands, y))


def true_range(node: Node, operands: Sequence[Interval]) -> Interval:
    """Computes the range of the exact formula over all the numbers in the operands."""
    formula, turning_point = partial(elementwise, node), function_of(node.op).turning_point
    first, last = operands[0], operands[-1]
    samples = [operand.ends() for operand in operands]
    if turning_point is not None and not first.exact:
        samples[0].append(np.clip(turning_point, first.low, first.high))
    y = Interval.spanning(formula(*sample) for sample in product(*samples))
    if node.op == "copysign":  # The sign of a NaN is not specified.
        y = y.where(np.isnan(last.low), Interval(-first.magnitude, first.magnitude))
    if first.exact and last.exact:
        return y
    y = _across_jumps(node.op, first, last, y)
    return y.opened(reduce(np.logical_or, (operand.is_wide & ~operand.is_finite for operand in operands)))


def _across_jumps(op: str, a: Interval, b: Interval, y: Interval) -> Interval:
    """Extends `y` where the operands straddle a pole, a jump or an extreme that no sample has hit."""
    match op:
        case "sine" | "cosine":  # The second derivative is at most 1.
            return y.widened((a.high - a.low) ** 2 / 8).clipped(-1, 1)
        case "reciprocal_square_root":
            return y.opened(a.holds(0))
        case "squared_difference":
            return y.where((a.low <= b.high) & (b.low <= a.high), Interval(0 * y.low, y.high))
        case "multiply" | "prelu":  # Zero times infinity.
            return y.opened((a.holds(0) & np.isinf(b.low)) | (b.holds(0) & np.isinf(a.low)))
        case "divide":
            return y.opened((b.holds(0) & (not b.exact)) | (a.holds(0) & b.holds(0) & a.is_wide))
        case "atan2":
            return y.where(a.holds(0) & (b.low <= 0), Interval(np.array(-math.pi), np.array(math.pi)))
        case "pow":
            return y.opened(((a.low < 0) & b.is_wide) | (a.holds(0) & (b.low < 0)))
        case "modulus":
            quotients = Interval.spanning(np.trunc(x / divisor) for x, divisor in product(a.ends(), b.ends()))
            wraps = (a.is_wide | b.is_wide) & (quotients.is_wide | b.holds(0)) & np.isfinite(y.low)
            return y.where(wraps, Interval(np.where(a.low < 0, -b.magnitude, 0), np.where(a.high > 0, b.magnitude, 0)))
    return y


def _unspecified(node: Node, precision: Precision, operands: Sequence[Interval], y: Interval) -> Array:
    """Marks the elements for which a backend that does not define special values may give anything."""
    function = function_of(node.op)
    if function.follows_ieee and node.inputs[0].datatype.is_float and node.outputs[0].datatype.is_float:
        return np.array(False)
    a, b = operands[0], operands[-1]
    # XNNPACK's tests draw no NaN (src/xnnpack/buffer.h:977), and do not look for one (test/subgraph/binary.cc:265).
    special = np.isnan(a.low) | np.isnan(b.low) | np.isnan(y.low)
    if function.tested:  # None has an infinity.
        special = special | ~a.is_finite
    least, greatest = function.specified
    special = special | (a.low < least) | (a.high > greatest)
    match node.op:
        case "modulus":  # C gives NaN.
            special = special | b.holds(0)
        case "leaky_relu" if abs(node.params["negative_slope"]) < precision.working.smallest_normal:
            special = special | (a.low == -np.inf)  # Times a flushed slope, that is NaN.
    return np.asarray(special)
