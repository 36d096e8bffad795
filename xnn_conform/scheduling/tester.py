"""Running tasks on one backend. The command line and the pytest gate are both fronts on `Tester`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..backends import Backend
from ..core import Value
from ..graph import Case, Step, Subgraph
from ..isolation.runner.worker import RunnerWorker
from ..isolation.starting import start_worker
from ..judge import Verdict, judge_against
from ..results import Coverage, Finding, Results
from ..strategies import Scope
from ..triage.checking import Checker
from ..triage.classes import FaultClass
from ..triage.excuses import Excuses
from ..triage.identity import Identity
from ..triage.known import KnownFailure
from ..triage.memory import Repeats
from ..triage.repetition import Failure
from ..triage.triage import Triage
from .batch import FIRST_DRAWS, Batch, FinishedBatch
from .tasks import CellKey, SourceName, Task, runs

#: A cell is left out of graphs once this many of its cases have failed and none has passed.
_FAILING_PROBES = 3
#: As a set of coverage points.
EVERY_POINT = -1


class CampaignState(NamedTuple):
    """What a task is told of its campaign."""

    #: A failure with one of these identities is not shrunk in full.
    seen: Sequence[Identity] = ()
    #: On the monotonic clock.
    deadline: float = math.inf
    #: The cases that reach other coverage points than these are brought back.
    covered: int = EVERY_POINT
    #: A failure that looks like an earlier new finding of these classes is put down to it, and is not shrunk.
    trusted_classes: Sequence[FaultClass] = ()


class Tester:
    """Owns a worker for the backend. Raises WorkerError if it cannot be started."""

    __test__ = False  # Not a pytest class.

    def __init__(
        self,
        backend: Backend,
        known: tuple[KnownFailure, ...] = (),
        on_finding: Callable[[Finding], None] = lambda finding: None,
    ) -> None:
        self.backend, self.on_finding = backend, on_finding
        # The thread count goes into each case instead, where shrinking can change it and a file records it.
        self.checker = Checker(start_worker(replace(backend, threads=None)))
        self.excuses = Excuses(self.checker, known)
        self.identity = self.checker.worker.identity
        self._repeats = Repeats()

    def close(self) -> None:
        self.checker.worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def describe(self) -> dict[str, str]:
        return self.identity

    def run(self, task: Task) -> Results:
        """Generates, runs and judges a task's cases."""
        return self.explore(task, CampaignState()).results

    def explore(self, task: Task, campaign: CampaignState) -> FinishedBatch:
        """As `run`, but as a part of a campaign."""
        self._repeats.classes = campaign.trusted_classes
        triage = Triage(self.checker, self.excuses, self.on_finding, campaign.seen, self._repeats)
        return Batch(task, triage, self.backend.threads, campaign.deadline, campaign.covered).run()

    def coverage(self, reached: int) -> Results:
        """Names the points that were reached."""
        worker = self.checker.worker
        assert isinstance(worker, RunnerWorker)  # No other has points to reach.
        points = [(point.file, point.function) for point in worker.coverage_points]
        return Results(coverage={self.identity["sha256"][:8]: Coverage.of(points, reached)})

    def review_known(self, index: int) -> Results:
        """Replays one known failure. It may be fixed, or fail in another way than it did, which is a finding."""
        excuse = self.excuses.excuses[index]
        if excuse.is_fixed:
            return Results(fixed=[f"{Path(excuse.entry.case).name}: {excuse.entry.reason}"])
        if excuse.fault and excuse.has_changed:
            triage = Triage(self.checker, self.excuses, self.on_finding)
            return Results(findings=[triage.finding_for(Failure(excuse.case, excuse.fault))])
        return Results()

    def scope(self, cells: Sequence[CellKey], seed: int, examples: int, source: SourceName = "stream") -> Scope:
        """What graphs may use: those of `cells` in which the backend passes one of the first few cases."""
        cells = list(filter(runs, cells))
        if self.checker.worker.profile.complete:
            return Scope(cells=frozenset(cells))
        lacking = Scope(avoid=self._lacking_features())
        passing = (cell for cell in cells if self._passes_one(Task(cell, seed, examples, 0, lacking, source)))
        return replace(lacking, cells=frozenset(passing))

    def _passes_one(self, task: Task) -> bool:
        """These are cases that the cell's own task runs too, so a failure that shows here is reported there."""
        failures = 0
        for index in range(FIRST_DRAWS):
            case = task.case(index)
            outcome = self.checker.worker.run(case, alone=False, patient=False)
            verdict = judge_against(self.checker.expect(case), outcome).verdict
            if verdict is Verdict.PASS:
                return True
            if verdict is Verdict.FAIL:
                self.checker.worker.renew()
                failures += 1
                if failures == min(task.examples, _FAILING_PROBES):
                    break
        return False

    def _lacking_features(self) -> frozenset[str]:
        """Each way of holding a second operand that the backend refuses."""
        operands: dict[str, Callable[[Subgraph], Value]] = {
            "persistent": lambda graph: graph.persistent("second", "fp32", (1,)),
            "input_output": lambda graph: graph.input_output("second", "fp32", (1,)),
            "pack_to_fp16": lambda graph: graph.constant([1.0], pack_to_fp16=True),
        }
        return frozenset(feature for feature, define in operands.items() if self._refuses_operand(define))

    def _refuses_operand(self, define: Callable[[Subgraph], Value]) -> bool:
        subgraph = Subgraph()
        second = define(subgraph)
        total = subgraph.add(
            subgraph.input("x", second.datatype, (1,)), second, out=second if second.is_state else None
        )
        subgraph.output("y", subgraph.negate(total))
        step = Step({value.name: np.ones(1, second.datatype.storage) for value in subgraph.inputs})
        return self.checker.worker.run(Case(subgraph, [step]), alone=True).status is not None
