"""Sums, means and extremes over axes."""

import math

import numpy as np

from ..core import Array, Node
from ..ops.reduction import reduced_axes, reduction_of
from .encoding import INT32_MAX, INT32_MIN, is_integer, wrapped


def lowest(x: Array) -> float:
    return INT32_MIN if is_integer(x) else -math.inf


def mean(total: Array, count: Array | int) -> Array:
    """Divides a total by its count. Integers are truncated toward zero."""
    quotient: Array = np.sign(total) * (abs(total) // np.maximum(count, 1)) if is_integer(total) else total / count
    return quotient


def total(node: Node, x: Array) -> Array:
    return np.asarray(x.sum(reduced_axes(node, x.shape), keepdims="keep_dims" in node.flags))


def term_count(node: Node, x: Array) -> int:
    return math.prod(x.shape[axis] for axis in reduced_axes(node, x.shape))


def reduce(node: Node, x: Array) -> Array:
    kind, axes, keep = reduction_of(node), reduced_axes(node, x.shape), "keep_dims" in node.flags
    if kind == "static_max":
        return np.asarray(x.max(axes, keepdims=keep, initial=lowest(x)))
    if kind == "static_min":
        return np.asarray(x.min(axes, keepdims=keep, initial=INT32_MAX if is_integer(x) else math.inf))
    if kind.endswith("_squared"):
        x = wrapped(x * x) if is_integer(x) else np.asarray(x * x)
    return mean(total(node, x), term_count(node, x)) if "mean" in kind else total(node, x)
