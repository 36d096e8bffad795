"""How a fault shows, whatever the case that shows it."""

import math
from enum import StrEnum, auto
from typing import Annotated, Any

from msgspec import Meta, Struct

from ..core import Rule, Status
from ..judge import Fault
from ..runtime import FaultKind


class Effect(StrEnum):
    """Kinds of fault that one bug moves between as its case changes."""

    wrong_result = auto()
    wrong_shape = auto()
    biased = auto()
    inconsistent = auto()
    memory = auto()
    abort = auto()
    hang = auto()
    #: The outputs are right, but something of the process is not as it was before.
    leftover = auto()
    wrong_status = auto()
    exception = auto()
    #: Something invalid was not refused.
    unchecked = auto()
    slower = auto()


_EFFECTS = {
    FaultKind.wrong_result: Effect.wrong_result,
    FaultKind.wrong_shape: Effect.wrong_shape,
    FaultKind.garbage_shape: Effect.wrong_shape,
    FaultKind.biased: Effect.biased,
    FaultKind.inconsistent: Effect.inconsistent,
    FaultKind.overrun: Effect.memory,
    FaultKind.overread: Effect.memory,
    FaultKind.input_modified: Effect.memory,
    FaultKind.leaked_memory: Effect.leftover,
    FaultKind.leaked_thread: Effect.leftover,
    FaultKind.leaked_descriptor: Effect.leftover,
    FaultKind.float_state: Effect.leftover,
    FaultKind.crash: Effect.memory,
    FaultKind.heap_corruption: Effect.memory,
    FaultKind.runaway_memory: Effect.memory,
    FaultKind.abort: Effect.abort,
    FaultKind.hang: Effect.hang,
    FaultKind.wrong_status: Effect.wrong_status,
    FaultKind.exception: Effect.exception,
    FaultKind.accepts_invalid: Effect.unchecked,
    FaultKind.slower: Effect.slower,
}

#: A stray access may end in any of these, so they say no more than the effect does.
_MEMORY_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGABRT")
#: The data decide how far below its worst a bug's error falls, so a record reaches further down than up.
LARGER_ERROR, _SMALLER_ERROR = 10, 100


class Symptom(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Shrinking keeps it, and two faults that differ in it are different bugs."""

    effect: Effect
    #: The rule that went unchecked.
    rule: Rule | None = None
    #: The status that was wrongly given.
    status: Status | None = None
    #: The expression of the assertion that failed.
    assertion: str | None = None
    #: The type of the Python exception.
    exception: str | None = None
    #: A fatal signal that is not about memory, such as SIGFPE.
    signal: str | None = None

    def symptom_fields(self) -> dict[str, Any]:
        """Gives the fields of a `Symptom`, without those that a subclass adds."""
        return {name: getattr(self, name) for name in Symptom.__struct_fields__}

    def has_symptom_of(self, other: "Symptom") -> bool:
        return self.effect == other.effect and self.symptom_fields() == other.symptom_fields()

    def is_shown_by(self, fault: Fault) -> bool:
        """Says whether a fault is the one that this records."""
        return self.has_symptom_of(symptom_of(fault))


class Sighting(Symptom, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A symptom with the size of its error, which is what a finding's case file records of its fault."""

    #: How wrong a result is, as `Fault.error` measures it. None for a result that is not finite, and for other faults.
    error: Annotated[float, Meta(gt=0)] | None = None
    #: Whether the fault needs a model's own numbers, so that the case has stand-ins on which it does not show.
    private: bool = False

    def is_shown_by(self, fault: Fault) -> bool:
        return super().is_shown_by(fault) and self.has_error_like(rough_error(fault.error))

    def has_error_like(self, seen: float | None) -> bool:
        if self.error is None or seen is None:
            return self.error is seen
        return self.error / _SMALLER_ERROR <= seen <= self.error * LARGER_ERROR


def sighting_of(fault: Fault) -> Sighting:
    return Sighting(**symptom_of(fault).symptom_fields(), error=rough_error(fault.error))


def rough_error(error: float | None) -> float | None:
    """Rounds an error to the one digit that is recorded."""
    return float(f"{error:.1g}") if error and math.isfinite(error) else None


def symptom_of(fault: Fault) -> Symptom:
    effect, incident = _EFFECTS[fault.kind], fault.incident
    if effect is Effect.wrong_status:
        return Symptom(effect=effect, status=fault.status)
    if incident and effect is Effect.exception:
        return Symptom(effect=effect, exception=incident.exception)
    if fault.rule:  # Accepting, overrunning and crashing on an invalid case all come from the one missing check.
        return Symptom(effect=Effect.unchecked, rule=fault.rule)
    if incident and effect is Effect.abort:
        return Symptom(effect=effect, assertion=incident.assertion)
    if incident and fault.kind is FaultKind.crash and incident.signal not in _MEMORY_SIGNALS:
        return Symptom(effect=effect, signal=incident.signal)
    return Symptom(effect=effect)
