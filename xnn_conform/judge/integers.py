"""Intervals through int32 nodes, which are exact as long as their operands are."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..core import Array, Node
from ..golden.encoding import INT32_MIN, wrapped
from ..golden.formulas import evaluate
from ..golden.pooling import pixels_inside
from ..golden.reduction import term_count
from ..ops import OPS
from .intervals import Interval
from .precision import Precision


def bound(node: Node, precision: Precision, *operands: Interval) -> list[Interval]:
    numbers = [operand.finite_part().low.astype(np.int64) for operand in operands]
    uncertain = [operand.is_wide for operand in operands]
    if OPS[node.op].is_elementwise:
        free = reduce(np.logical_or, uncertain)
    else:
        free = np.array(any(mask.any() for mask in uncertain))
    if not precision.profile.defines_special_values:
        free = free | _unspecified(node, numbers)
    return [Interval.point(y).opened(free) for y in evaluate(node, numbers)]


def _unspecified(node: Node, operands: Sequence[Array]) -> Array:
    """Where a backend that does not define special values may give anything."""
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
