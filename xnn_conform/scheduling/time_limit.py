"""Ending a timed run on time, whatever it is waiting for."""

import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_REPEAT_SECONDS = 1


class OutOfTime(BaseException):
    """Raised at any line when the time is up. A worker that it interrupts cannot be used again."""


class Deadlines(NamedTuple):
    """The times at which a run must stop, on the monotonic clock."""

    #: No case is started after this.
    last_start: float = math.inf
    #: Whatever is still under way is stopped.
    end: float = math.inf

    @staticmethod
    def after(started: float, seconds: float | None) -> "Deadlines":
        """Gives a run's deadlines. With writing its reports, it may take a tenth longer than asked and five seconds."""
        return Deadlines(started + seconds, started + 1.05 * seconds + 1.5) if seconds else Deadlines()

    def may_start(self, *_: object) -> bool:
        return time.monotonic() < self.last_start


@contextmanager
def time_limit(end: float) -> Iterator[None]:
    """Raises OutOfTime in the block at `end`. A finite limit works only in the main thread."""
    if math.isinf(end):
        yield
        return

    def interrupt(*_: object) -> None:
        raise OutOfTime

    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        # It is repeated because an exception is lost if it comes while a finalizer runs.
        signal.setitimer(signal.ITIMER_REAL, max(end - time.monotonic(), 1e-6), _REPEAT_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
