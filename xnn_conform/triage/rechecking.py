"""Running the case of a fault that was seen before, to learn whether it is still there."""

from collections.abc import Callable
from typing import NamedTuple

from ..graph import Case
from ..judge import Fault, Judgement, Verdict
from ..runtime import Outcome
from .checking import Checker
from .identity import errors_alike, rough_error
from .symptoms import Effect, Symptom, symptom_of

#: Damage to memory does not show every time, nor always in one way.
_TRIES = 3


class Sighting(Symptom, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a finding's case file records of its fault."""

    #: As an identity has it.
    error: float | None = None


def sighting_of(fault: Fault) -> Sighting:
    return Sighting(**symptom_of(fault).symptom_fields(), error=rough_error(fault.error))


def is_as_recorded(fault: Fault, symptom: Symptom, error: float | None) -> bool:
    return symptom.has_symptom_of(symptom_of(fault)) and errors_alike(error, rough_error(fault.error))


class Recheck(NamedTuple):
    #: The fault in question if that shows, or else any other.
    fault: Fault | None
    is_same: bool
    #: Why a case that did not fail still shows no fix. Empty if it does.
    doubt: str = ""


def recheck(checker: Checker, case: Case, effect: Effect | None, is_same: Callable[[Fault], bool]) -> Recheck:
    """`effect` is that of the fault in question, where it is known."""
    other = None
    for _ in range(_TRIES):
        outcome, judgement = checker.examine(case)
        if judgement.fault and is_same(judgement.fault):
            return Recheck(judgement.fault, True)
        other = other or judgement.fault
    return Recheck(other, False, "" if other else _doubt(case, effect, outcome, judgement))


def _doubt(case: Case, effect: Effect | None, outcome: Outcome, judgement: Judgement) -> str:
    if judgement.verdict is Verdict.UNSUPPORTED:
        return f"The backend now refuses its case, with {judgement.reason}."
    if judgement.verdict is Verdict.INCONCLUSIVE:
        return f"Its case cannot be judged: {judgement.reason}."
    if case.attempts > 1:
        return "It did not show, but it was intermittent."
    if effect is Effect.unchecked:
        refused = outcome.status or any(step.status for step in outcome.steps)
        return "" if refused else "The backend accepts its case, which it is no longer required to refuse."
    if effect and judgement.verdict is Verdict.REFUSED:
        return f"Its case is refused as invalid: {judgement.reason}."
    if effect is Effect.wrong_result and judgement.unconstrained:
        return f"Its case passes, but {judgement.unconstrained} of its {judgement.elements} elements are left open."
    return ""
