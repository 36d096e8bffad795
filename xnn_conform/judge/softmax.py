"""Intervals through softmax, and through attention, which is built on it."""

from functools import partial

import numpy as np

from ..core import Node
from ..golden.attention import by_head, capped
from ..golden.softmax import softmax as formula
from ..ops.unary import EXP_ACCURACY, TANH_ACCURACY
from .intervals import Interval
from .precision import Precision
from .products import bilinear

#: Past this, `exp` of the difference is 0 in any of our formats, however that was rounded.
_VANISHING = 200


def softmax(node: Node, precision: Precision, x: Interval) -> Interval:
    working = precision.working
    masked = x.high == -np.inf
    broken = (~x.is_finite & ~masked).any(-1, keepdims=True) | masked.all(-1, keepdims=True)
    # An absolute error in the exponent is a relative one in the power. The subtraction of the row's maximum is
    # rounded, and so is the scaling by log2(e) inside exp.
    distance = np.minimum(x.high.max(-1, keepdims=True) - x.low, _VANISHING)
    slack = (distance + EXP_ACCURACY.relative) * working.epsilon
    # Measured from the maximum, so that float64 keeps the slack of a large logit.
    shifted = x.map(lambda ends: ends - x.low.max(-1, keepdims=True)).widened(slack)
    low, high = shifted.low, shifted.high
    gap = np.where(masked, 0, high - low)
    least = formula(high) * np.exp(-gap)
    most = np.fmin(formula(low) * np.exp(gap), np.exp(high - low.max(-1, keepdims=True)))

    sum_error = precision.sum_error(np.array(1.0), precision.sum_roundings(x.shape[-1]))
    y = Interval(least / (1 + sum_error), np.fmin(most / np.maximum(1 - sum_error, 0), 1))
    y = precision.after_roundings(y, 4).widened(working.smallest_normal)  # Subnormal results may be flushed.
    y = y.clipped(0, np.inf).where(masked, Interval.point(np.zeros(())))
    if x.exact and precision.profile.defines_special_values:
        return y.where(broken, Interval.point(np.array(np.nan)))
    return y.opened(broken)  # XNNPACK tests finite logits (test/subgraph/softmax.cc:68).


def attention(
    node: Node, precision: Precision, query: Interval, key: Interval, value: Interval, scale: Interval, mask: Interval
) -> Interval:
    def stored(stage: Interval, roundings: int) -> Interval:
        """Each stage may be kept in the working precision, where it can overflow."""
        stage = precision.after_roundings(stage, roundings)
        return stage.opened(stage.magnitude > precision.working.largest)

    def multiplied(a: Interval, b: Interval, roundings: int) -> Interval:
        y, size = bilinear(np.matmul, a, b)
        return stored(y.widened(precision.sum_error(size, a.shape[-1] + roundings)), 1)

    heads = partial(by_head, rank=len(query.shape))
    scaled = stored(bilinear(np.multiply, query, scale)[0], 1)
    logits = multiplied(scaled, key.map(lambda ends: heads(ends).mT), 2)
    if (cap := node.params["cap"]) is not None:
        tanh = TANH_ACCURACY
        squashed = precision.after_roundings(logits, 3).map(partial(capped, node))
        error = np.maximum(tanh.absolute * cap, tanh.relative * squashed.magnitude) * precision.working.epsilon
        logits = stored(squashed.widened(error), 2).opened(logits.is_open)
    masked = Interval(logits.low + mask.low, logits.high + mask.high).opened(logits.is_open | mask.is_open)
    masked = precision.after_roundings(masked, 1)
    # A mask of the lowest finite number may overflow to -inf, which does no harm if the row has a higher logit.
    largest = precision.working.largest
    masked = masked.opened((masked.high > largest) | (masked.low.max(-1, keepdims=True) < -0.99 * largest))
    weights = softmax(node, precision, masked)
    y = multiplied(weights, value.map(heads), 4)
    # A tiled kernel divides last, so its sum has weights of up to 1 each.
    unnormalized = heads(value.finite_part().magnitude).sum(-2, keepdims=True)
    return y.opened(unnormalized > precision.accumulator.largest)
