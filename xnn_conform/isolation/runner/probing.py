"""Trying tiny cases in a runner, to find out what its library is and how fast its machine."""

from collections.abc import Mapping
from itertools import takewhile

from ...core import Array, Refusal
from ...graph import Case
from ...runtime.execution import PLAUSIBLE_BYTES
from ...xnnpack.calls import Dialect
from .client import Client
from .connection import RunnerRequest
from .decoding import read_outcome
from .encoding import CaseProgram, Target
from .program import ADDRESS, NUMBER, SEND, Reply, RunnerProgram, RunPlace

_LIMIT_SECONDS = 10.0
#: A library may warm up, and take memory to keep, when it is first used.
_FIRST_LIMIT_SECONDS, _LIMIT_BYTES = 60.0, 2**32
#: At native speed, the trials take well under this much processor time.
_NATIVE_SECONDS = 0.02


class RunnerTrials:
    """Each runs in a child, so a library that crashes on one can still be tested."""

    def __init__(self, client: Client, addresses: Mapping[str, int]) -> None:
        self._client, self._addresses = client, addresses
        self.functions = frozenset(addresses)
        self._harmless: list[RunnerProgram] = []
        self._processor_seconds: list[float] = []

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
        is not counted.
        """
        connection = self._client.connection
        connection.send(RunnerRequest.RENEW)
        for program in self._harmless:
            connection.send(RunnerRequest.RUN, program.encode(RunPlace.IN_RUNNER), _FIRST_LIMIT_SECONDS)
        return max(sum(sorted(self._processor_seconds)[:-1]) / _NATIVE_SECONDS, 1.0)

    def _program(self, case: Case, dialect: Dialect) -> CaseProgram:
        return CaseProgram(Target(self._addresses, self._client.word_size, dialect), case, 1, PLAUSIBLE_BYTES)

    def _run(self, program: RunnerProgram) -> Reply:
        seconds = _LIMIT_SECONDS if self._processor_seconds else _FIRST_LIMIT_SECONDS
        request = program.encode(RunPlace.IN_SHARED_CHILD, seconds, _LIMIT_BYTES)
        reply = Reply(self._client.connection.ask(RunnerRequest.RUN, request))
        self._processor_seconds.append(reply.processor_seconds)
        return reply
