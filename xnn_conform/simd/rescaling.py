"""The last stage of the kernels that compute on unscaled operands (see kernels/unscaled.h)."""

from typing import Any

import numpy as np

from ..core import QUANTIZED, Datatype
from ..ops import bounds_of
from .operations import Operation, Tensor

FP32_MAX = float(np.finfo(np.float32).max)


def scale_of(tensor: Tensor) -> float:
    return tensor.scale or 1.0


def bounds_fields(node: Operation) -> dict[str, Any]:
    """The node's bounds as real numbers, or for int32 as integers."""
    low, high = bounds_of(node)
    if node.outputs[0].datatype is not Datatype.int32:
        return {"low": low, "high": high}
    int_low, int_high = (int(min(max(bound, -(2**31)), 2**31 - 1)) for bound in (low, high))
    return {"int_low": int_low, "int_high": int_high}


def rescaling(node: Operation, unit: float = 1.0) -> dict[str, Any]:
    """The `struct xc_rescaling` for a result in which 1 stands for the real number `unit`."""
    y = node.outputs[0]
    if y.datatype not in QUANTIZED:
        return {"multiplier": unit, **bounds_fields(node)}
    least, greatest = (code - y.zero_point for code in y.datatype.code_range)
    low, high = (min(max(bound / scale_of(y), least), greatest) for bound in bounds_of(node))
    # Beyond these limits every result saturates, or vanishes, just the same. Within them 0 and infinity stay.
    multiplier = min(max(unit / scale_of(y), 1 / FP32_MAX), FP32_MAX)
    return {"multiplier": multiplier, "low": low, "high": high, "zero_point": y.zero_point}
