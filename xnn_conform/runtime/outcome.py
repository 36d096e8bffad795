"""What a backend did with a case: the evidence that the judge weighs."""

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Literal

from ..core import Array, Status
from ..graph import Case

#: The calls that are made for a case, in the order of a runtime's life.
CallName = Literal["create", "reshape", "setup", "invoke", "close"]


class FaultKind(StrEnum):
    # Found by the judge.
    wrong_result = auto()
    #: Each element is within its bounds, but they are rounded one way far too often.
    biased = auto()
    #: Consistent arithmetic was asked for, and another code path gives other numbers.
    inconsistent = auto()
    wrong_shape = auto()
    wrong_status = auto()
    accepts_invalid = auto()
    #: It takes clearly longer than a reference build.
    slower = auto()
    # Seen while the case ran.
    garbage_shape = auto()
    overrun = auto()
    overread = auto()
    #: It wrote to an input, or to the caller's weights.
    input_modified = auto()
    leaked_memory = auto()
    leaked_thread = auto()
    leaked_descriptor = auto()
    #: It left the caller's floating-point mode changed.
    float_state = auto()
    exception = auto()
    crash = auto()
    abort = auto()
    heap_corruption = auto()
    hang = auto()
    runaway_memory = auto()


#: These are declared when a case has used up its time or its memory.
PAST_A_LIMIT = (FaultKind.hang, FaultKind.runaway_memory)
LEAKS = (FaultKind.leaked_memory, FaultKind.leaked_thread, FaultKind.leaked_descriptor)


class Fence(StrEnum):
    """The end of each buffer at which an inaccessible page lies."""

    end = auto()
    start = auto()


@dataclass(frozen=True)
class Incident:
    """Misbehaviour that ended a case, and is a fault whatever the outputs are."""

    kind: FaultKind
    #: Completes the sentence "The backend ...".
    detail: str
    #: The call that was under way: create, reshape, setup, invoke or close.
    call: str
    #: The step that was under way, if any.
    step: int | None = None
    #: The name of the signal that ended the process.
    signal: str | None = None
    #: The expression of a failed assertion.
    assertion: str | None = None
    #: The type of a Python exception.
    exception: str | None = None
    #: The functions that were running, innermost first, as far as they are known.
    stack: tuple[str, ...] = ()
    #: For a case that met a limit, about how long that takes on an idle machine. It is not read from a clock.
    waited: float = 0.0
    #: Whether the case had already run once to its end, so that the rest of the outcome is complete.
    follows_whole_run: bool = False
    #: If it was seen in a run with an inaccessible page at one end of each buffer, that end.
    fence: Fence | None = None


@dataclass
class StepOutcome:
    """Outputs, or a refusal. A step of a case file that records neither has neither."""

    outputs: dict[str, Array] | None = None
    status: Status | None = None
    message: str = ""
    #: The call that refused: "create" if the step's runtime was to be made late. A case file does not record it.
    refused_in: CallName | None = None


@dataclass
class Outcome:
    #: The refusal to build, if any; there are then no steps.
    status: Status | None = None
    message: str = ""
    #: The steps that ended, in order. An incident cuts the list short.
    steps: list[StepOutcome] = field(default_factory=list)
    incident: Incident | None = None
    #: The numbers of the coverage points that the case reached, in order, if the library has any and did not hang.
    coverage: Array | None = None
    #: Whether the refusal to build is ours, because no call that the library has could express the case.
    was_never_asked: bool = False
    #: The functions of XNNPACK that were surely called: all that the case names, or else those that refused.
    called: frozenset[str] = frozenset()


def recorded_outcome(case: Case) -> Outcome:
    """The outcome that a case file records."""
    steps = [] if case.status else [StepOutcome(step.outputs, step.status) for step in case.steps]
    return Outcome(case.status, steps=steps)


def with_outcome(case: Case, outcome: Outcome) -> Case:
    """The case, recording `outcome` in place of what it recorded before."""
    steps = [step.unrecorded() for step in case.steps]
    for step, result in zip(steps, outcome.steps, strict=False):
        step.outputs, step.status = result.outputs, result.status
    return replace(case, steps=steps, status=outcome.status)
