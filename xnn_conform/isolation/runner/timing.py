"""Timing XNNPACK in a runner, by the runner's own clocks."""

from collections import defaultdict
from itertools import pairwise

from ...graph import Case, Step
from ...runtime.execution import plausible_bytes
from ...runtime.operations import Bind, CaseOperation, Invoke, OpenShared, Reshape
from ...xnnpack.calls import ApiCall
from ...xnnpack.lifecycle import POOL
from ..errors import WorkerError
from ..worker import TIMED_INVOKES
from .client import Client
from .connection import RunnerRequest
from .encoding import CaseProgram, Target
from .program import CLOCK, NUMBER, REPEAT, SEND, Clock, Ending, Heap, Reply, RunnerProgram, RunPlace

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
        program, invoke = self._building()
        for _ in range(1 + TIMED_INVOKES):  # The first only warms the caches.
            program.add([invoke])
            program.emit(CLOCK, program.tag("invoke"), Clock.WALL)
        return min(_intervals(self._run(program, RunPlace.IN_NEW_CHILD)["invoke"]))

    def build(self) -> tuple[float, float]:
        """Makes a runtime in the shared child, in place of the last. Gives the seconds to create and to reshape it."""
        deleting = RunnerProgram()
        for function, address in {"xnn_delete_runtime": self._runtime, "pthreadpool_destroy": self._pool}.items():
            if address:
                deleting.call(self._target.addresses[function], [NUMBER, address])
        self._run(deleting)
        program, _ = self._building()
        for handle in (program.lifecycle.runtimes[0], POOL):
            program.emit(SEND, program.tag("made"), 8, program.variables[handle])
        records = self._run(program)
        self._runtime, self._pool = records["made"]
        create, reshape = _intervals(records["build"])
        return create, reshape

    def repeat(self, seconds: float) -> tuple[list[float], float]:
        """Invokes for this long, at least once. Gives each invoke's time, and the thread's processor time for all."""
        program = RunnerProgram()
        wall, thread = program.tag("wall"), program.tag("thread")
        program.emit(CLOCK, thread, Clock.THREAD, CLOCK, wall, Clock.WALL)
        loop, refused = len(program.code), program.tag(ApiCall("xnn_invoke_runtime", {}, ""))
        program.call(self._target.addresses["xnn_invoke_runtime"], [NUMBER, self._runtime], tag=refused)
        program.emit(CLOCK, wall, Clock.WALL, REPEAT, loop, round(seconds * 1e9), CLOCK, thread, Clock.THREAD)
        records = self._run(program)
        return _intervals(records["wall"]), _intervals(records["thread"])[0]

    def processor_seconds(self) -> float:
        """What all the threads of the shared child have used."""
        program = RunnerProgram()
        program.emit(CLOCK, program.tag("process"), Clock.PROCESS)
        return self._run(program)["process"][0] / 1e9

    def _building(self) -> tuple[CaseProgram, CaseOperation]:
        """A program that does all that comes before the first invoke, and that invoke."""
        case, step = self._case, Step(self._case.steps[0].inputs)
        plain = Case(case.part_at(0), [step], case.flags, least_aligned=case.least_aligned)
        program = CaseProgram(self._target, plain, self._threads, plausible_bytes(case))
        for operation in program.operations:
            if isinstance(operation, Invoke):
                break
            if isinstance(operation, OpenShared | Reshape | Bind):
                program.emit(CLOCK, program.tag("build"), Clock.WALL)
            program.add([operation])
        return program, operation

    def _run(self, program: RunnerProgram, place: RunPlace = RunPlace.IN_SHARED_CHILD) -> dict[object, list[int]]:
        """The numbers that it sent, by what their tags stand for."""
        connection, request = self._client.connection, program.encode(place, heap=Heap.UNCHECKED)
        reply = Reply(connection.wait(connection.send(RunnerRequest.RUN, request, _LONGEST_SECONDS)))
        records = defaultdict(list)
        for tag, _, data in reply.records():
            records[program.meanings[tag]].append(int.from_bytes(data, "little"))
        if reply.ending is not Ending.FINISHED or any(isinstance(meaning, ApiCall) for meaning in records):
            raise WorkerError("the xnnpack backend failed while it was timed, on a case that it had run before")
        return records


def _intervals(nanoseconds: list[int]) -> list[float]:
    return [(end - start) / 1e9 for start, end in pairwise(nanoseconds)]
