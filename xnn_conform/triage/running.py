"""Running cases on a backend, and counting what that costs."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Self

from ..findings import Subject
from ..graph import Case
from ..isolation.worker import Worker
from ..judge import Expectation
from ..runtime import XNNPACK, Outcome
from ..shrinking.tensors import element_count

#: Costs are counted in runs of a small case. A case costs one more for each this many elements.
_ELEMENTS_OF_A_RUN = 20_000
#: Waiting for a limit on time costs this many for each second of the limit.
_RUNS_A_SECOND = 200


class CaseRunner:
    """Owns a worker."""

    def __init__(self, worker: Worker) -> None:
        self.worker, self.backend, self.identity = worker, worker.backend, worker.identity
        self.subject = Subject(backend=worker.backend.name, variant=worker.identity["variant"])
        #: The cost of all runs so far. It ignores the clock, so a slow machine shrinks as far as a fast one.
        self.cost = 0.0
        #: The seconds of all the limits that have run out.
        self.waited = 0.0
        #: False for a plug-in and for YNNPACK, since what is known of XNNPACK's own code does not hold for them.
        self.is_xnnpack = worker.backend.name == "xnnpack" and worker.profile == XNNPACK
        self.reads_tflite = worker.identity.get("format") == "tflite"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.worker.close()

    def expect(self, case: Case) -> Expectation:
        return Expectation(case, self.worker.profile)

    def run(self, case: Case, *, alone: bool = True, patient: bool = True) -> Outcome:
        """Runs a case once. `alone` gives it a new process. Unless `patient`, a short wait counts as a hang."""
        outcome = self.worker.run(case, alone=alone, patient=patient)
        self.cost += 1 + element_count(case) / _ELEMENTS_OF_A_RUN + self._note_wait(outcome) * _RUNS_A_SECOND
        return outcome

    def attempts(self, case: Case, *, alone: bool = True, patient: bool = True) -> Iterator[Outcome]:
        """Runs each attempt of a case. They share a process, unless each needs the earlier cases in a new one."""
        if case.attempts == 1 and not case.earlier:
            yield self.run(case, alone=alone, patient=patient)
            return
        for attempt in range(case.attempts):
            if case.earlier or (alone and attempt == 0):
                self.worker.renew()
            for earlier in case.earlier:
                self.run(earlier, alone=False, patient=False)
            yield self.run(case, alone=False, patient=patient)

    def run_together(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Outcome]]:
        """Runs cases impatiently in one new process, or in several if some end theirs."""
        self.worker.renew()
        sent, kept = tee(cases)
        for outcome, case in zip(self.worker.run_many(sent, patient=False), kept, strict=False):
            self._note_wait(outcome)
            yield case, outcome

    def _note_wait(self, outcome: Outcome) -> float:
        waited = outcome.incident.waited if outcome.incident else 0.0
        self.waited += waited
        return waited
