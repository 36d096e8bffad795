"""Running one case on a backend, and judging what it did."""

from collections.abc import Iterator
from dataclasses import replace

from ..graph import Case
from ..isolation.runner.worker import RunnerWorker
from ..isolation.worker import Worker
from ..judge import Depth, Expectation, Fault, Judgement, Verdict, judge_against
from ..judge.review import changes_a_rank
from ..runtime import FaultKind, Outcome
from ..shrinking.edits import can_expose, exposed, has_history, step_alone, unshared
from .consistency import CONSISTENT_ARITHMETIC, inconsistency
from .suspects import Suspects
from .symptoms import Effect

_DEPTHS = {Effect.wrong_result: Depth.BOUNDS, Effect.biased: Depth.EVERYTHING}


class Checker:
    """Adds to the judge's verdict the faults that take further runs to see: needless refusals and inconsistency."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.backend = worker.backend
        #: How many cases it has run. Shrinking is budgeted in these.
        self.runs = 0
        self.suspects = Suspects(worker) if isinstance(worker, RunnerWorker) and worker.can_name_points else None

    def expect(self, case: Case) -> Expectation:
        return Expectation(case, self.worker.profile)

    def check(self, case: Case, *, alone: bool = True) -> Judgement:
        return self.examine(case, alone=alone)[1]

    def examine(
        self, case: Case, expectation: Expectation | None = None, *, alone: bool = True, patient: bool = True
    ) -> tuple[Outcome, Judgement]:
        """Runs a case after its earlier cases, until it fails or its attempts are used up."""
        expectation = expectation or self.expect(case)
        for outcome in self.outcomes(case, alone=alone, patient=patient):
            judgement = self.judge(case, outcome, expectation)
            if judgement.fault:
                break
        return outcome, judgement

    def seek(
        self, case: Case, effect: Effect, expectation: Expectation, *, alone: bool
    ) -> tuple[Outcome, Fault | None]:
        """As `examine`, but impatient, and blind to faults that take longer to find than those with this effect."""
        for outcome in self.outcomes(case, alone=alone, patient=False):
            if effect in (Effect.wrong_status, Effect.inconsistent):
                fault = self.judge(case, outcome, expectation).fault
            else:
                fault = judge_against(expectation, outcome, _DEPTHS.get(effect, Depth.SHAPES)).fault
            if fault:
                break
        return outcome, fault

    def outcomes(self, case: Case, *, alone: bool = True, patient: bool = True) -> Iterator[Outcome]:
        """One for each attempt. Attempts share a process, unless each needs the earlier cases to start a new one."""
        if case.attempts == 1 and not case.earlier:
            self.runs += 1
            yield self.worker.run(case, alone=alone, patient=patient)
            return
        for attempt in range(case.attempts):
            if case.earlier or (alone and attempt == 0):
                self.worker.renew()
            for earlier in case.earlier:
                self.worker.run(earlier, alone=False, patient=False)
            self.runs += 1 + len(case.earlier)
            yield self.worker.run(case, alone=False, patient=patient)

    def judge(self, case: Case, outcome: Outcome, expectation: Expectation | None = None) -> Judgement:
        judgement = judge_against(expectation or self.expect(case), outcome)
        if judgement.verdict is Verdict.UNSUPPORTED and (fault := self._needless_refusal(case, outcome, judgement)):
            return replace(judgement, verdict=Verdict.FAIL, fault=fault)
        is_promised = (
            judgement.verdict is Verdict.PASS and CONSISTENT_ARITHMETIC in case.flags and self.worker.keeps_consistency
        )
        if is_promised and (fault := inconsistency(self.worker, case, outcome)):
            return replace(judgement, verdict=Verdict.FAIL, fault=fault)
        return judgement

    def _needless_refusal(self, case: Case, outcome: Outcome, judgement: Judgement) -> Fault | None:
        """A backend may refuse what it lacks, but not what it runs when it is asked in another way."""
        step = judgement.refused_step
        if outcome.was_never_asked:
            return None
        if step is None and "force_fp16_inference" in case.flags:  # Creating the runtime may fail (xnnpack.h:51).
            return None
        if step is not None and not self.worker.profile.changes_ranks and changes_a_rank(case, case.steps[step]):
            return None
        status = outcome.status if step is None else outcome.steps[step].status
        if (plain := unshared(case)) and self._accepts(plain, step):
            way = "through the usual calls, on runtimes that share nothing"
        elif step is not None and has_history(case) and self._accepts(step_alone(case, step), 0):
            way = "on a new runtime declared with that step's shapes"
        elif any(map(can_expose, case.subgraph.values.values())) and self._accepts(exposed(case), step):
            way = "once its intermediate values are outputs"
        else:
            return None
        refused = "this valid graph" if step is None else f"the valid step {step}"
        summary = f"The backend refuses {refused} with {status}, yet runs it {way}."
        return Fault(kind=FaultKind.wrong_status, summary=summary, step=step, status=status)

    def _accepts(self, case: Case, step: int | None) -> bool:
        outcome = self.worker.run(case, alone=True, patient=False)
        steps = outcome.steps if step is None else outcome.steps[step : step + 1]
        return outcome.incident is None and any(result.outputs is not None for result in steps)
