"""Running one case on a backend, and judging what it did."""

from dataclasses import replace

from ..graph import Case
from ..isolation.worker import Worker
from ..judge import Expectation, Fault, Judgement, Verdict, expect
from ..runtime import FaultKind, Outcome
from ..shrinking.edits import can_expose, exposed, step_alone

#: More than one, for the sake of races.
_CONFIRMATIONS = 3


class Checker:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.backend = worker.backend

    def expect(self, case: Case) -> Expectation:
        return expect(case, self.worker.profile)

    def check(self, case: Case, *, alone: bool | None = None) -> Judgement:
        return self.judge(case, self.worker.run(case, alone=alone))

    def screen(self, case: Case, expectation: Expectation) -> tuple[Outcome, Judgement]:
        """Runs a case in the process that earlier ones used, since most pass and a new one costs more than they do.

        They may have damaged its heap, so a foreign backend's fault counts only if it shows again in a new process.
        """
        outcome = self.worker.run(case, alone=False, patient=not self.backend.may_damage_heap)
        judgement = self.judge(case, outcome, expectation)
        for _ in range(_CONFIRMATIONS if judgement.fault and self.backend.may_damage_heap else 0):
            outcome = self.worker.run(case, alone=True)
            judgement = self.judge(case, outcome, expectation)
            if judgement.fault:
                break
        return outcome, judgement

    def judge(self, case: Case, outcome: Outcome, expectation: Expectation | None = None) -> Judgement:
        judgement = (expectation or self.expect(case)).judge(outcome)
        if judgement.verdict is Verdict.UNSUPPORTED and (fault := self._needless_refusal(case, outcome, judgement)):
            return replace(judgement, verdict=Verdict.FAIL, fault=fault)
        return judgement

    def _needless_refusal(self, case: Case, outcome: Outcome, judgement: Judgement) -> Fault | None:
        """A backend may refuse what it lacks, but not what it runs when it is asked in another way."""
        step = judgement.refused_step
        status = outcome.status if step is None else outcome.steps[step].status
        alone = None if step is None else step_alone(case, step)
        if alone and _has_history(case, alone) and self._runs(alone, 0):
            way = "on a new runtime declared with that step's shapes"
        elif any(map(can_expose, case.subgraph.values.values())) and self._runs(exposed(case), step):
            way = "once its intermediate values are outputs"
        else:
            return None
        refused = "this valid graph" if step is None else f"the valid step {step}"
        summary = f"The backend refuses {refused} with {status}, yet runs it {way}."
        return Fault(kind=FaultKind.wrong_status, summary=summary, step=step, status=status)

    def _runs(self, case: Case, step: int | None) -> bool:
        outcome = self.worker.run(case, alone=False, patient=False)
        steps = outcome.steps if step is None else outcome.steps[step : step + 1]
        return outcome.incident is None and any(result.outputs is not None for result in steps)


def _has_history(case: Case, alone: Case) -> bool:
    declared = zip(case.subgraph.values.values(), alone.subgraph.values.values(), strict=True)
    return len(case.steps) > 1 or any(old.shape != new.shape for old, new in declared)
