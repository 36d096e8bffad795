"""Operators that change at most the shape."""

import math
from collections.abc import Callable

import numpy as np

from ..core import Array, Shape


def _inferred(sizes: Shape, count: int) -> Shape:
    return tuple(size or count // math.prod(filter(None, sizes)) for size in sizes)


def _fuse_dims(x: Array, axis: int, axes_count: int) -> Array:
    end = axis + axes_count
    return x.reshape(*x.shape[:axis], math.prod(x.shape[axis:end]), *x.shape[end:])


def _split_dim(x: Array, axis: int, splits: Shape) -> Array:
    return x.reshape(*x.shape[:axis], *_inferred(splits, x.shape[axis]), *x.shape[axis + 1 :])


#: Each is called with its node's parameters by name.
RESHAPES: dict[str, Callable[..., Array]] = {
    "copy": lambda x: x,
    "pack_lh": lambda x: x,
    "static_reshape": lambda x, new_shape: x.reshape(_inferred(new_shape, x.size)),
    "static_expand_dims": lambda x, new_axes: np.expand_dims(x, new_axes),
    "fuse_dims": _fuse_dims,
    "split_dim": _split_dim,
}
