"""The kernels that quantize and dequantize, which a quantized export leaves around its nodes on the host."""

from functools import partial
from typing import Any

import numpy as np

from ....core import Array
from .table import add_kernels, kernel

#: ExecuTorch chooses no smaller scale than this, and the other one for a tensor of zeros.
_SMALLEST_SCALE, _SCALE_OF_ZEROS = 6.1e-5, 0.1


@kernel("quantize_per_tensor", "quantize_per_token")
def _quantize(x: Array, scale: Any, zero_point: Any, least: int, greatest: int, *_: Any) -> Any:
    return np.clip(np.rint(x * (1 / np.asarray(scale, np.float32))) + zero_point, least, greatest)


@kernel("dequantize_per_tensor", "dequantize_per_token")
def _dequantize(x: Array, scale: Any, zero_point: Any, *_: Any) -> Any:
    return (x.astype(np.float32) - (0 if zero_point is None else zero_point)) * np.asarray(scale, np.float32)


def _per_channel(function: Any, x: Array, scales: Array, zero_points: Array | None, axis: int, *settings: Any) -> Any:
    return np.moveaxis(function(np.moveaxis(x, axis, -1), scales, zero_points, *settings), -1, axis)


def _choose_parameters(x: Array, least: int, greatest: int, axis: int | None) -> tuple[Array, Array]:
    """Chooses the scale and the zero point that span the elements and 0, along one axis or for the whole tensor."""
    low, high = (extreme(x.astype(np.float64), axis, keepdims=True, initial=0) for extreme in (np.min, np.max))
    scale = np.where(high > low, (high - low) / (greatest - least), _SCALE_OF_ZEROS)
    return np.maximum(scale, _SMALLEST_SCALE), np.rint(np.clip(least - low / scale, least, greatest))


@kernel("choose_qparams")
def _choose_for_tensor(x: Array, least: int, greatest: int, *_: Any) -> tuple[Array, ...]:
    return tuple(parameter.ravel() for parameter in _choose_parameters(x, least, greatest, None))


def _embedding(bits: int, table: Array, scales: Array, zero_points: Array | None, *settings: Any) -> Any:
    """Looks up rows of codes, and dequantizes them. A row has one scale for each group of its columns."""
    _least, _greatest, indices, *_ = settings
    codes = table[indices]
    if bits < 8:  # The first of two codes is the high half of a byte, but the first of four is its lowest quarter.
        shifts = np.array((4, 0) if bits == 4 else (0, 2, 4, 6))
        codes = (codes[..., None] >> shifts) % 2**bits - 2 ** (bits - 1)
    steps = scales.reshape(len(table), -1, 1)[indices]
    zeros = None if zero_points is None else zero_points[indices].reshape(steps.shape)
    return _dequantize(codes.reshape(*steps.shape[:-1], -1), steps, zeros).reshape(*indices.shape, -1)


add_kernels(
    {
        "quantize_per_channel": partial(_per_channel, _quantize),
        "dequantize_per_channel": partial(_per_channel, _dequantize),
        "choose_qparams_per_token_asymmetric": lambda x, _: _choose_parameters(x, -128, 127, -1),
    }
)
_EMBEDDING_BITS = {"embedding_byte": 8, "embedding_4bit": 4, "embedding_2bit": 2}
add_kernels({name: partial(_embedding, bits) for name, bits in _EMBEDDING_BITS.items()}, looks_up=5)
