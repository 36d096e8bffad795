"""Timing Python callables in turns, as `xnn-conform bench` times runtimes."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from xnn_conform.bench.timer import time_turn


def median_seconds(calls: Sequence[Callable[[], object]], seconds: float) -> list[float]:
    """Each call's time on this thread. The order reverses each round, so that noise falls on all alike."""
    turns: list[tuple[Callable[[], object], list[float]]] = [(call, []) for call in calls]
    deadline, order = time.perf_counter() + seconds, 1
    while len(turns[0][1]) < 3 or time.perf_counter() < deadline:
        for call, times in turns[::order]:
            times.append(time_turn(call, on_this_thread=True))
        order = -order
    return [float(np.median(times)) for _, times in turns]
