"""Locks in a forked child. The threads that held them are gone there, and would never release them."""

import os
import threading
from collections import defaultdict
from typing import Any
from weakref import WeakSet

#: The objects whose `_lock` is replaced in a child. Those that shared a lock share the new one.
lock_owners: WeakSet[Any] = WeakSet()


def _renew_locks() -> None:
    renewed: dict[object, object] = defaultdict(threading.RLock)
    for owner in lock_owners:
        owner._lock = renewed[owner._lock]


os.register_at_fork(after_in_child=_renew_locks)
