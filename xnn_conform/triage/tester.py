"""Running cases on a backend and giving the verdicts, for every command."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..findings import Blame, Effect, Sighting, Symptom, symptom_of
from ..graph import Case
from ..isolation.programs import program_for
from ..judge import Depth, Expectation, Fault, Judgement, Verdict, judge_against, sum_deviations
from ..runtime import Outcome
from .consistency import CONSISTENT_ARITHMETIC, inconsistency
from .refusals import needless_refusal
from .running import CaseRunner

#: How far the judge has to look for a fault with each effect. For the others, statuses and shapes are enough.
_DEPTHS = {Effect.wrong_result: Depth.BOUNDS, Effect.biased: Depth.EVERYTHING}
#: Damage to memory does not show every time, nor always in one way.
_RECHECKS = 3
STAND_IN_DOUBT = "Its case has stand-in numbers, and the fault has shown only on those of a private model."


class Examined(NamedTuple):
    expectation: Expectation
    outcome: Outcome
    judgement: Judgement
    #: Whether it had the full limits on time and memory, so that meeting one is a fault.
    is_confirmed: bool = False

    @property
    def case(self) -> Case:
        return self.expectation.case


class Recheck(NamedTuple):
    """What the case of a fault that was seen before does now."""

    #: The recorded fault if that shows, or else any other.
    fault: Fault | None
    is_same: bool
    #: Why a case that did not fail still shows no fix. Empty if it does.
    doubt: str = ""


class Tester(CaseRunner):
    """Runs cases on one worker and judges them. It also finds the faults that take further runs to see."""

    __test__ = False  # Not a pytest class.

    def check(self, case: Case, *, alone: bool = True) -> Judgement:
        return self.examine(self.expect(case), alone=alone).judgement

    def examine(
        self, expectation: Expectation, *, alone: bool = True, patient: bool = True, like: Fault | None = None
    ) -> Examined:
        """Runs a case until it fails or its attempts are used up.

        With `like`, it saves time by being blind to the faults that take longer to find than that one.
        """
        for outcome in self.attempts(expectation.case, alone=alone, patient=patient):
            judgement = self.judge(expectation, outcome, like)
            if judgement.fault:
                break
        return Examined(expectation, outcome, judgement, patient)

    def examine_together(self, cases: Iterable[Case]) -> Iterator[Examined]:
        """Judges cases that run as in `run_together`."""
        for case, outcome in self.run_together(cases):
            yield Examined(expectation := self.expect(case), outcome, self._judge_quickly(expectation, outcome))

    def judge(self, expectation: Expectation, outcome: Outcome, like: Fault | None = None) -> Judgement:
        if like and not like.takes_further_runs:
            return judge_against(expectation, outcome, _DEPTHS.get(symptom_of(like).effect, Depth.SHAPES))
        case, judgement, fault = expectation.case, judge_against(expectation, outcome), None
        if judgement.verdict is Verdict.UNSUPPORTED:
            fault = needless_refusal(self, expectation, outcome, judgement)
        elif judgement.verdict is Verdict.PASS and self._promises_consistency(case):
            fault = inconsistency(self, case, outcome)
        if fault is None:
            return judgement
        return replace(judgement, verdict=Verdict.FAIL, fault=replace(fault, takes_further_runs=True))

    def _judge_quickly(self, expectation: Expectation, outcome: Outcome) -> Judgement:
        """As `judge`, but golden's very bits pass without their bounds, which cost several times what golden does.

        Our own runtimes always get the bounds, since that is what tests golden itself.
        """
        may_skip = not expectation.profile.complete and not self._promises_consistency(expectation.case)
        if may_skip and expectation.is_golden(outcome):
            elements = sum(array.size for step in outcome.steps for array in (step.outputs or {}).values())
            return Judgement(Verdict.PASS, elements=elements)
        return self.judge(expectation, outcome)

    def judge_in_pieces(self, pieces: Iterable[tuple[Case, Outcome]]) -> Judgement | Case:
        """Gives one verdict on all the pieces of a large layer, or else the first piece that fails."""
        judgements = []
        for piece, outcome in pieces:
            judgements.append(self.judge(self.expect(piece), outcome))
            if judgements[-1].fault:
                return piece
        elements, free = sum(one.elements for one in judgements), sum(one.unconstrained for one in judgements)
        verdict = Verdict.INCONCLUSIVE if 2 * free > elements else Verdict.PASS
        return replace(
            next((one for one in judgements if one.verdict is verdict), judgements[0]),
            elements=elements,
            unconstrained=free,
            worst_error=max(one.worst_error for one in judgements),
            largest_difference=max(one.largest_difference for one in judgements),
            deviations=sum_deviations(deviation for one in judgements for deviation in one.deviations),
        )

    def confirms(self, case: Case, fault: Fault, *, has_repeated: bool) -> bool:
        """Says whether a failure counts, once it is known what repeats it. Every one that was seen does."""
        return True

    def blame(self, case: Case, fault: Fault) -> Blame | None:
        """Says which part of the backend is at fault, if it has several and further runs can tell."""
        return None

    def program(self, case: Case, fault: Fault) -> str | None:
        """Gives a program that shows the fault without the harness, if the backend has such a thing."""
        return program_for(self.worker, case, fault)

    def model_file(self, case: Case) -> bytes | None:
        """Gives the file that the backend gets for a case, if it gets one."""
        return None

    def recheck(self, case: Case, recorded: Sequence[Symptom], *, patient: bool = True) -> Recheck:
        """Asks whether a case still shows one of the `recorded` symptoms, or any fault if there are none.

        It adds no cost, since callers keep the answer, and which failure asks first is a matter of chance.
        """
        expectation, cost, other = self.expect(case), self.cost, None
        for _ in range(_RECHECKS):
            examined = self.examine(expectation, patient=patient)
            self.cost, fault = cost, examined.judgement.fault
            if fault and (not recorded or any(symptom.is_shown_by(fault) for symptom in recorded)):
                return Recheck(fault, True)
            other = other or fault
        return Recheck(other, False, "" if other else _doubt(examined, recorded[0] if recorded else None))

    def _promises_consistency(self, case: Case) -> bool:
        return CONSISTENT_ARITHMETIC in case.flags and self.worker.keeps_consistency


def _doubt(examined: Examined, recorded: Symptom | None) -> str:
    """Says why a case that did not fail shows no fix. Empty if it does."""
    outcome, judgement = examined.outcome, examined.judgement
    effect = recorded and recorded.effect
    if judgement.verdict is Verdict.UNSUPPORTED:
        return f"The backend now refuses its case, with {judgement.reason}."
    if judgement.verdict is Verdict.INCONCLUSIVE:
        return f"Its case cannot be judged: {judgement.reason}."
    if isinstance(recorded, Sighting) and recorded.private:
        return STAND_IN_DOUBT
    if examined.case.attempts > 1:
        return "It did not show, but it was intermittent."
    if effect is Effect.unchecked:
        refused = outcome.status or any(step.status for step in outcome.steps)
        return "" if refused else "The backend accepts its case, which it is no longer required to refuse."
    if effect and judgement.verdict is Verdict.REFUSED:
        return f"Its case is refused as invalid: {judgement.reason}."
    if effect is Effect.wrong_result and judgement.unconstrained:
        return f"Its case passes, but {judgement.unconstrained} of its {judgement.elements} elements are left open."
    return ""
