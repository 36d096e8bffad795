"""Trying tiny cases in a runner, to find out what its library is and how fast its machine."""

from collections.abc import Mapping
from itertools import takewhile

from ...core import Array, Refusal
from ...graph import Case
from ...runtime.execution import PLAUSIBLE_BYTES
from ...xnnpack.calls import Dialect
from ..errors import WorkerError
from . import linux
from .client import Client
from .connection import RunnerRequest
from .decoding import read_outcome
from .encoding import CaseProgram, Target
from .program import ADDRESS, NUMBER, SEND, Ending, Reply, RunnerProgram, RunPlace

_LIMIT_SECONDS = 10.0
#: A library may warm up, and take memory to keep, when it is first used.
_FIRST_LIMIT_SECONDS, _LIMIT_BYTES = 60.0, 2**32
#: At native speed, the trials take well under this much processor time.
_NATIVE_SECONDS = 0.02
_LOST_THREADS = (
    "a case did not return, and the library may not be at fault: it starts threads as it is loaded or initialized,"
    " and the forked process in which a case runs lacks them. Start them on first use, or again with pthread_atfork"
)


class RunnerTrials:
    """Each runs in a child, so a library that crashes on one can still be tested."""

    def __init__(self, client: Client, addresses: Mapping[str, int]) -> None:
        self._client, self._addresses = client, addresses
        self.functions = frozenset(addresses)
        self._harmless: list[RunnerProgram] = []
        self._processor_seconds: list[float] = []
        self._loses_threads = self._keeps_threads = client.set_up(RunnerProgram()).kept_threads > 0

    def check_hang(self) -> None:
        """Raises WorkerError if a hang may be a wait for a thread that the library lost in a fork."""
        if self._loses_threads:
            raise WorkerError(_LOST_THREADS)

    def outputs(self, case: Case, dialect: Dialect) -> dict[str, Array] | None:
        try:
            program = self._program(case, dialect)
            program.add(program.operations)
        except Refusal:
            return None
        outcome = read_outcome(program, self._run(program), lambda _: ())
        if outcome.incident or not outcome.steps or outcome.steps[0].status:
            return None
        self._harmless.append(program)
        return outcome.steps[0].outputs

    def operator_count(self, case: Case, dialect: Dialect) -> int | None:
        program = self._program(case, dialect)
        count, tag, width = program.reserve(), program.tag("count"), self._client.word_size
        program.add(making := list(takewhile(lambda operation: operation.call == "create", program.operations)))
        start = program.begin_stage(making[-1], making[-1])
        program.ask_profile(0, 0, (NUMBER, width), (ADDRESS, count), program.reserve())
        program.emit(SEND, tag, width, count)
        program.end_stage(start)
        return next(
            (int.from_bytes(data, "little") for one, _, data in self._run(program).records() if one == tag), None
        )

    def warm_up(self) -> float:
        """Repeats the harmless trials in the runner itself, and gives how many times slower than native it is.

        An emulator then has the common code translated before it forks, instead of translating it in each child.
        What a library does once, when it is first used, is then done too. The slowest trial may hold that work, so it
        is not counted. A library that keeps a thread is left to warm up in each child, as a fork would lose it.
        """
        connection = self._client.connection
        connection.send(RunnerRequest.RENEW)
        for program in () if self._keeps_threads else self._harmless:
            connection.send(RunnerRequest.RUN, program.encode(RunPlace.IN_RUNNER), _FIRST_LIMIT_SECONDS)
        return max(sum(sorted(self._processor_seconds)[:-1]) / _NATIVE_SECONDS, 1.0)

    def _program(self, case: Case, dialect: Dialect) -> CaseProgram:
        return CaseProgram(Target(self._addresses, self._client.word_size, dialect), case, 1, PLAUSIBLE_BYTES)

    def _run(self, program: RunnerProgram) -> Reply:
        def run_for(seconds: float) -> Reply:
            request = program.encode(RunPlace.IN_SHARED_CHILD, seconds, _LIMIT_BYTES)
            return Reply(self._client.connection.ask(RunnerRequest.RUN, request))

        # A wait for a lost thread uses no processor time, and would sit out the usual limit on the clock.
        if (
            self._loses_threads
            and (brief := run_for(0.1)).ending is Ending.OUT_OF_TIME
            and linux.signal_name(brief.code) == "SIGKILL"
        ):
            self.check_hang()
        reply = run_for(_LIMIT_SECONDS if self._processor_seconds else _FIRST_LIMIT_SECONDS)
        self._keeps_threads |= reply.kept_threads > 0
        self._processor_seconds.append(reply.processor_seconds)
        return reply
