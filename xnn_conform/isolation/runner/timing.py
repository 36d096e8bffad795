"""Timing XNNPACK in a runner, by the runner's own clocks."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from ...graph import Case
from ...runtime.execution import plausible_bytes
from ...xnnpack.lifecycle import POOL
from ..errors import WorkerError
from ..worker import TIMED_INVOKES
from .calling import Calls, StatusOf, Target
from .client import Client
from .connection import Request
from .program import CLOCK, NUMBER, REPEAT, SEND, Clock, Ending, Heap, Label, Place, Program, Reply

#: What is timed has been run and judged before, so only a lost connection takes this long.
_LONGEST_SECONDS = 3600.0


class Stopwatch:
    """Times the first step of a case on a runtime that shares nothing, with the heap's checks off."""

    def __init__(self, client: Client, target: Target, case: Case, threads: int) -> None:
        self._client, self._target, self._case, self._threads = client, target, case, threads
        #: The addresses of what `build` made in the shared child.
        self._runtime = self._pool = 0

    def best_invoke(self) -> float:
        """In a child of its own."""
        calls, end = self._building()
        for _ in range(1 + TIMED_INVOKES):  # The first only warms the caches.
            calls.api("xnn_invoke_runtime", calls.lifecycle.runtimes[0], on_failure=end)
            calls.emit(CLOCK, calls.tag("invoke"), Clock.WALL)
        calls.place(end)
        return min(_intervals(self._run(calls, Place.IN_NEW_CHILD)["invoke"]))

    def build(self) -> tuple[float, float]:
        """Makes a runtime in the shared child, in place of the last. Gives the seconds to create and to reshape it."""
        deleting = Program()
        for function, address in {"xnn_delete_runtime": self._runtime, "pthreadpool_destroy": self._pool}.items():
            if address:
                deleting.call(self._target.addresses[function], [NUMBER, address])
        self._run(deleting)
        calls, end = self._building()
        calls.emit(SEND, calls.tag("made"), 8, calls.variable(calls.lifecycle.runtimes[0]))
        calls.emit(SEND, calls.tag("made"), 8, calls.variable(POOL))
        calls.place(end)
        records = self._run(calls)
        self._runtime, self._pool = records["made"]
        create, reshape = _intervals(records["build"])
        return create, reshape

    def repeat(self, seconds: float) -> tuple[list[float], float]:
        """Invokes for this long, at least once. Gives each invoke's time, and the thread's processor time for all."""
        program, end = Program(), Label()
        wall, thread = program.tag("wall"), program.tag("thread")
        program.emit(CLOCK, thread, Clock.THREAD, CLOCK, wall, Clock.WALL)
        loop, refused = len(program.code), program.tag(StatusOf("xnn_invoke_runtime", ""))
        program.call(self._target.addresses["xnn_invoke_runtime"], [NUMBER, self._runtime], tag=refused, on_failure=end)
        program.emit(CLOCK, wall, Clock.WALL, REPEAT, loop, round(seconds * 1e9), CLOCK, thread, Clock.THREAD)
        program.place(end)
        records = self._run(program)
        return _intervals(records["wall"]), _intervals(records["thread"])[0]

    def processor_seconds(self) -> float:
        """What all the threads of the shared child have used."""
        program = Program()
        program.emit(CLOCK, program.tag("process"), Clock.PROCESS)
        return self._run(program)["process"][0] / 1e9

    def _building(self) -> tuple[Calls, Label]:
        step, plain = self._case.steps[0], Case(self._case.part_at(0), [], self._case.flags)
        calls, end = Calls(self._target, replace(plain, least_aligned=self._case.least_aligned), self._threads), Label()
        clock = calls.tag("build")
        calls.emit(CLOCK, clock, Clock.WALL)
        calls.create_first(end)
        calls.emit(CLOCK, clock, Clock.WALL)
        calls.reshape(0, step.shapes, plausible_bytes(self._case), end)
        calls.emit(CLOCK, clock, Clock.WALL)
        calls.setup(0, calls.store_inputs(0, step.inputs), end)
        return calls, end

    def _run(self, program: Program, place: Place = Place.IN_SHARED_CHILD) -> dict[object, list[int]]:
        """The numbers that it sent, by what their tags stand for."""
        connection, request = self._client.connection, program.encode(place, heap=Heap.UNCHECKED)
        reply = Reply(connection.wait(connection.send(Request.RUN, request, _LONGEST_SECONDS)))
        records = defaultdict(list)
        for tag, data in reply.records():
            records[program.meanings[tag]].append(int.from_bytes(data, "little"))
        if reply.ending is not Ending.FINISHED or any(isinstance(meaning, StatusOf) for meaning in records):
            raise WorkerError("the xnnpack backend failed while it was timed, on a case that it had run before")
        return records


def _intervals(nanoseconds: list[int]) -> list[float]:
    return [(end - start) / 1e9 for start, end in pairwise(nanoseconds)]
