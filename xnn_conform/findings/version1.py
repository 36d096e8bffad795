"""Converting the `cause` that version 1 of results and known failures holds in place of an identity.

That version kept part of its facts in sentences. They are parsed here and nowhere else, as they were worded then.
"""

import re
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from ..core import Status
from ..graph import Case
from ..judge import Expectation
from ..judge.comparison import error_sizes
from ..runtime import XNNPACK
from .conditions import broken_rule
from .symptoms import Effect, Sighting, Symptom, rough_error

_EFFECTS = {"wrong": Effect.wrong_result, "status": Effect.wrong_status}
_WRONG_ELEMENT = re.compile(r"(?:In step (\d+),|The output) '(.*?)' has (\S+) at \[([\d, ]*)\] where (\S+) is right")
#: Errors of this size and above are all alike.
_GROSS = 0.2
#: That version guarded less of the memory, so it saw a stray access only by what followed. Nor did it look for leaks.
_GARBAGE = (Effect.wrong_result, Effect.wrong_shape, Effect.memory)
_SEEN_TODAY_AS = {**dict.fromkeys((*_GARBAGE, Effect.hang), _GARBAGE), Effect.wrong_status: (Effect.leftover,)}


class StoredCause(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    effect: Literal["wrong", "memory", "abort", "hang", "status", "exception", "unchecked"]
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    symptom: str = ""

    def as_symptom(self, case: Case, step: int | None) -> Symptom:
        fields: dict[str, Any] = {"effect": Effect(_EFFECTS.get(self.effect, self.effect))}
        if self.effect == "unchecked":  # A rule was stored as its message, so its id comes from the case.
            refusals = (broken_rule(case, index) for index in [step, *range(len(case.steps))])
            fields["rule"] = next((refusal.rule for refusal in refusals if refusal), None)
        elif self.symptom == "shape":
            fields["effect"] = Effect.wrong_shape
        elif self.effect == "status":
            fields["status"] = Status(self.symptom) if self.symptom else None
        elif self.effect == "memory":
            fields["signal"] = self.symptom or None
        elif failed := re.fullmatch(r"Assertion [`']?(.*?)'? failed", self.symptom):
            fields["assertion"] = failed[1]
        elif raised := re.fullmatch(r"raised (\w+) in \S+", self.symptom):
            fields["exception"] = raised[1]
        return Symptom(**fields)


def accepted_symptoms(case: Case, note: str, symptom: Symptom | None = None) -> tuple[Symptom, ...]:
    """Gives the ways in which a case of version 1 may show its fault today. Empty if nothing tells of the fault."""
    if (error := noted_error(case, note)) and error < _GROSS:
        return (Sighting(effect=Effect.wrong_result, error=error),)
    if symptom is None:
        return ()
    others = () if symptom.signal else _SEEN_TODAY_AS.get(symptom.effect, ())
    return (symptom, *(Symptom(effect=effect) for effect in others))


@np.errstate(all="ignore")
def noted_error(case: Case, note: str) -> float | None:
    """Measures the wrong element that a note names, as the judge would today."""
    if not (noted := _WRONG_ELEMENT.search(note)):
        return None
    step, name, got, index, right = noted.groups()
    try:
        bounds = Expectation(case, XNNPACK).outputs(int(step or 0))[name].stored
        place = tuple(map(int, re.findall(r"\d+", index)))
        low, high = (np.asarray(bound, np.float64)[place] for bound in (bounds.low, bounds.high))
        error = error_sizes(
            np.array(float(got)), np.array(float(right)), low, high, case.subgraph.values[name].datatype
        )
    except (LookupError, ValueError):  # The case was edited, or has become invalid.
        return None
    return rough_error(float(error))
