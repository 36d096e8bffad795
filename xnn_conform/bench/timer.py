"""Timing backends in turns, so that noise falls on all of them alike."""

import contextlib
import gc
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles
from typing import Protocol

from ..backends import Backend
from ..core import Array, Shape
from ..graph import Case
from ..isolation.python_worker import PythonWorker
from ..isolation.runner.worker import RunnerWorker
from ..runtime import Runtime
from ..runtime.guards import GuardedBuffer
from .reshaping import seeded_inputs

#: A turn is long enough to warm the caches, and short enough for the machine to stay as it was.
_TURN_SECONDS = 0.004
#: A short timing has shorter turns, so that there is room for this many.
_TURNS = 20
_FEWEST_ROUNDS = 3
#: While the ratios of the rounds have a wider interquartile range than this, timing goes on for a little longer.
_STEADY, _EXTRA_SECONDS = 1.1, 0.03
_MOST_BUILDS = 5
#: Aligns each buffer whose size allows it, and leaves room for kernels that read past the end.
_SLACK = 64
_POLL_SECONDS = 0.001
#: Processor time advances with the scheduler's ticks, so a shorter look at it would tell nothing.
_TICK_SECONDS = 0.012
_LONGEST_SPIN_SECONDS = 0.5

#: Invokes for some seconds, at least once. Gives the time of each invoke, and the thread's processor time for all.
Repeat = Callable[[float], tuple[list[float], float]]


@dataclass
class Samples:
    """One backend's times, in seconds."""

    create: list[float] = field(default_factory=list)
    reshape: list[float] = field(default_factory=list)
    #: From the start of create to the end of the first invoke.
    first_result: list[float] = field(default_factory=list)
    #: One for each round: the median invoke of its turn.
    invoke: list[float] = field(default_factory=list)


class Contestant(Protocol):
    """One backend with one case, in the child that its worker shares."""

    def build(self) -> tuple[float, float, float]:
        """Replaces its runtime with a new one. Gives the seconds to create it, to reshape it and to invoke it once."""

    def turn(self, seconds: float) -> float:
        """Invokes for so long. Gives the seconds of one invoke, once the threads that it woke have stopped spinning."""


def time_in_turns(contestants: Sequence[Contestant], seconds: float) -> list[Samples]:
    """Times each contestant's builds, and then lets them take turns at invoking for `seconds` in all."""
    samples = [Samples() for _ in contestants]
    turns = list(zip(contestants, samples, strict=True))
    for contestant, times in turns:
        contestant.build()  # Not counted, as it includes what a process does only once, such as loading a library.
        deadline = time.perf_counter() + seconds / 10
        while not times.create or (len(times.create) < _MOST_BUILDS and time.perf_counter() < deadline):
            create, reshape, invoke = contestant.build()
            times.create.append(create)
            times.reshape.append(reshape)
            times.first_result.append(create + reshape + invoke)
    deadline = time.perf_counter() + seconds
    while len(samples[0].invoke) < _FEWEST_ROUNDS or time.perf_counter() < deadline + _extra_seconds(samples):
        for contestant, times in turns:
            times.invoke.append(contestant.turn(min(_TURN_SECONDS, seconds / _TURNS)))
        turns.reverse()
    return samples


def _extra_seconds(samples: Sequence[Samples]) -> float:
    """Gives more time if the rounds so far disagree on how the first contestant compares with the last."""
    ratios = [ours / theirs for ours, theirs in zip(samples[0].invoke, samples[-1].invoke, strict=True)]
    lower, _, upper = quantiles(ratios, n=4, method="inclusive")
    return _EXTRA_SECONDS if upper > _STEADY * lower else 0


class InRunner:
    """XNNPACK, timed by its runner."""

    def __init__(self, worker: RunnerWorker, case: Case) -> None:
        worker.renew()  # The case has just been judged in that child, on a heap with checks.
        self._stopwatch, self._threads = worker.stopwatch(case), case.threads

    def build(self) -> tuple[float, float, float]:
        create, reshape = self._stopwatch.build()
        (invoke,), _ = self._stopwatch.repeat(0)
        return create, reshape, invoke

    def turn(self, seconds: float) -> float:
        invoke = _turn(self._stopwatch.repeat, self._threads == 1, seconds)
        deadline = time.perf_counter() + _LONGEST_SPIN_SECONDS
        while self._threads > 1 and time.perf_counter() < deadline:
            before = self._stopwatch.processor_seconds()
            time.sleep(_TICK_SECONDS)
            if self._stopwatch.processor_seconds() - before < _TICK_SECONDS / 4:
                break
        return invoke


@dataclass
class InPython:
    """A backend that is called from Python. All such contestants share one process, and so the same buffers.

    That process must have been given the case, by a call of `hold_case`.
    """

    timer: PythonWorker
    backend: Backend

    def build(self) -> tuple[float, float, float]:
        return self.timer.call(_build, self.backend, alone=False)

    def turn(self, seconds: float) -> float:
        return self.timer.call(_take_turn, self.backend, seconds, alone=False)


@dataclass
class Reshaping(InPython):
    """A backend whose turn is one pass over the shapes, on a new runtime that has seen none of them."""

    shapes: Sequence[Mapping[str, Shape]]

    def turn(self, seconds: float) -> float:
        return self.timer.call(_take_pass, self.backend, self.shapes, alone=False)


#: What `InPython` keeps in the child, from one call to the next.
_runtimes: dict[Backend, Runtime] = {}
_buffers: dict[str, Array] = {}
_cases: list[Case] = []


def hold_case(case: Case) -> None:
    """Makes this the case that the child times, and frees all that was made for the one before."""
    gc.disable()
    while _runtimes:
        _runtimes.popitem()[1].close()
    _buffers.clear()
    _cases[:] = [case]
    gc.collect(0)  # With no automatic collections, all that was made since the last one is still young.


def _build(backend: Backend) -> tuple[float, float, float]:
    (case,) = _cases
    backend.load()
    if backend in _runtimes:
        _runtimes.pop(backend).close()
    start = time.perf_counter()
    runtime = _runtimes[backend] = backend.create(case.subgraph, threads=case.threads, flags=case.flags)
    created = time.perf_counter()
    runtime.reshape(case.steps[0].shapes)
    reshaped = time.perf_counter()
    if not _buffers:
        for value in (*case.subgraph.inputs, *case.subgraph.outputs):
            _buffers[value.name] = GuardedBuffer(runtime.shape(value.name), value.datatype, _SLACK).array
        for name, array in case.steps[0].inputs.items():
            _buffers[name][...] = array
    filled = time.perf_counter()
    runtime.setup(_buffers)
    runtime.invoke()
    invoked = time.perf_counter()
    wait_for_idle_threads(runtime.threads)
    return created - start, reshaped - created, invoked - filled


def _take_turn(backend: Backend, seconds: float) -> float:
    runtime = _runtimes[backend]
    # A plug-in may wait for a device or another process.
    invoke = time_turn(runtime.invoke, runtime.threads == 1 and backend.name in ("golden", "simd", "xnnpack"), seconds)
    wait_for_idle_threads(runtime.threads)
    return invoke


def _take_pass(backend: Backend, shapes: Sequence[Mapping[str, Shape]]) -> float:
    """Gives the mean time of the steps after the first. A median would leave out the few steps that plan again."""
    built, (first, *later) = _runtimes[backend], seeded_inputs(shapes)
    with backend.create(built.subgraph, threads=built.threads, flags=built.flags) as runtime:
        runtime.run(first)
        processor_start, start = time.thread_time(), time.perf_counter()
        for inputs in later:
            runtime.run(inputs)
        seconds, processor_seconds = time.perf_counter() - start, time.thread_time() - processor_start
    gc.collect()
    on_this_thread = built.threads == 1 and backend.name in ("golden", "simd", "xnnpack")
    return _typical([seconds], processor_seconds, on_this_thread) / len(later)


def wait_for_idle_threads(threads: int) -> None:
    """Waits until a pool's threads stop spinning after their last task, since the next backend needs the cores."""
    deadline = time.perf_counter() + _LONGEST_SPIN_SECONDS
    while threads > 1 and _running_threads() > 1 and time.perf_counter() < deadline:
        time.sleep(_POLL_SECONDS)


def _running_threads() -> int:
    states = []
    for stat in Path("/proc/self/task").glob("*/stat"):
        with contextlib.suppress(OSError):  # The thread has just ended.
            states.append(stat.read_bytes().rpartition(b")")[2].split()[0])
    return states.count(b"R")


def time_turn(invoke: Callable[[], object], on_this_thread: bool, seconds: float = _TURN_SECONDS) -> float:
    """Times one turn of a function in this process."""
    return _turn(partial(time_calls, invoke), on_this_thread, seconds)


def time_calls(call: Callable[[], object], seconds: float, most: float = math.inf) -> tuple[list[float], float]:
    """Repeats a call for `seconds`, up to `most` times. Gives each one's time, and the processor time of all."""
    processor_start, marks = time.thread_time(), [time.perf_counter()]
    while marks[-1] - marks[0] <= seconds and len(marks) <= most:
        call()
        marks.append(time.perf_counter())
    processor_seconds = time.thread_time() - processor_start
    return [end - start for start, end in pairwise(marks)], processor_seconds


def _turn(repeat: Repeat, on_this_thread: bool, seconds: float) -> float:
    """Gives the time of an invoke. The first meets cold caches and sleeping threads, so it counts only if long."""
    first = _typical(*repeat(0), on_this_thread)
    return first if first > 10 * seconds else _typical(*repeat(seconds), on_this_thread)


def _typical(times: list[float], processor_seconds: float, on_this_thread: bool) -> float:
    """Gives a time free of preemption: the median removes it from short invokes, and the thread's clock from long."""
    typical = median(times)
    return min(typical, processor_seconds / len(times)) if on_this_thread and processor_seconds else typical
