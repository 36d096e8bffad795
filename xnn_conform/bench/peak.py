"""What one core of this processor can do at best."""

import time
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from .work import Work

_TRIES = 200
_LONGEST_SECONDS = 0.1


def peak_rate(work: Work) -> float | None:
    """FLOP/s for work that has float products, and bytes a second for work that has no products."""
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
    """Of a copy that touches as much memory, and so meets the same caches."""
    source, destination = np.ones((2, size // 2), np.uint8)
    return size / _best_time(lambda: np.copyto(destination, source))


def _best_time(action: Callable[[], object]) -> float:
    marks = [time.perf_counter()]
    while len(marks) < _TRIES and marks[-1] - marks[0] < _LONGEST_SECONDS:
        action()
        marks.append(time.perf_counter())
    return min(end - start for start, end in pairwise(marks))
