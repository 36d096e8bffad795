"""The worker for XNNPACK."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from ...backends import Backend
from ...core import Refusal
from ...graph import Case
from ...runtime import FaultKind, Outcome
from ...runtime.execution import PLAUSIBLE_BYTES, plausible_bytes
from ...xnnpack.library import LibraryError, check_answers
from ...xnnpack.probing import probe
from ...xnnpack.unexercised import public_names
from ..deaths import Death, incident_of, sanitizer_frames, stack_of
from ..errors import WorkerError
from ..limits import CLOCK_FACTOR, USUAL_SECONDS, Limits, full_limits
from ..worker import Worker
from .code_map import CodeMap
from .connection import Pending, RunnerRequest
from .coverage import CoveragePoint, read_points
from .decoding import REACHED, read_outcome
from .encoding import CaseProgram, Target
from .isa import rival_of
from .loading import runner_command, start
from .probing import RunnerTrials
from .program import COVERAGE, Heap, OverwrittenError, Reply, RunPlace
from .timing import Stopwatch

#: Enough to hide a round trip of some tens of milliseconds, and to send all that share a child in one go.
_IN_FLIGHT = 32
#: The runner runs a case this many times, each within the limits.
_PASSES = 3
#: For putting static data in place. With its padding, that of an invalid case may be far larger than the case.
_SECONDS_A_BYTE = 1e-8


class _Sent(NamedTuple):
    program: CaseProgram
    pending: Pending


class RunnerWorker(Worker):
    keeps_consistency = True
    _least_seconds = 0.03

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._rival: Worker | None = None
        self._has_sought_rival = False
        try:
            self.client, addresses, module = start(backend)
        except LibraryError as error:
            raise WorkerError(str(error)) from error
        try:
            self._trials = trials = RunnerTrials(self.client, addresses)
            probed = probe(trials)
            if self.client.uses_symbol_table:
                check_answers(module.path, probed.dialect)
            self.dialect, self.profile = probed.dialect, probed.profile
            self._slowdown = trials.warm_up()
            digest = hashlib.sha256(image := self.client.image(module)).hexdigest()
            self.entry_points = list(self.client.look_up(public_names(image)))
            self._point_addresses = self.client.connection.ask(RunnerRequest.POINTS)
        except BaseException as error:
            self.close()
            if isinstance(error, LibraryError):
                raise WorkerError(str(error)) from error
            raise
        self.target = Target(addresses, self.client.word_size, self.dialect)
        emulated = any(PurePosixPath(word).name.startswith("qemu-") for word in runner_command(backend))
        self.identity = {
            "variant": " ".join(filter(None, [probed.name, digest[:8], backend.isa])),
            "file": module.name,
            "sha256": digest,
            "api": probed.api,
            "cpu": f"{self.client.processor}{', emulated by QEMU' if emulated else ''}",
        } | ({"isa": backend.isa} if backend.isa else {})

    def run_beside(self, other: Worker, cases: Sequence[Case]) -> list[tuple[Outcome, Outcome]]:
        if not (isinstance(other, RunnerWorker) and other.target.takes_programs_of(self.target)):
            return super().run_beside(other, cases)
        sent = []
        for case in cases:
            ours = self._send(case, limits := self._first_limits(case), alone=False)
            program = ours.program.for_target(other.target) if isinstance(ours, _Sent) else None
            sent.append((ours, other._submit(program, limits, alone=False) if program else ours))
        return [
            (self._settled(case, self._receive(ours), False), other._settled(case, other._receive(theirs), False))
            for case, (ours, theirs) in zip(cases, sent, strict=True)
        ]

    def run_many(self, cases: Iterable[Case], *, patient: bool = True) -> Iterator[Outcome]:
        in_flight: deque[tuple[Case, _Sent | Outcome]] = deque()

        def oldest() -> Outcome:
            case, sent = in_flight.popleft()
            return self._settled(case, self._receive(sent), patient)

        for case in cases:
            in_flight.append((case, self._send(case, self._first_limits(case), alone=False)))
            if len(in_flight) == _IN_FLIGHT:
                yield oldest()
        while in_flight:
            yield oldest()

    def time_invoke(self, case: Case) -> float:
        return self.stopwatch(case).best_invoke()

    def stopwatch(self, case: Case) -> Stopwatch:
        return Stopwatch(self.client, self.target, case, self.threads_for(case))

    def renew(self) -> None:
        self.client.connection.send(RunnerRequest.RENEW)

    @property
    def rival(self) -> Worker | None:
        if not self._has_sought_rival:
            self._has_sought_rival = True
            if isa := rival_of(self.backend.isa, self.client.processor):
                with suppress(WorkerError):  # Not every build can be held to a set.
                    self._rival = RunnerWorker(replace(self.backend, isa=isa))
        return self._rival

    def close(self) -> None:
        if self._rival:
            self._rival.close()
        self.client.close()

    @property
    def has_coverage(self) -> bool:
        """Whether the library was built with -fsanitize-coverage, so that outcomes say which points they reached."""
        return bool(self._point_addresses)

    @property
    def can_name_points(self) -> bool:
        """Whether it also has the table that `coverage_points` needs."""
        return self.has_coverage and all(memoryview(self._point_addresses).cast("Q"))

    @cached_property
    def coverage_points(self) -> list[CoveragePoint]:
        """Every point in the library, by the numbers that `Outcome.coverage` has. It takes some seconds."""
        return read_points(self.client, memoryview(self._point_addresses).cast("Q"))

    def code_map(self) -> CodeMap:
        """Reads which lines of the source lie between the points. It takes some seconds."""
        return CodeMap(self.client, memoryview(self._point_addresses).cast("Q"), self.coverage_points)

    def first_stray_write(self, case: Case) -> tuple[str, ...]:
        sent = self._send(case, full_limits(case, self.threads_for(case)), alone=True, heap=Heap.FENCED)
        incident = self._receive(sent).incident
        return incident.stack if incident and incident.signal == "SIGSEGV" else ()

    def _settled(self, case: Case, outcome: Outcome, patient: bool) -> Outcome:
        outcome = super()._settled(case, outcome, patient)
        if outcome.incident and outcome.incident.kind is FaultKind.hang and patient:
            self._trials.check_hang()
        return outcome

    def _run(self, case: Case, limits: Limits, alone: bool) -> Outcome:
        return self._receive(self._send(case, limits, alone))

    def _send(
        self, case: Case, limits: Limits, alone: bool, most_bytes: int = PLAUSIBLE_BYTES, heap: Heap = Heap.CHECKED
    ) -> _Sent | Outcome:
        try:
            program = CaseProgram(self.target, case, self.threads_for(case), most_bytes)
            if self.has_coverage:
                program.emit(COVERAGE, program.tag(REACHED))
            program.add(program.operations)
        except Refusal as refusal:
            return Outcome(refusal.status, refusal.message, was_never_asked=True)
        return self._submit(program, limits, alone, heap)

    def _submit(self, program: CaseProgram, limits: Limits, alone: bool, heap: Heap = Heap.CHECKED) -> _Sent:
        threads = self.threads_for(program.case)
        # A library that turns out to need more than the shortest limit, as for set-up in each child, is given more.
        seconds = max(limits.seconds, min(self._least_seconds * (1 + self._false_hangs), USUAL_SECONDS))
        seconds = (seconds + program.static_bytes * _SECONDS_A_BYTE) * self._slowdown
        place = RunPlace.IN_NEW_CHILD if alone else RunPlace.IN_SHARED_CHILD
        body = program.encode(place, seconds, limits.memory, threads, heap, is_thorough=heap is Heap.CHECKED)
        return _Sent(program, self.client.connection.send(RunnerRequest.RUN, body, _PASSES * seconds * CLOCK_FACTOR))

    def _receive(self, sent: _Sent | Outcome) -> Outcome:
        if isinstance(sent, Outcome):
            return sent
        case = sent.program.case
        try:
            outcome = read_outcome(sent.program, Reply(self.client.connection.wait(sent.pending)), self._stack)
        except OverwrittenError:
            death = Death("invoke", None, heap_damage="it wrote over its caller's memory")
            return Outcome(incident=incident_of(death))
        if outcome.incident and outcome.incident.kind is FaultKind.garbage_shape:
            # The shape rule is asked only now, since few outputs are so large.
            most_bytes = plausible_bytes(case)
            if most_bytes > sent.program.most_bytes:
                return self._receive(self._send(case, full_limits(case, self.threads_for(case)), True, most_bytes))
        return outcome

    def _stack(self, reply: Reply) -> tuple[str, ...]:
        reported = [(address, 0) for address, _ in sanitizer_frames(reply.last_words)]
        return stack_of(filter(None, (self.client.frame_at(*frame) for frame in reported or reply.frames)))
