"""Trying tiny cases in a runner, to find out what its library is and how fast its machine."""

from collections.abc import Mapping

from ...core import Array, Refusal
from ...graph import Case
from ...runtime.execution import PLAUSIBLE_BYTES
from ...xnnpack.calls import Dialect
from .calling import Calls, Stored, Target
from .client import Client
from .connection import Request
from .program import ADDRESS, SEND, Label, Place, Program, Reply
from .script import Script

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
        self._harmless: list[Program] = []
        self._processor_seconds: list[float] = []

    def outputs(self, case: Case, dialect: Dialect) -> dict[str, Array] | None:
        try:
            script = Script(self._target(dialect), case, 1, PLAUSIBLE_BYTES)
        except Refusal:
            return None
        outcome = script.outcome(self._run(script), lambda _: ())
        if outcome.incident or not outcome.steps or outcome.steps[0].status:
            return None
        self._harmless.append(script)
        return outcome.steps[0].outputs

    def operator_count(self, case: Case, dialect: Dialect) -> int | None:
        calls, end = Calls(self._target(dialect), case, 1), Label()
        count, size, width = calls.reserve(), calls.reserve(), self._client.word_size
        query = calls.create_first(end), 0, width, Stored(ADDRESS, count), Stored(ADDRESS, size)
        calls.api("xnn_get_runtime_profiling_info", *query, on_failure=end)
        calls.emit(SEND, tag := calls.tag("count"), width, count)
        calls.place(end)
        answer = dict(self._run(calls).records()).get(tag)
        return None if answer is None else int.from_bytes(answer, "little")

    def warm_up(self) -> float:
        """Repeats the harmless trials in the runner itself, and gives how many times slower than native it is.

        An emulator then has the common code translated before it forks, instead of translating it in each child.
        What a library does once, when it is first used, is then done too. The slowest trial may hold that work, so it
        is not counted.
        """
        connection = self._client.connection
        connection.send(Request.RENEW)
        for program in self._harmless:
            connection.send(Request.RUN, program.encode(Place.IN_RUNNER), _FIRST_LIMIT_SECONDS)
        return max(sum(sorted(self._processor_seconds)[:-1]) / _NATIVE_SECONDS, 1.0)

    def _target(self, dialect: Dialect) -> Target:
        return Target(self._addresses, self._client.word_size, dialect)

    def _run(self, program: Program) -> Reply:
        seconds = _LIMIT_SECONDS if self._processor_seconds else _FIRST_LIMIT_SECONDS
        request = program.encode(Place.IN_SHARED_CHILD, seconds, _LIMIT_BYTES)
        reply = Reply(self._client.connection.ask(Request.RUN, request))
        self._processor_seconds.append(reply.processor_seconds)
        return reply
