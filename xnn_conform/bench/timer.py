"""Timing backends in turns, in one process and on the same buffers, so that noise falls on all of them alike."""

import contextlib
import gc
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import median

from ..backends import Backend
from ..graph import Case
from ..runtime import Runtime
from ..runtime.guards import GuardedBuffer

#: A turn is long enough to warm the caches, and short enough for the machine to stay as it was.
_TURN_SECONDS = 0.004
_FEWEST_ROUNDS = 3
_MOST_BUILDS = 5
#: Aligns each buffer whose size allows it, and leaves room for kernels that read past the end.
_SLACK = 64
_POLL_SECONDS = 0.001
_LONGEST_SPIN_SECONDS = 0.5


@dataclass
class Samples:
    """One backend's times, in seconds."""

    create: list[float] = field(default_factory=list)
    reshape: list[float] = field(default_factory=list)
    #: One for each round: the median invoke of its turn.
    invoke: list[float] = field(default_factory=list)


def time_in_turns(backends: Sequence[Backend], case: Case, seconds: float) -> list[Samples]:
    """Runs in a worker. `seconds` is for the rounds of all backends together."""
    samples = [Samples() for _ in backends]
    runtimes = [_build(backend, case, times, seconds / 10) for backend, times in zip(backends, samples, strict=True)]
    _share_buffers(runtimes, case)
    turns = list(zip(runtimes, samples, strict=True))
    # A plug-in may wait for a device or another process.
    on_this_thread = case.threads == 1 and all(backend.name in ("golden", "simd", "xnnpack") for backend in backends)
    gc.disable()
    deadline = time.perf_counter() + seconds
    while len(samples[0].invoke) < _FEWEST_ROUNDS or time.perf_counter() < deadline:
        for runtime, times in turns:
            if case.threads > 1:
                wait_for_idle_threads()
            times.invoke.append(time_turn(runtime.invoke, on_this_thread))
        turns.reverse()
    return samples


def wait_for_idle_threads() -> None:
    """A pool's threads spin after their last task, on the cores that the next backend needs."""
    deadline = time.perf_counter() + _LONGEST_SPIN_SECONDS
    while _running_threads() > 1 and time.perf_counter() < deadline:
        time.sleep(_POLL_SECONDS)


def _running_threads() -> int:
    """By their state. Their processor time would not tell, since it advances only with the scheduler's ticks."""
    states = []
    for stat in Path("/proc/self/task").glob("*/stat"):
        with contextlib.suppress(OSError):  # The thread has just ended.
            states.append(stat.read_bytes().rpartition(b")")[2].split()[0])
    return states.count(b"R")


def _build(backend: Backend, case: Case, times: Samples, seconds: float) -> Runtime:
    """Creates and reshapes new runtimes for a while, and gives the last."""
    backend.load()
    deadline = time.perf_counter() + seconds
    while True:
        start = time.perf_counter()
        runtime = backend.create(case.subgraph, threads=case.threads, flags=case.flags)
        created = time.perf_counter()
        runtime.reshape(case.steps[0].shapes)
        times.create.append(created - start)
        times.reshape.append(time.perf_counter() - created)
        if len(times.create) == _MOST_BUILDS or time.perf_counter() > deadline:
            return runtime
        runtime.close()


def _share_buffers(runtimes: Sequence[Runtime], case: Case) -> None:
    buffers = {
        name: GuardedBuffer(runtimes[0].shape(name), value.datatype, _SLACK).array
        for name, value in case.subgraph.values.items()
        if value.is_external
    }
    for name, array in case.steps[0].inputs.items():
        buffers[name][...] = array
    for runtime in runtimes:
        runtime.setup(buffers)


def time_turn(invoke: Callable[[], object], on_this_thread: bool) -> float:
    """The first invoke meets cold caches and sleeping threads, so it counts only if that is lost in its length."""
    first = _repeat(invoke, 0, on_this_thread)
    return first if first > 10 * _TURN_SECONDS else _repeat(invoke, _TURN_SECONDS, on_this_thread)


def _repeat(invoke: Callable[[], object], seconds: float, on_this_thread: bool) -> float:
    """The median drops short invokes that were preempted. The thread's own clock does that for long ones."""
    processor_start, marks = time.thread_time(), [time.perf_counter()]
    while marks[-1] - marks[0] <= seconds:
        invoke()
        marks.append(time.perf_counter())
    processor_mean = (time.thread_time() - processor_start) / (len(marks) - 1)
    typical = median(end - start for start, end in pairwise(marks))
    return min(typical, processor_mean) if on_this_thread and processor_mean else typical
