"""What the judge says about a case."""

from dataclasses import dataclass
from enum import StrEnum, auto

from ..core import Array, Rule, Shape, Status
from ..graph import Case
from ..runtime import FaultKind, Incident
from .deviations import Deviation


class Verdict(StrEnum):
    PASS = auto()
    FAIL = auto()
    #: It fails, as a known-failure file says that it will.
    KNOWN = auto()
    #: It is invalid, and the backend refused it.
    REFUSED = auto()
    #: It is valid, but the backend lacks something that it needs.
    UNSUPPORTED = auto()
    #: Nothing was wrong, but the bounds say too little for that to mean much.
    INCONCLUSIVE = auto()
    #: It gives the very bits that a reference build gives, so they were not judged.
    SAME = auto()


class Change(StrEnum):
    """How a case differs from its run on a reference build, where that is no regression."""

    fixed = auto()
    #: Both builds are within the bounds.
    other_bits = auto()
    #: The reference refuses the valid case.
    newly_run = auto()
    newly_run_and_wrong = auto()
    #: It failed, but not again, or the reference then failed too.
    unconfirmed = auto()


@dataclass(frozen=True)
class BadElement:
    """An element outside its interval, or one that shows a bias. Quantized numbers are the stored codes."""

    index: tuple[int, ...]
    got: float
    expected: float
    low: float
    high: float


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    #: One sentence on what is wrong.
    summary: str
    step: int | None = None
    output: str | None = None
    #: The worst wrong element, and which of the output's elements are wrong.
    element: BadElement | None = None
    wrong: Array | None = None
    #: The status that the backend gave, if that is what is wrong.
    status: Status | None = None
    #: What ended the case, if that is what is wrong.
    incident: Incident | None = None
    #: The rule that the graph or the faulty step breaks, if it is invalid, and the index of the node that has it.
    rule: Rule | None = None
    node: int | None = None
    #: The rough relative size of a wrong result, as `comparison.error_sizes` defines it. 0 without an `element`.
    error: float = 0.0
    #: The shape that an output has, and the right one, if that is what is wrong.
    shapes: tuple[Shape, Shape] | None = None
    #: Whether it shows only when the outcome is compared with that of another run.
    takes_further_runs: bool = False
    #: The changed case of that other run, if the backend misbehaved there.
    other_case: Case | None = None


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    fault: Fault | None = None
    #: Why it is refused, unsupported or inconclusive.
    reason: str = ""
    #: The first valid step that the backend refused.
    refused_step: int | None = None
    #: The largest distance from golden's result, as a share of the distance at which it would be wrong.
    worst_error: float = 0.0
    #: Output elements judged, and how many of them the bounds left free.
    elements: int = 0
    unconstrained: int = 0
    #: The largest finite difference from golden's result, in stored units.
    largest_difference: float = 0.0
    #: Whether the case is past one of this harness's size limits, so that some or all of it could not be judged.
    past_limit: bool = False
    #: Where the backend departs from IEEE 754 or C's library on elements that were left free.
    deviations: tuple[Deviation, ...] = ()
    change: Change | None = None
    #: Whether its time was compared with a reference build's.
    is_timed: bool = False
