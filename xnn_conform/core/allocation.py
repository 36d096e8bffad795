"""Tuning the C library's allocator for work on many large arrays."""

import ctypes
import platform

#: As in glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """glibc would hand each large array's pages back to the system, to be faulted in again for the next one."""
    if platform.libc_ver()[0] == "glibc":
        for setting, size in ((_M_MMAP_THRESHOLD, 2**25), (_M_TRIM_THRESHOLD, 2**27)):
            ctypes.CDLL(None).mallopt(setting, size)
