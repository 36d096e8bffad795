"""What every kind of worker does. `starting.start_worker` makes one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from ..backends import Backend
from ..graph import Case
from ..runtime import PAST_A_LIMIT, Outcome, Profile
from .limits import Limits, full_limits, short_limits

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

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    def run(self, case: Case, *, alone: bool | None = None, patient: bool = True) -> Outcome:
        """Runs a case. `alone` gives it a child of its own, as is the default if the backend may damage its heap.

        Unless `patient`, a hang is declared after a short wait, which is good enough for shrinking.
        """
        alone = self.backend.may_damage_heap if alone is None else alone
        outcome = self._run(case, short_limits(case, self.threads_for(case)), alone)
        return self._with_patience(case, outcome) if patient else outcome

    def run_many(self, cases: Iterable[Case], *, patient: bool = True) -> Iterator[Outcome]:
        """Runs cases in the shared child, and yields their outcomes in order. It may read some cases ahead."""
        return (self.run(case, alone=False, patient=patient) for case in cases)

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

    def _with_patience(self, case: Case, outcome: Outcome) -> Outcome:
        """A case that met the short limits may only be large, so it gets a second run with the full ones."""
        if outcome.incident and outcome.incident.kind in PAST_A_LIMIT:
            return self._run(case, full_limits(case, self.threads_for(case)), alone=True)
        return outcome

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
