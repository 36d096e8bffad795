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
#: At native speed, the trials take well under this much processor time.
_NATIVE_SECONDS = 0.02


class RunnerTrials:
    """Each runs in a child, so a library that crashes on one can still be tested."""

    def __init__(self, client: Client, addresses: Mapping[str, int]) -> None:
        self._client, self._addresses = client, addresses
        self.functions = frozenset(addresses)
        self._harmless: list[Program] = []
        self._processor_seconds = 0.0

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
        """
        connection = self._client.connection
        connection.send(Request.RENEW)
        for program in self._harmless:
            connection.send(Request.RUN, program.encode(Place.IN_RUNNER), _LIMIT_SECONDS)
        return max(self._processor_seconds / _NATIVE_SECONDS, 1.0)

    def _target(self, dialect: Dialect) -> Target:
        return Target(self._addresses, self._client.word_size, dialect)

    def _run(self, program: Program) -> Reply:
        request = program.encode(Place.IN_SHARED_CHILD, _LIMIT_SECONDS, 2**29)
        reply = Reply(self._client.connection.ask(Request.RUN, request))
        self._processor_seconds += reply.processor_seconds
        return reply
