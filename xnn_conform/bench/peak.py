"""Measuring the highest rates of arithmetic and of copying that one core reaches."""

from collections.abc import Callable

import numpy as np

from .timer import time_calls
from .work import Work

_TRIES = 200
_LONGEST_SECONDS = 0.1


def peak_rate(work: Work) -> float | None:
    """Measures the peak: FLOP/s for work that has float products, and bytes a second for work with none."""
    if work.flops:
        return None if work.integer_products else _multiply_add_rate()
    return _copy_rate(work.bytes) if work.bytes > 1 else None


def _multiply_add_rate() -> float | None:
    try:
        from ..simd.native import aligned_zeros, ffi, select_isa
    except ImportError:  # Other backends can be timed without the compiled kernels.
        return None
    isa = select_isa(None)
    _, kernel = isa.kernel("peak_fp32")
    scratch = ffi.from_buffer(aligned_zeros(4096).data)
    return 2 * isa.lanes * isa.constant("peak_instructions") / _best_time(lambda: kernel(ffi.NULL, 0, scratch))


def _copy_rate(size: int) -> float:
    """Measures a copy that touches `size` bytes, and so meets the same caches as the workload."""
    source, destination = np.ones((2, size // 2), np.uint8)
    return size / _best_time(lambda: np.copyto(destination, source))


def _best_time(action: Callable[[], object]) -> float:
    return min(time_calls(action, _LONGEST_SECONDS, _TRIES)[0])
