"""Running tasks on one backend. The command line and the pytest gate are both fronts on `Tester.run`."""

import copy
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from ..backends import Backend
from ..graph import Case, Step, Subgraph, load_case
from ..isolation.worker import Worker
from ..judge import Fault, Judgement, Verdict
from ..results import Cell, Finding, Results, Suite, merge
from ..runtime import Outcome
from ..strategies import Scope
from ..strategies.reach import traits
from ..triage.checking import Checker
from ..triage.investigation import SHRINK_SECONDS, Investigation
from ..triage.known import KnownFailure, reason_for
from .tasks import Cell as CellKey
from .tasks import Task, runs

_PROBES = 6


class Tester:
    """Owns a worker for the backend. Raises WorkerError if it cannot be started."""

    __test__ = False  # Not a pytest class.

    def __init__(
        self,
        backend: Backend,
        known: tuple[KnownFailure, ...] = (),
        on_finding: Callable[[Finding], None] | None = None,
    ) -> None:
        self.backend = backend
        self.on_finding = on_finding
        self.known = known
        # The thread count goes into each case instead, where shrinking can change it and a file records it.
        self.checker = Checker(Worker(replace(backend, threads=None)))
        self.identity = self.checker.worker.identity

    def close(self) -> None:
        self.checker.worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def describe(self) -> dict[str, str]:
        return self.identity

    def scope(self, cells: Sequence[CellKey]) -> Scope:
        """What graphs may use: those of `cells` in which the backend passes one of the first few cases."""
        if self.checker.worker.profile.complete:
            return Scope(cells=frozenset(filter(runs, cells)))
        return Scope(cells=frozenset(filter(self._supports, filter(runs, cells))), avoid=self._lacking_features())

    def if_fixed(self, failure: KnownFailure) -> str:
        """Names the entry if its case no longer fails, and is empty otherwise."""
        fault = self.checker.check(load_case(failure.case), alone=True).fault
        return "" if fault else f"{Path(failure.case).name}: {failure.reason}"

    def _supports(self, cell: CellKey) -> bool:
        return any(self._passes(case) for count in (1, _PROBES) for case in Task(cell, 0, count).cases())

    def _lacking_features(self) -> frozenset[str]:
        subgraph = Subgraph()
        state = subgraph.persistent("state", "fp32", (1,))
        subgraph.add(subgraph.input("x", "fp32", (1,)), state, out=state)
        subgraph.output("y", subgraph.negate(state))
        outcome = self.checker.worker.run(Case(subgraph, [Step({"x": np.ones(1, np.float32)})]))
        return frozenset(["persistent"] if outcome.status else [])

    def run(self, task: Task, leads: Sequence[Finding] = (), deadline: float = math.inf) -> Results:
        """Generates, runs and judges a task's cases, until `deadline` on the monotonic clock at the latest.

        `leads` are earlier findings. A failure that fits one is usually put down to it, not shrunk in full.
        """
        if self.backend.may_damage_heap:  # What one task left in the heap must not change the results of the next.
            self.checker.worker.renew()
        return _Batch(self, task, leads, deadline).run()

    def _passes(self, case: Case) -> bool:
        outcome = self.checker.worker.run(case, alone=False, patient=False)
        return self.checker.expect(case).judge(outcome).verdict is Verdict.PASS


class _Batch:
    def __init__(self, tester: Tester, task: Task, leads: Sequence[Finding], deadline: float) -> None:
        self.tester, self.task, self.deadline = tester, task, deadline
        self.leads = [copy.copy(lead) for lead in leads]
        self.findings: list[Finding] = []
        self.reach: Counter[str] = Counter()
        backend, variant = tester.backend.name, tester.identity["variant"]
        self.tally: Cell | Suite
        if isinstance(task.target, str):
            self.tally = Suite(backend=backend, variant=variant, name=task.target)
        else:
            self.tally = Cell(backend=backend, variant=variant, op=task.target[0], datatype=str(task.target[1]))

    def run(self) -> Results:
        started = time.monotonic()
        for case in self.task.cases():
            if time.monotonic() > self.deadline:
                break
            self.test(replace(case, threads=self.tester.backend.threads or case.threads))
        self.tally.seconds = time.monotonic() - started
        results = Results(findings=self.findings, reach=dict(self.reach))
        if isinstance(self.tally, Cell):
            results.cells.append(self.tally)
        else:
            results.suites.append(self.tally)
        return merge([results])

    def test(self, case: Case) -> None:
        checker = self.tester.checker
        expectation = checker.expect(case)
        outcome, judgement = checker.screen(case, expectation)
        if judgement.fault:
            self.pursue(checker, case, judgement.fault)
        if checker.backend.name != "golden":
            reference = expectation.golden
            if (fault := expectation.judge(reference).fault) and not judgement.fault:
                judgement = replace(judgement, verdict=Verdict.FAIL)
                with Worker(Backend("golden")) as worker:
                    self.pursue(Checker(worker), case, fault)
            self.tally.largest_difference = max(self.tally.largest_difference, _difference(outcome, reference))
        self.count(judgement)
        self.reach.update(traits(case))

    def count(self, judgement: Judgement) -> None:
        tally = self.tally
        tally.examples += 1
        tally.counts[judgement.verdict] = tally.counts.get(judgement.verdict, 0) + 1
        tally.elements += judgement.elements
        tally.unconstrained += judgement.unconstrained
        if judgement.verdict is Verdict.PASS:
            tally.worst_error = max(tally.worst_error, judgement.worst_error)
        elif judgement.verdict in (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE):
            tally.reason = tally.reason or judgement.reason

    def pursue(self, checker: Checker, case: Case, fault: Fault) -> None:
        investigation = Investigation(checker, case, fault)
        rough = investigation.outline(SHRINK_SECONDS / 2)
        lead = next((lead for lead in self.leads if lead.cause.fits(rough)), None)
        if lead:
            lead.hits += 1
            # Another bug may look the same until it is shrunk, so some are, ever more rarely.
            if math.isqrt(lead.hits) ** 2 != lead.hits:
                self.findings.append(msgspec.structs.replace(lead, hits=1))
                self.tally.findings.append(lead.id)
                return
        finding = investigation.conclude(SHRINK_SECONDS)
        finding.known = reason_for(finding.cause, self.tester.known)
        self.findings.append(finding)
        self.tally.findings.append(finding.id)
        self.leads.append(copy.copy(finding))
        if self.tester.on_finding:
            self.tester.on_finding(finding)


def _difference(outcome: Outcome, reference: Outcome) -> float:
    """The largest finite difference between two runtimes' outputs."""
    largest = 0.0
    for ours, theirs in zip(outcome.steps, reference.steps, strict=False):
        for name, array in (ours.outputs or {}).items():
            other = (theirs.outputs or {}).get(name)
            if other is not None and other.shape == array.shape and other.tobytes() != array.tobytes():
                with np.errstate(all="ignore"):
                    gaps = np.abs(array.astype(np.float64) - other.astype(np.float64))
                largest = max(largest, float(np.max(gaps, initial=0.0, where=np.isfinite(gaps))))
    return largest
