"""Converting the `cause` that version 1 of results and known failures holds in place of an identity.

That version kept part of its facts in sentences. They are parsed here and nowhere else, as they were worded then.
"""

import math
import re
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from ..core import Status
from ..graph import Case, load_case
from ..runtime import FaultKind
from .classes import class_of
from .conditions import NEEDS, broken_rule
from .identity import ANY_FLOAT, QUANTIZED_CODES, Identity, apparent_identity
from .symptoms import Effect, Sighting, Symptom, rough_error

_EFFECTS = {"wrong": Effect.wrong_result, "status": Effect.wrong_status}
_WRONG_ELEMENT = re.compile(r"has (\S+) at \[[\d, ]*\] where (\S+) is right; \d+ of \d+ elements")
#: Errors beyond this share of the right value are all alike.
_GROSS = 0.2
#: That version guarded less of the memory, so it saw a stray access only by the garbage or the crash that followed.
_GARBAGE = (Effect.wrong_result, Effect.wrong_shape, Effect.memory)
_GENERAL_NAMES = dict.fromkeys(("fp32", "fp16", "bf16"), ANY_FLOAT) | dict.fromkeys(
    ("qint8", "quint8"), QUANTIZED_CODES
)


class StoredCause(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    effect: Literal["wrong", "memory", "abort", "hang", "status", "exception", "unchecked"]
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    symptom: str = ""

    def symptoms(self, case_file: Path, reason: str) -> tuple[Symptom, ...]:
        """Gives the ways in which the case of a known failure may fail."""
        case = load_case(case_file)
        sighting = self._sighting(case, None, f"{case.note} {reason}")
        if sighting.error and sighting.error < _GROSS:
            return (sighting,)
        if sighting.effect in _GARBAGE and not sighting.signal:
            return tuple(Symptom(effect=effect) for effect in _GARBAGE)
        return (Symptom(**sighting.symptom_fields()),)

    def identity(self, case: Case, step: int | None, kind: FaultKind, summary: str) -> Identity:
        """Gives the identity of a stored finding, as nearly as its cause tells what experiments would show."""
        apparent = apparent_identity(case, self._sighting(case, step, summary), kind, class_of(case, step))
        ops = self.ops if len(self.ops) == len(apparent.ops) else apparent.ops
        if apparent.effect is Effect.unchecked:
            return apparent.with_changes(ops=ops, datatypes=())
        datatypes = {name if name in self.datatypes else _GENERAL_NAMES.get(name, name) for name in apparent.datatypes}
        conditions = {*apparent.conditions, *(need for need in NEEDS if need in self._conditions)}
        return apparent.with_changes(ops=ops, datatypes=tuple(sorted(datatypes)), conditions=tuple(sorted(conditions)))

    @property
    def _conditions(self) -> list[str]:
        return [re.sub("[ -]", "_", name) for name in self.conditions]

    def _sighting(self, case: Case, step: int | None, summary: str) -> Sighting:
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
        else:
            fields["error"] = _noted_error(summary)
        return Sighting(**fields)


def noted_sightings(note: str) -> list[Sighting]:
    """Gives what the note of a case file without `shows` tells of its fault. Only a slight error can be told."""
    error = _noted_error(note)
    return [Sighting(effect=Effect.wrong_result, error=error)] if error and error < _GROSS else []


def _noted_error(summary: str) -> float | None:
    if not (noted := _WRONG_ELEMENT.search(summary)):
        return None
    gap = abs(float(noted[1]) - float(noted[2])) / max(abs(float(noted[2])), 1)
    return rough_error(min(gap, _GROSS) if math.isfinite(gap) else gap)
