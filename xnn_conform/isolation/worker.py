"""What every kind of worker does. `starting.start_worker` makes one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

from ..backends import Backend
from ..graph import Case
from ..runtime import PAST_A_LIMIT, FaultKind, Outcome, Profile
from .limits import CLOCK_FACTOR, USUAL_SECONDS, Limits, all_elements, full_limits, given_elements, short_limits

#: `time_invoke` gives the best of this many.
TIMED_INVOKES = 3


class Worker(ABC):
    """A process that has loaded one backend, and forks children that take the risk of running it.

    Cases that are not run `alone` share one child, in order, until one has an incident or `renew` is called.
    """

    backend: Backend
    #: What the backend says that it is. `variant` tells builds apart, and `cpu` is the processor that runs it.
    identity: dict[str, str]
    #: What it is held to.
    profile: Profile
    #: The public functions of a library's subgraph API.
    entry_points: Sequence[str] = ()
    #: Whether it promises the same numbers on every code path, when a case asks for consistent arithmetic.
    keeps_consistency = False
    #: The short limit of the smallest case on one thread.
    _least_seconds = USUAL_SECONDS

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        #: How many cases have met a short limit, and then ended within the full one.
        self._false_hangs = 0

    def run(self, case: Case, *, alone: bool | None = None, patient: bool = True) -> Outcome:
        """Runs a case. `alone` gives it a child of its own, as is the default if the backend may damage its heap.

        Unless `patient`, a hang is declared after a short wait, which is good enough for shrinking.
        """
        alone = self.backend.may_damage_heap if alone is None else alone
        return self._settled(case, self._run(case, self._first_limits(case), alone), patient)

    def run_many(self, cases: Iterable[Case], *, patient: bool = True) -> Iterator[Outcome]:
        """Runs cases in the shared child, and yields their outcomes in order. It may read some cases ahead."""
        return (self.run(case, alone=False, patient=patient) for case in cases)

    def run_beside(self, other: "Worker", cases: Sequence[Case]) -> list[tuple[Outcome, Outcome]]:
        """Runs a few cases impatiently in the shared children of both workers. Gives ours and theirs for each."""
        return list(zip(self.run_many(cases, patient=False), other.run_many(cases, patient=False), strict=True))

    @property
    def rival(self) -> "Worker | None":
        """The same build on another instruction set, with which consistent arithmetic must agree."""
        return None

    def first_stray_write(self, case: Case) -> tuple[str, ...]:
        """For a case that damages the heap, the stack at which it does so. Empty if that cannot be told."""
        return ()

    @abstractmethod
    def time_invoke(self, case: Case) -> float:
        """The seconds that an invoke of the case's first step takes."""

    @abstractmethod
    def renew(self) -> None:
        """Ends the child that cases have been sharing."""

    @abstractmethod
    def close(self) -> None:
        """Ends the worker and all that it started."""

    @abstractmethod
    def _run(self, case: Case, limits: Limits, alone: bool) -> Outcome:
        """Runs a case once, within these limits."""

    def threads_for(self, case: Case) -> int:
        return self.backend.threads or case.threads

    def _first_limits(self, case: Case) -> Limits:
        return short_limits(self._least_seconds, self.threads_for(case), given_elements(case))

    def _settled(self, case: Case, outcome: Outcome, patient: bool) -> Outcome:
        """Runs a case again if it met its first limits, which know nothing of what it computes."""
        if not _met_a_limit(outcome):
            return outcome
        limits, threads = self._first_limits(case), self.threads_for(case)
        higher = (
            full_limits(case, threads) if patient else short_limits(self._least_seconds, threads, all_elements(case))
        )
        if higher.seconds > 1.5 * limits.seconds:
            limits, outcome = higher, self._run(case, higher, alone=True)
        if not outcome.incident or not _met_a_limit(outcome):
            self._false_hangs += patient
            return outcome
        slept = outcome.incident.kind is FaultKind.hang and outcome.incident.signal == "SIGKILL"
        waited = limits.seconds * (CLOCK_FACTOR if slept else 1)
        return replace(outcome, incident=replace(outcome.incident, signal=None, waited=waited))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _met_a_limit(outcome: Outcome) -> bool:
    return outcome.incident is not None and outcome.incident.kind in PAST_A_LIMIT
