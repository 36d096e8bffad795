"""Identities tell one bug from another. Only an identity lets a known failure or a baseline excuse a finding."""

import math
from typing import Annotated

from msgspec import Meta, field

from ..runtime import FaultKind
from .classes import FaultClass
from .conditions import NEEDS
from .patterns import Pattern
from .symptoms import Effect

#: The data decide how far below its worst a bug's error falls, so an entry reaches further down than up.
LARGER_ERROR, _SMALLER_ERROR = 10, 100
#: Shrinking is greedy, so two cases of one bug end at sizes that differ by a small factor.
_SIZE_FACTOR = 4
#: Whether a case shrinks to no element, one or two says nothing about its bug.
_FEW_ELEMENTS = 2


class Identity(Pattern, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """All that a shrunk case has. Unlike a cause, it does not stand for a case that has more."""

    kind: FaultKind
    fault_class: FaultClass = field(name="class")
    #: How wrong a result is, as `Fault.error` measures it. None for a result that is not finite, and for other faults.
    error: Annotated[float, Meta(gt=0)] | None = None
    #: The elements of the largest tensor, where the case has one node and always fails.
    elements: Annotated[int, Meta(ge=0)] | None = None

    def matches(self, seen: "Identity") -> bool:
        """Whether `seen` is the bug that this one records."""
        same_graph = sorted(self.ops) == sorted(seen.ops) and set(self.datatypes) == set(seen.datatypes)
        return same_graph and set(self.conditions) == set(seen.conditions) and self.may_match(seen)

    def may_match(self, seen: "Identity") -> bool:
        """Whether it matches as far as can be told without experiments."""
        return (
            self.fault_class is seen.fault_class
            and (self.kind is seen.kind or self.effect is Effect.wrong_shape)  # Garbage may look like a shape.
            and self.has_symptom_of(seen)
            and set(self.conditions).difference(NEEDS) == set(seen.conditions).difference(NEEDS)
            and errors_alike(self.error, seen.error)
            and _sizes_alike(self.elements, seen.elements)
        )


def rough_error(error: float | None) -> float | None:
    """An error as an identity holds it."""
    return float(f"{error:.1g}") if error and math.isfinite(error) else None


def errors_alike(recorded: float | None, seen: float | None) -> bool:
    if recorded is None or seen is None:
        return recorded is seen
    return recorded / _SMALLER_ERROR <= seen <= recorded * LARGER_ERROR


def _sizes_alike(recorded: int | None, seen: int | None) -> bool:
    if recorded is None or seen is None:
        return recorded is seen
    return max(recorded, seen) <= _SIZE_FACTOR * max(min(recorded, seen), _FEW_ELEMENTS)
