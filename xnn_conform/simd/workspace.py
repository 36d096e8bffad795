"""The memory for internal values, which runtimes may share."""

import threading

from ..core import Array, Refusal, Status
from .forks import lock_owners
from .native import aligned_zeros


class Workspace:
    """One arena for all the runtimes that are given it, as large as the largest of them needs.

    They take turns if several threads call them. When one makes it grow, the others need no new setup.
    """

    def __init__(self) -> None:
        self._arena = aligned_zeros(0)
        self._lock = threading.RLock()
        lock_owners.add(self)

    @property
    def nbytes(self) -> int:
        return self._arena.size

    def _grow_to(self, size: int) -> bool:
        """Replaces the arena if it is too small, and says whether it did. No invoke needs the old one's content."""
        if size <= self._arena.size:
            return False
        self._arena = allocate(size)
        return True


def allocate(size: int) -> Array:
    try:
        return aligned_zeros(size)
    except MemoryError:
        raise Refusal(Status.out_of_memory, f"could not allocate {size:,} bytes") from None
