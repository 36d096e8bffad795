"""Scaled dot-product attention."""

import numpy as np

from ..core import Array, Node
from .softmax import softmax


def by_head(x: Array, rank: int) -> Array:
    """Gives a multi-query key or value a head axis, along which it broadcasts."""
    return x if x.ndim == rank else x[..., None, :, :]


def capped(node: Node, logits: Array) -> Array:
    cap = node.params["cap"]
    return logits if cap is None else cap * np.tanh(logits / cap)


def attention(node: Node, query: Array, key: Array, value: Array, scale: Array, mask: Array) -> Array:
    logits = capped(node, (query * scale) @ by_head(key, query.ndim).mT)
    y: Array = softmax(logits + mask) @ by_head(value, query.ndim)
    return y
