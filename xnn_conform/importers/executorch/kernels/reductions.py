"""The kernels that reduce or sort along axes, and the normalizations."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ....core import Array
from .table import add_kernels, kernel, widened

Axes = int | Sequence[int] | None


def _reduce(function: Callable[..., Any], x: Array, axes: Axes = None, keep: bool = False, *_: Any) -> Any:
    """Reduces over `axes`, or over all if there are none. A tensor of rank 0 counts as having one axis."""
    chosen = tuple(np.atleast_1d(() if axes is None else axes)) if x.ndim else ()
    return function(widened(x), axis=chosen or None, keepdims=keep)


def _extreme(find: Callable[..., Any], x: Array, axis: int, keep: bool) -> tuple[Array, Array]:
    """Gives the greatest or least elements along an axis, and their indices."""
    indices = find(widened(x), axis, keepdims=True)
    values = np.take_along_axis(x, indices, axis)
    return (values, indices) if keep else (values.squeeze(axis), indices.squeeze(axis))


@kernel("var", promotes=True)
def _variance(x: Array, axes: Axes, correction: float | None, keep: bool) -> Any:
    return _reduce(partial(np.var, ddof=1 if correction is None else correction), x, axes, keep)


add_kernels(
    {
        "sum": partial(_reduce, np.sum),
        "mean": partial(_reduce, np.mean),
        "mean.dtype_out": lambda x, _: _reduce(np.mean, x),
        "prod": lambda x, _: _reduce(np.prod, x),
        "prod.int_out": partial(_reduce, np.prod),
        "cumsum": lambda x, axis, _: np.cumsum(widened(x), axis),
        "var.out": lambda x, axes, unbiased, keep: _variance(x, axes, int(unbiased), keep),
        "var_mean": lambda x, axes, correction, keep: (
            _variance(x, axes, correction, keep),
            _reduce(np.mean, x, axes, keep),
        ),
    },
    promotes=True,
)
add_kernels(
    {
        **dict.fromkeys(["amax", "max"], partial(_reduce, np.max)),
        **dict.fromkeys(["amin", "min"], partial(_reduce, np.min)),
        "any": partial(_reduce, np.any),
        "argmax": lambda x, axis, keep: np.argmax(widened(x), axis, keepdims=keep),
        "argmin": lambda x, axis, keep: np.argmin(widened(x), axis, keepdims=keep),
        "max.dim_max": partial(_extreme, np.argmax),
        "min.dim_min": partial(_extreme, np.argmin),
    },
    rounds=False,
)


@kernel("topk", rounds=False)
def _top(x: Array, count: int, axis: int, largest: bool, _sorted: bool) -> tuple[Array, Array]:
    keys = x.astype(np.float64)
    indices = np.argsort(-keys if largest else keys, axis, stable=True).take(range(count), axis)
    return np.take_along_axis(x, indices, axis), indices


@kernel("_cdist_forward", promotes=True)
def _distances(x: Array, y: Array, power: float, _mode: int | None) -> Any:
    return np.linalg.norm(widened(x)[..., :, None, :] - y[..., None, :, :], power, axis=-1)


@kernel("_log_softmax", promotes=True)
def _log_softmax(x: Array, axis: int, _half_to_float: bool) -> Any:
    shifted = widened(x) - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _standardize(x: Array, axes: Sequence[int], epsilon: float) -> tuple[Array, Array, Array]:
    """Gives `x` with mean 0 and variance 1, its mean, and the reciprocal of its standard deviation."""
    mean, factor = _reduce(np.mean, x, axes, True), 1 / np.sqrt(_reduce(np.var, x, axes, True) + epsilon)
    return (x - mean) * factor, mean, factor


def _affine(x: Array, gain: Array | None, shift: Array | None, trailing_axes: int = 0) -> Any:
    expand = (..., *[None] * trailing_axes)
    return x * (1 if gain is None else gain[expand]) + (0 if shift is None else shift[expand])


@kernel("native_layer_norm", promotes=True)
def _layer_norm(x: Array, shape: list[int], gain: Array | None, shift: Array | None, epsilon: float) -> Any:
    standard, mean, factor = _standardize(x, range(-len(shape), 0), epsilon)
    return _affine(standard, gain, shift), mean, factor


@kernel("native_group_norm", promotes=True)
def _group_norm(x: Array, gain: Array | None, shift: Array | None, *settings: Any) -> Any:
    batch, channels, pixels, groups, epsilon = settings
    standard, mean, factor = _standardize(x.reshape(batch, groups, channels // groups * pixels), [2], epsilon)
    return _affine(standard.reshape(x.shape), gain, shift, x.ndim - 2), mean[..., 0], factor[..., 0]


@kernel("_native_batch_norm_legit_no_training", promotes=True)
def _batch_norm(x: Array, gain: Array | None, shift: Array | None, *settings: Any) -> Any:
    mean, variance, _momentum, epsilon = settings
    factor = 1 / np.sqrt(widened(variance) + epsilon)
    return _affine(_affine(x, factor, -mean * factor, x.ndim - 2), gain, shift, x.ndim - 2)


@kernel("_native_batch_norm_legit.no_stats_out", promotes=True)
def _instance_norm(x: Array, gain: Array | None, shift: Array | None, *settings: Any) -> Any:
    _training, _momentum, epsilon = settings
    standard, mean, factor = _standardize(x, [0, *range(2, x.ndim)], epsilon)
    return _affine(standard, gain, shift, x.ndim - 2), mean.ravel(), factor.ravel()
