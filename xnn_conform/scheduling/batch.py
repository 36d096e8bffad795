"""Running and judging the cases of one task."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..backends import Backend
from ..core import Array
from ..graph import Case, case_text
from ..isolation.starting import start_worker
from ..judge import Deviation, Expectation, Fault, Judgement, Verdict, judge_against
from ..results import Cell, Finding, Results, Suite, merge
from ..runtime import Outcome
from ..shrinking.tensors import element_count
from ..strategies.reach import traits
from ..triage.checking import Checker
from ..triage.consistency import CONSISTENT_ARITHMETIC
from ..triage.investigation import investigate
from ..triage.repetition import Failure, reproduce
from ..triage.triage import Triage
from .corpus import StoredTask
from .tasks import Task

#: A backend that judges none of this many cases, or of as many as were asked for, lacks the whole target.
FIRST_DRAWS = 6
#: Otherwise up to this many are drawn for each that was asked for.
_DRAWS_A_CASE = 10
#: A new process costs more than most cases, so up to this many share one. That also shows what one leaves for the next.
_CASES_A_PROCESS = 32
#: In elements, for a case that goes into the corpus.
_LARGEST_KEPT = 50_000


class _JudgedCase(NamedTuple):
    case: Case
    expectation: Expectation
    outcome: Outcome
    judgement: Judgement


class FinishedBatch(NamedTuple):
    """What a batch brings back. Sets of coverage points are integers, with one bit for each."""

    results: Results
    #: The task's batch number.
    batch: int
    reached: int
    #: The cases that reached new code and did not fail: the text of each, unless it is stored, and its points.
    corpus_cases: list[tuple[str | None, int]]


class Batch:
    def __init__(self, task: Task, triage: Triage, threads: int | None, deadline: float, covered: int) -> None:
        self.task, self.triage, self.threads, self.deadline = task, triage, threads, deadline
        self.covered, self.reached = covered, 0
        self.corpus_cases: list[tuple[str | None, int]] = []
        self.checker = triage.checker
        self.findings: list[Finding] = []
        self.reach: Counter[str] = Counter()
        self.deviations: list[Deviation] = []
        self.calls = dict.fromkeys(self.checker.worker.entry_points, 0)
        backend, variant = self.checker.backend.name, self.checker.worker.identity["variant"]
        self.tally: Cell | Suite
        if isinstance(task.target, str):
            self.tally = Suite(backend=backend, variant=variant, name=task.target)
        else:
            self.tally = Cell(backend=backend, variant=variant, op=task.target[0], datatype=str(task.target[1]))

    def run(self) -> FinishedBatch:
        started, tally = time.monotonic(), self.tally
        while (count := self._cases_to_draw()) and not self._is_late():
            self._record(list(self._run_together(range(tally.examples, tally.examples + count))))
        tally.wanted = tally.judged if self._is_late() else self.task.examples
        tally.seconds = time.monotonic() - started
        results = Results(findings=self.findings, reach=dict(self.reach))
        results.deviations[tally.subject] = tuple(self.deviations)
        if self.calls:
            results.calls[self.checker.worker.identity["sha256"][:8]] = self.calls
        if isinstance(tally, Cell):
            results.cells.append(tally)
        else:
            results.suites.append(tally)
        return FinishedBatch(merge([results]), self.task.batch, self.reached, self.corpus_cases)

    def _is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def _cases_to_draw(self) -> int:
        """An unsupported or inconclusive case tests nothing, so another is drawn in its place."""
        wanted, drawn, judged = self.task.examples, self.tally.examples, self.tally.judged
        most = max(wanted * _DRAWS_A_CASE if judged else wanted, FIRST_DRAWS)
        return int(max(min(wanted - judged, min(most, self.task.most_cases) - drawn, _CASES_A_PROCESS), 0))

    def _run_together(self, indices: range) -> Iterator[_JudgedCase]:
        """Runs cases in one new process, or in several if some end theirs."""
        self.checker.worker.renew()
        # All are drawn before any is sent: taking turns with the worker would empty the processor's caches each time.
        cases = list(self._in_time(map(self._case, indices)))
        for outcome, case in zip(self.checker.worker.run_many(self._in_time(cases)), cases, strict=False):
            expectation = self.checker.expect(case)
            yield _JudgedCase(case, expectation, outcome, self._judge(expectation, outcome))

    def _in_time(self, cases: Iterable[Case]) -> Iterator[Case]:
        return takewhile(lambda _: not self._is_late(), cases)

    def _judge(self, expectation: Expectation, outcome: Outcome) -> Judgement:
        """Bounds cost several times what golden does. Runs of our own runtimes need them, to test golden itself."""
        if (
            not expectation.profile.complete
            and CONSISTENT_ARITHMETIC not in expectation.case.flags
            and expectation.is_golden(outcome)
        ):
            elements = sum(array.size for step in outcome.steps for array in (step.outputs or {}).values())
            return Judgement(Verdict.PASS, elements=elements)
        return self.checker.judge(expectation.case, outcome, expectation)

    def _case(self, index: int) -> Case:
        case = self.task.case(index)
        return replace(case, threads=self.threads) if self.threads else case

    def _record(self, together: list[_JudgedCase]) -> None:
        """Counts the cases that shared a process, and turns their failures into findings."""
        before: list[_JudgedCase] = []
        for ran in together:
            judgement = self._triage_failure(ran, ran.judgement.fault, before) if ran.judgement.fault else ran.judgement
            if self.checker.worker.profile.complete and not judgement.fault:
                judgement = self._check_golden(ran) or judgement
            if ran.outcome.coverage is not None and not ran.outcome.incident:  # A stray write may hit the counters.
                self._note_coverage(ran.case, _as_bits(ran.outcome.coverage), judgement)
            self._count(ran, judgement)
            before = [] if ran.outcome.incident else [*before, ran]

    def _triage_failure(self, ran: _JudgedCase, fault: Fault, before: list[_JudgedCase]) -> Judgement:
        passed = [one.case for one in before if not one.judgement.fault]
        failure = reproduce(
            self.checker, Failure(ran.case, fault), ran.expectation, passed, [one.case for one in before]
        )
        if failure is None:  # An earlier case was to blame, so this one is judged as it runs alone.
            judgement = self.checker.examine(ran.case, ran.expectation)[1]
            if judgement.fault is None:
                return judgement
            failure = Failure(ran.case, judgement.fault)
        for finding in self.triage.findings_for(failure):
            self._add(finding)
        return ran.judgement

    def _check_golden(self, ran: _JudgedCase) -> Judgement | None:
        """A run on one of our own runtimes tests the reference too. Gives its judgement if that fails."""
        if ran.expectation.is_golden(ran.outcome):  # Those very bits have just been judged.
            return None
        judgement = judge_against(ran.expectation, ran.expectation.golden)
        if judgement.fault is None:
            return None
        with start_worker(Backend("golden")) as worker:
            finding = investigate(Checker(worker), ran.case, judgement.fault)
        self.triage.on_finding(finding)
        self._add(finding)
        return judgement

    def _add(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.tally.findings.append(finding.id)

    def _note_coverage(self, case: Case, points: int, judgement: Judgement) -> None:
        self.reached |= points
        if not points & ~self.covered or judgement.fault:  # A failing case is kept as a finding.
            return
        is_stored = isinstance(self.task, StoredTask)
        if is_stored or element_count(case) <= _LARGEST_KEPT:
            self.covered |= points
            self.corpus_cases.append((None if is_stored else case_text(case), points))

    def _count(self, ran: _JudgedCase, judgement: Judgement) -> None:
        self.tally.add(judgement)
        self.deviations += judgement.deviations
        self.reach.update(traits(ran.case, ran.expectation.refusal or ran.expectation.plans))
        for function in self.calls.keys() & ran.outcome.called:
            self.calls[function] += 1


def _as_bits(numbers: Array) -> int:
    flags = np.zeros(numbers.max(initial=0) + 1, bool)
    flags[numbers] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
