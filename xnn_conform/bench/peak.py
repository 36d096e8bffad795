"""Measuring the highest rates of arithmetic and of copying that one core reaches."""

from collections.abc import Callable

import numpy as np

from .timer import time_calls
from .work import Work

_TRIES = 200


def peak_rate(work: Work, seconds: float = 0.1) -> float | None:
    """Measures the peak: FLOP/s for work that has float products, and bytes a second for work with none."""
    if work.flops:
        return None if work.integer_products else _multiply_add_rate(seconds)
    return _copy_rate(work.bytes, seconds) if work.bytes > 1 else None


def _multiply_add_rate(seconds: float) -> float | None:
    try:
        from ..simd.native import aligned_zeros, ffi, select_isa
    except ImportError:  # Other backends can be timed without the compiled kernels.
        return None
    isa = select_isa(None)
    _, kernel = isa.kernel("peak_fp32")
    scratch = ffi.from_buffer(aligned_zeros(4096).data)
    flops = 2 * isa.lanes * isa.constant("peak_instructions")
    return flops / _best_time(lambda: kernel(ffi.NULL, 0, scratch), seconds)


def _copy_rate(size: int, seconds: float) -> float:
    """Measures a copy that touches `size` bytes, and so meets the same caches as the workload."""
    source, destination = np.ones((2, size // 2), np.uint8)
    return size / _best_time(lambda: np.copyto(destination, source), seconds)


def _best_time(action: Callable[[], object], seconds: float) -> float:
    return min(time_calls(action, seconds, _TRIES)[0])
