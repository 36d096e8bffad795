"""The class of a fault: how much a maintainer has to care."""

from collections.abc import Collection
from enum import StrEnum, auto

import numpy as np

from ..graph import Case
from ..judge import Fault, caveats_of
from ..judge.caveats import FORBIDDEN
from ..shrinking.edits import golden_values
from ..shrinking.numbers import with_ordinary_numbers
from .conditions import broken_rule


class FaultClass(StrEnum):
    """The gravest first."""

    #: Valid calls and ordinary values give a wrong result or a crash.
    bug = auto()
    #: It needs extreme values or scales, a deprecated flag, or something else that XNNPACK knows of and excludes.
    edge = auto()
    #: The caller breaks a stated precondition, and the library accepts that or crashes.
    hardening = auto()

    @property
    def rank(self) -> int:
        return list(FaultClass).index(self)


def chosen_classes(names: Collection[str]) -> tuple[FaultClass, ...]:
    """Gives the classes with these names, or all of them if there is no name."""
    return tuple(one for one in FaultClass if one in names or not names)


def class_of(case: Case, step: int | None) -> FaultClass:
    """Classifies a fault by all that its case does up to the failing step. A shrunk case has only what it needs."""
    steps = range(len(case.steps) if step is None else step + 1)
    if any(broken_rule(case, index) for index in [None, *steps]):
        return FaultClass.hardening
    caveats = caveats_of(case)
    if caveats & FORBIDDEN:
        return FaultClass.hardening
    own = FaultClass.edge if caveats else FaultClass.bug
    return max([own, *(class_of(earlier, None) for earlier in case.earlier)], key=lambda one: one.rank)


def class_of_record(case: Case, fault: Fault) -> FaultClass:
    """Classifies a fault in recorded outputs, on which no experiment can be made. In doubt, it is the graver class."""
    if fault.rule:
        return FaultClass.hardening
    ordinary = with_ordinary_numbers(case)
    if caveats_of(ordinary) or (caveats_of(case) and _all_wrong_elements_differ(case, ordinary, fault)):
        return FaultClass.edge
    return FaultClass.bug


def _all_wrong_elements_differ(case: Case, other: Case, fault: Fault) -> bool:
    """Says whether the right value of each wrong element is another one in `other`."""
    if fault.wrong is None or fault.output is None or fault.step is None:
        return False
    ours, theirs = (golden_values(one, [fault.output]) for one in (case, other))
    if not ours or not theirs:
        return False
    return bool(np.all((ours[fault.step][fault.output] != theirs[fault.step][fault.output])[fault.wrong]))
