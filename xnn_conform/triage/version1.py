"""Reading what version 1 of results and known failures holds in place of an identity.

That version kept part of its facts in sentences. They are parsed here and nowhere else, as they were worded then.
"""

import math
import re
from typing import Any, Literal

from msgspec import Struct

from ..core import Rule, Status
from ..judge import Fault
from .causes import Cause
from .findings import Finding
from .identity import errors_alike
from .symptoms import Effect, Symptom

_EFFECTS = {"wrong": Effect.wrong_result, "status": Effect.wrong_status}
_WRONG_ELEMENT = re.compile(r"has (\S+) at \[[\d, ]*\] where (\S+) is right; \d+ of \d+ elements")
#: Errors beyond this share of the right value are all alike.
_GROSS = 0.25


class StoredCause(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    effect: Literal["wrong", "memory", "abort", "hang", "status", "exception", "unchecked"]
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    symptom: str = ""

    def migrated(self, rule: Rule | None = None) -> Cause:
        """A rule was stored as its message, so the caller finds its id from the case."""
        fields: dict[str, Any] = {"effect": _EFFECTS.get(self.effect, self.effect), "rule": rule}
        if self.symptom == "shape":
            fields["effect"] = Effect.wrong_shape
        elif self.effect == "status":
            fields["status"] = Status(self.symptom) if self.symptom else None
        elif self.effect == "memory":
            fields["signal"] = self.symptom or None
        elif failed := re.fullmatch(r"Assertion [`']?(.*?)'? failed", self.symptom):
            fields["assertion"] = failed[1]
        elif raised := re.fullmatch(r"raised (\w+) in \S+", self.symptom):
            fields["exception"] = raised[1]
        conditions = sorted(re.sub("[ -]", "_", name) for name in self.conditions)
        fields["effect"] = Effect(fields["effect"])
        return Cause(**fields, ops=self.ops, datatypes=self.datatypes, conditions=tuple(conditions))

    def check_names(self) -> None:
        self.migrated().check_names()

    def admits(self, symptom: Symptom) -> bool:
        return self.migrated(symptom.rule if self.effect == "unchecked" else None).has_symptom_of(symptom)


def is_as_noted(fault: Fault, *notes: str) -> bool:
    """Whether a wrong result is about as wrong as a summary among `notes` says. True if none of them says."""
    noted = next(filter(None, map(_WRONG_ELEMENT.search, notes)), None)
    if noted is None or fault.element is None:
        return True
    return errors_alike(_error(noted[1], noted[2]), _error(fault.element.got, fault.element.expected))


def is_same_bug(old: Finding, new: Finding) -> bool:
    """Compares findings of which one has no identity, as strictly as its cause and its wrong element allow."""
    same_operators = set(old.ops) == set(new.ops) or (old.cause.ops == new.cause.ops and bool(old.cause.ops))
    if not (old.cause.covers(new.cause) and same_operators and old.cause.datatypes == new.cause.datatypes):
        return False
    if old.output is None or new.output is None:
        return old.kind is new.kind
    return errors_alike(_error(old.output.got, old.output.expected), _error(new.output.got, new.output.expected))


def _error(got: float | str, expected: float | str) -> float:
    """The stored numbers are all that there is to go by. A wrong sign of zero counts as gross."""
    gap = abs(float(got) - float(expected)) / max(abs(float(expected)), 1)
    return min(gap, _GROSS) if gap and math.isfinite(gap) else _GROSS
