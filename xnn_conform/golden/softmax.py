"""Softmax along the last axis."""

import numpy as np

from ..core import Array


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    y: Array = powers / powers.sum(-1, keepdims=True)
    return y
