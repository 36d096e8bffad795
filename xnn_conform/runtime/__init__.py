"""The lifecycle that all runtimes share, and running a case on one."""

from .execution import RuntimeFactory, execute
from .lifecycle import Runtime, State
from .outcome import FaultKind, Incident, Outcome, StepOutcome, recorded_outcome, with_outcome

__all__ = [
    "FaultKind",
    "Incident",
    "Outcome",
    "Runtime",
    "RuntimeFactory",
    "State",
    "StepOutcome",
    "execute",
    "recorded_outcome",
    "with_outcome",
]
