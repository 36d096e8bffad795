"""Buffers that show a stray access."""

import ctypes
import math
import mmap
import os

import numpy as np

from ..core import Array, Datatype, Shape

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mprotect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)

_PROT_NONE = 0
#: Large and finite in every datatype: a kernel may multiply what it over-reads by zero, but any other use of it shows.
CANARY = 0x4F
_MARGIN = 256
#: Every float type reads 0xFF bytes as NaN. For integers it would be -1 or 255, which are likely results.
_FLOAT_POISON, _INTEGER_POISON = 0xFF, 0x5B


def poison_byte(datatype: Datatype) -> int:
    return _FLOAT_POISON if datatype.is_float else _INTEGER_POISON


class GuardedBuffer:
    """A poisoned array between canary bytes, with an inaccessible page behind it.

    With no `read_slack` the array ends at that page, so that even a read past it faults. To be `least_aligned`,
    it may end one element short of that.
    """

    def __init__(self, shape: Shape, datatype: Datatype, read_slack: int, *, least_aligned: bool = False) -> None:
        count, width = math.prod(shape), datatype.storage.itemsize
        size = count * width
        tail = max(_MARGIN, -(-read_slack // 64) * 64) if read_slack else 0
        if least_aligned and count % 2 == 0:
            tail += width
        usable = -(-(_MARGIN + size + tail) // mmap.PAGESIZE) * mmap.PAGESIZE
        try:
            pages = np.frombuffer(mmap.mmap(-1, usable + mmap.PAGESIZE, flags=mmap.MAP_PRIVATE), np.uint8)
        except OSError as error:
            raise MemoryError from error
        if _libc.mprotect(pages.ctypes.data + usable, mmap.PAGESIZE, _PROT_NONE):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        start, end = usable - tail - size, usable - tail
        self._before, self._after = pages[start - _MARGIN : start], pages[end:usable]
        self._before[:] = self._after[:] = CANARY
        self._bytes, self._poison = pages[start:end], poison_byte(datatype)
        self.array: Array = self._bytes.view(datatype.storage).reshape(shape)
        self.poison()

    def poison(self) -> None:
        self._bytes.fill(self._poison)

    def is_poisoned(self) -> bool:
        return self._bytes.tobytes().count(self._poison) == self._bytes.size

    def damaged_side(self) -> str | None:
        """Where something wrote outside the array, if it did."""
        if self._after.tobytes().count(CANARY) != self._after.size:
            return "past the end"
        if self._before.tobytes().count(CANARY) != self._before.size:
            return "before the start"
        return None


def least_aligned_copy(array: Array) -> Array:
    """A read-only copy that starts one element past a multiple of 64 bytes."""
    memory = np.empty(array.nbytes + 64, np.uint8)
    start = (array.itemsize - memory.ctypes.data) % 64
    moved: Array = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    moved[...] = array
    moved.flags.writeable = False
    return moved
