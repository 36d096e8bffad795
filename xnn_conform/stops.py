"""The signals that ask a command to stop. This imports nothing else of the package."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
#: How long a command has to end its workers and save its results, before another stop interrupts that too.
_GRACE_SECONDS = 30


def interrupt_on_stops() -> None:
    """Makes a stop raise KeyboardInterrupt, except while the command is winding down after an earlier one."""
    interrupted = -math.inf

    def interrupt(_number: int, _frame: object) -> None:
        nonlocal interrupted
        if time.monotonic() - interrupted > _GRACE_SECONDS:
            interrupted = time.monotonic()
            raise KeyboardInterrupt

    for stop in _STOPS:
        # A shell starts its background jobs with SIGINT ignored, but one who ignores SIGHUP, as nohup, means it.
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, interrupt)


@contextlib.contextmanager
def stops_put_off() -> Iterator[None]:
    """Lets a stop take effect only once the block has ended.

    Blocking the signals would not do: another thread could receive them, and new processes would inherit the mask.
    """
    stops = _STOPS if threading.current_thread() is threading.main_thread() else ()
    handlers = {stop: handler for stop in stops if callable(handler := signal.getsignal(stop))}
    received: list[int] = []
    for stop in handlers:
        signal.signal(stop, lambda number, _: received.append(number))
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
    if received:
        signal.raise_signal(received[0])
