"""Rotary position embedding."""

import numpy as np

from ..core import Array


def halves(x: Array, weights: Array) -> list[Array]:
    """The real and imaginary parts of `x [..., T, heads, C]`, then those of each token's weights."""
    return [*np.split(x, 2, -1), *np.split(weights[: x.shape[-3], None], 2, -1)]


def rope(x: Array, weights: Array) -> Array:
    real, imaginary, cosine, sine = halves(x, weights)
    return np.concatenate([real * cosine - imaginary * sine, real * sine + imaginary * cosine], -1)
