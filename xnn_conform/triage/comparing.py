"""Testing a build against a reference build, so that only what got worse is a fault."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from ..findings import Clues, Effect, sighting_of
from ..findings.classes import class_of
from ..findings.identity import apparent_identity
from ..graph import Case
from ..isolation.runner.worker import RunnerWorker
from ..isolation.worker import Worker
from ..judge import Change, Depth, Expectation, Fault, Judgement, Verdict, judge_against
from ..runtime import FaultKind, Outcome
from .listing import listed_on
from .slowdowns import slowdown
from .tester import Examined, Tester

#: A fault that depends on what memory holds may spare the reference by luck, so it gets this many more runs.
_REFERENCE_RUNS, _MOST_REFERENCE_RUNS = 20, 300
_FAILS_ON_BOTH = Judgement(Verdict.INCONCLUSIVE, reason="it fails on the reference too")


class ComparingTester(Tester):
    """A fault here is a regression: the reference gets the case right or rightly refuses it, unlike this build."""

    def __init__(self, worker: Worker, reference: Worker) -> None:
        super().__init__(worker)
        self.reference = Tester(reference)
        self.identity = worker.identity | {"against": self.reference.subject.subject}
        # Coverage counters slow a build down by themselves.
        ours, theirs = (isinstance(one, RunnerWorker) and one.has_coverage for one in (worker, reference))
        self._compares_times = ours == theirs

    def close(self) -> None:
        self.reference.close()
        super().close()

    @cached_property
    def reversed(self) -> "ComparingTester":
        """The same two builds the other way round, so that its faults are what this build fixes."""
        return ComparingTester(self.reference.worker, self.worker)

    def examine_together(self, cases: Iterable[Case]) -> Iterator[Examined]:
        cases = list(cases)
        self.worker.renew()
        self.reference.worker.renew()
        for case, (ours, theirs) in zip(cases, self.worker.run_beside(self.reference.worker, cases), strict=True):
            if not theirs.incident:  # A hang on both builds is passed over, and does not end the run.
                self._note_wait(ours)
            judgement = self._compare(expectation := self.expect(case), ours, theirs)
            yield Examined(expectation, ours, judgement, is_confirmed=judgement is _FAILS_ON_BOTH)

    def judge(self, expectation: Expectation, outcome: Outcome, like: Fault | None = None) -> Judgement:
        judgement = super().judge(expectation, outcome, like)
        if judgement.verdict not in (Verdict.FAIL, Verdict.UNSUPPORTED):
            return self._timed(expectation.case, judgement)
        before = self._judgement_of_reference(expectation, patient=False)
        if before.fault:
            return _FAILS_ON_BOTH
        if not _is_right(before):
            reason = f"the reference gives no result to compare with: {before.reason}"
            unproven = Judgement(Verdict.INCONCLUSIVE, reason=reason, change=Change.newly_run_and_wrong)
            return unproven if judgement.fault else judgement
        if judgement.fault and not judgement.fault.other_case:
            return judgement
        return _refusal(judge_against(expectation, outcome, Depth.SHAPES), outcome) or judgement

    def confirms(self, case: Case, fault: Fault, *, has_repeated: bool) -> bool:
        apparent = apparent_identity(case, sighting_of(fault), fault.kind, class_of(case, fault.step))
        if any(one.shows_by_luck for one in listed_on(self.reference, apparent, Clues(ops=apparent.ops))):
            return False  # Another layout of the same code decides that, and no number of runs would change it.
        attempts = min(_REFERENCE_RUNS * case.attempts, _MOST_REFERENCE_RUNS)
        return has_repeated and not self.reference.check(replace(case, attempts=attempts)).fault

    def _compare(self, expectation: Expectation, ours: Outcome, theirs: Outcome) -> Judgement:
        """Judges a case that both builds have run. Identical outputs need no bounds, and prove only that."""
        if _contents(ours) == _contents(theirs):
            judgement = judge_against(expectation, ours, Depth.SHAPES)
            if judgement.verdict is Verdict.PASS:
                return self._timed(expectation.case, Judgement(Verdict.SAME))
            return _FAILS_ON_BOTH if judgement.fault else judgement
        judgement = self.judge(expectation, ours)
        if not _is_right(judgement):
            return judgement
        before = judge_against(expectation, theirs)
        if before.fault:  # An earlier case in its process may be to blame.
            is_fixed = self._judgement_of_reference(expectation, patient=True).fault
            return replace(judgement, change=Change.fixed if is_fixed else None)
        if before.verdict is Verdict.UNSUPPORTED:
            return replace(judgement, change=Change.newly_run)
        return replace(judgement, change=Change.other_bits if judgement.elements and before.elements else None)

    def _judgement_of_reference(self, expectation: Expectation, *, patient: bool) -> Judgement:
        case, cost = expectation.case, self.reference.cost
        outcome = next(self.reference.attempts(case, patient=patient))
        self.cost += self.reference.cost - cost
        return judge_against(expectation, outcome)

    def _timed(self, case: Case, judgement: Judgement) -> Judgement:
        """Adds to the judgement of a right result that it comes clearly later, if the case asks to be timed."""
        asks = case.shows is not None and case.shows.get("effect") == Effect.slower
        if not (asks and self._compares_times and _is_right(judgement)):
            return judgement
        fault = slowdown(self.worker, self.reference.worker, case)
        return replace(judgement, verdict=Verdict.FAIL if fault else judgement.verdict, fault=fault, is_timed=True)


def _is_right(judgement: Judgement) -> bool:
    """An output within its bounds is right, however wide they are."""
    is_loose = judgement.verdict is Verdict.INCONCLUSIVE and judgement.elements > 0
    return is_loose or judgement.verdict in (Verdict.PASS, Verdict.SAME, Verdict.REFUSED)


def _refusal(judgement: Judgement, outcome: Outcome) -> Judgement | None:
    """Makes a fault of the refusal of a case that the reference runs."""
    if judgement.verdict is not Verdict.UNSUPPORTED:
        return None
    step = judgement.refused_step
    status = outcome.status if step is None else outcome.steps[step].status
    what = "this valid graph" if step is None else f"the valid step {step}"
    summary = f"The backend refuses {what} with {judgement.reason}, and the reference runs it."
    fault = Fault(FaultKind.wrong_status, summary, step, status=status)
    return replace(judgement, verdict=Verdict.FAIL, fault=fault)


def _contents(outcome: Outcome) -> object:
    steps = [
        (step.status, {name: (array.shape, array.tobytes()) for name, array in (step.outputs or {}).items()})
        for step in outcome.steps
    ]
    return outcome.status, steps, outcome.incident and (outcome.incident.kind, outcome.incident.step)
